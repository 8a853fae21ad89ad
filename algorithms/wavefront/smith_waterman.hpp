// The best local alignment's score and end, with affine gaps (Smith and Waterman, by Gotoh's recurrence), on the
// general wavefront in linear memory. The result is exact, and the same everywhere.
#pragma once

#include <cstdint>

#include "heddle/algorithms/wavefront/sequence.hpp"
#include "heddle/algorithms/wavefront/wavefront_options.hpp"

namespace heddle {

/// A match gains, and the others lose. Each is from 0 to a million.
struct LocalScoring {
  int match = 2;
  int mismatch = 3;
  int gap_open = 5;    ///< a gap's first symbol
  int gap_extend = 2;  ///< each of its others
};

/// Of the best alignments, the one that ends soonest in the first sequence, and then in the second.
struct LocalAlignmentEnd {
  std::int64_t score = 0;
  std::int64_t first_end = 0;  ///< the symbols up to and including its last; 0 if the score is
  std::int64_t second_end = 0;
};

/// Returns when it is done. Throws OperandError for a bad scoring, or one with which a score could pass 2^31 - 1.
template <class Space>
LocalAlignmentEnd smith_waterman(const Space& space, const Sequence<Space>& first, const Sequence<Space>& second,
                                 const LocalScoring& scoring = {}, const WavefrontOptions& options = {});

}  // namespace heddle
