// The longest common subsequence and the edit distance a cell at a time, on the general wavefront. Those of
// sequences.hpp give the same numbers far sooner.
#pragma once

#include <cstdint>

#include "heddle/algorithms/wavefront/sequence.hpp"
#include "heddle/algorithms/wavefront/wavefront_options.hpp"

namespace heddle {

/// A row is a symbol of the first sequence. Each returns when it is done, and throws OperandError for a sequence of
/// more than most_symbols.
template <class Space>
std::int64_t classic_lcs_length(const Space& space, const Sequence<Space>& first, const Sequence<Space>& second,
                                const WavefrontOptions& options = {});

template <class Space>
std::int64_t classic_edit_distance(const Space& space, const Sequence<Space>& first, const Sequence<Space>& second,
                                   const WavefrontOptions& options = {});

}  // namespace heddle
