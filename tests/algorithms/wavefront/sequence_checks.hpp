// Runs the comparisons of sequences on the default space, and checks them.
#pragma once

#include <algorithm>
#include <vector>

#include "heddle/algorithms/wavefront/sequences.hpp"
#include "heddle/backends/spaces.hpp"
#include "heddle/tests/algorithms/wavefront/plain_sequences.hpp"
#include "heddle/tests/catch.hpp"

namespace heddle::test::sequences {

using Space = Kokkos::DefaultExecutionSpace;
constexpr bool on_gpu = detail::is_gpu<Space>;

template <class To, class From>
Array<To, Space> placed(const std::vector<From>& items) {
  return detail::to_device(Space(), detail::to_array("test", std::vector<To>(items.begin(), items.end())));
}

/// As bytes where the symbols fit.
class Placed {
 public:
  explicit Placed(const Symbols& symbols) {
    if (symbols.empty() || *std::max_element(symbols.begin(), symbols.end()) < 256) {
      view = bytes_ = placed<std::uint8_t>(symbols);
    } else {
      view = wide_ = placed<std::uint32_t>(symbols);
    }
  }

  Sequence<Space> view;

 private:
  Array<std::uint8_t, Space> bytes_;
  Array<std::uint32_t, Space> wide_;
};

inline std::int64_t score_from(bool edit, std::int64_t distance, const Symbols& first, const Symbols& second) {
  return edit ? distance : (static_cast<std::int64_t>(first.size() + second.size()) - distance) / 2;
}

inline void check_score(bool edit, const Symbols& first, const Symbols& second, int distance,
                        const SequenceOptions& options = {}) {
  CAPTURE(edit, first.size(), second.size(), options.shortcuts, options.tile.width, options.tile.height);
  const Placed a(first);
  const Placed b(second);
  REQUIRE((edit ? edit_distance(Space(), a.view, b.view, options) : lcs_length(Space(), a.view, b.view, options)) ==
          score_from(edit, distance, first, second));
}

inline void check_alignment(bool edit, const Symbols& first, const Symbols& second, int distance,
                            const SequenceOptions& options = {}) {
  CAPTURE(edit, first.size(), second.size(), options.shortcuts, options.tile.width, options.tile.height);
  const Placed a(first);
  const Placed b(second);
  const Alignment alignment =
      edit ? edit_alignment(Space(), a.view, b.view, options) : lcs_alignment(Space(), a.view, b.view, options);
  REQUIRE(alignment.score == score_from(edit, distance, first, second));
  REQUIRE(cost_of(alignment.steps, first, second, edit) == distance);
}

inline SequenceOptions every_cell(Tile tile = {}) {
  SequenceOptions options;
  options.tile = tile;
  options.shortcuts = false;
  return options;
}

}  // namespace heddle::test::sequences
