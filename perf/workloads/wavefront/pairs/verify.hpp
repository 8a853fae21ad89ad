// Sequential checks of a comparison of sequences, which share nothing with the kernels.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "heddle/algorithms/wavefront/alignment.hpp"
#include "heddle/core/host_sequence.hpp"

namespace heddle::perf {

enum class Measure { lcs, edit };

/// What is wrong with `score` as the length of a longest common subsequence, or as the edit distance; empty if it is
/// right. Nothing at all if finding out would take more than about `most_steps`, which is a few seconds: a step is a
/// word of 64 cells, in a band as wide as the number of edits.
std::optional<std::string> score_mismatch(Measure measure, const HostSequence& first, const HostSequence& second,
                                          std::int64_t score, double most_steps = 1e9);

/// Empty if the alignment's steps turn `first` into `second` and add up to its score.
std::string alignment_mismatch(Measure measure, const HostSequence& first, const HostSequence& second,
                               const Alignment& alignment);

}  // namespace heddle::perf
