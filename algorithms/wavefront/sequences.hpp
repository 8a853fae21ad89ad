// The longest common subsequence and the edit (Levenshtein) distance of two sequences, exactly, in linear memory.
//
// Repeatability: lengths and distances are exact. Where several alignments are best, the same call gives the same one
// from run to run; another backend, tile or number of threads may give another.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "heddle/algorithms/wavefront/alignment.hpp"
#include "heddle/algorithms/wavefront/sequence.hpp"
#include "heddle/algorithms/wavefront/tile.hpp"

namespace heddle {

struct SequenceOptions {
  /// Symbols of the second sequence by symbols of the first. The height is rounded to whole strips of what the lanes
  /// hold, from one to a few.
  Tile tile{};
  /// Whether to trim common ends and keep to a band. Without, every cell is worked out, as a study of tiles wants.
  bool shortcuts = true;
  /// Called now and then on the calling thread with an estimate of the share that is done, which never falls. What it
  /// throws ends the comparison and reaches the caller.
  std::function<void(double)> progress{};
  /// If not null, receives the method, band and tile that were used, in words.
  std::string* explanation = nullptr;
};

/// Each of these four returns when it is done, and throws OperandError for a sequence of more than most_symbols.
template <class Space>
std::int64_t lcs_length(const Space& space, const Sequence<Space>& first, const Sequence<Space>& second,
                        const SequenceOptions& options = {});

template <class Space>
std::int64_t edit_distance(const Space& space, const Sequence<Space>& first, const Sequence<Space>& second,
                           const SequenceOptions& options = {});

template <class Space>
Alignment lcs_alignment(const Space& space, const Sequence<Space>& first, const Sequence<Space>& second,
                        const SequenceOptions& options = {});

template <class Space>
Alignment edit_alignment(const Space& space, const Sequence<Space>& first, const Sequence<Space>& second,
                         const SequenceOptions& options = {});

/// results[i] for firsts' and seconds' sequences number i. Each returns when it is done, and throws OperandError if the
/// counts differ, or if offsets fall or lie outside their symbols.
template <class Space>
void lcs_lengths(const Space& space, const SequenceBatch<Space>& firsts, const SequenceBatch<Space>& seconds,
                 const Array<std::int32_t, Space>& results);

template <class Space>
void edit_distances(const Space& space, const SequenceBatch<Space>& firsts, const SequenceBatch<Space>& seconds,
                    const Array<std::int32_t, Space>& results);

}  // namespace heddle
