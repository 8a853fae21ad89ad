// The longest common subsequence and the edit distance a cell at a time, on the general wavefront. Those of
// sequences.hpp give the same numbers far sooner.
#pragma once

#include <cstdint>
#include <functional>

#include "heddle/algorithms/wavefront/sequence.hpp"
#include "heddle/algorithms/wavefront/wavefront_options.hpp"

namespace heddle {

/// Runs a comparison that was planned, and returns its score when it is done. It has its own copy of the symbols.
using ClassicPlan = std::function<std::int64_t()>;

/// A row is a symbol of the first sequence. Each throws OperandError for a sequence of more than most_symbols.
template <class Space>
ClassicPlan plan_classic_lcs(const Space& space, const Sequence<Space>& first, const Sequence<Space>& second,
                             const WavefrontOptions& options = {});

template <class Space>
ClassicPlan plan_classic_edit(const Space& space, const Sequence<Space>& first, const Sequence<Space>& second,
                              const WavefrontOptions& options = {});

template <class Space>
std::int64_t classic_lcs_length(const Space& space, const Sequence<Space>& first, const Sequence<Space>& second,
                                const WavefrontOptions& options = {}) {
  return plan_classic_lcs(space, first, second, options)();
}

template <class Space>
std::int64_t classic_edit_distance(const Space& space, const Sequence<Space>& first, const Sequence<Space>& second,
                                   const WavefrontOptions& options = {}) {
  return plan_classic_edit(space, first, second, options)();
}

}  // namespace heddle
