// Coloring. The default is greedy with the largest degree first: a vertex takes the least color that no earlier
// neighbour has. Its list is read about once, and no color is ever taken back.
#include "heddle/algorithms/graph/color.hpp"

#include "heddle/algorithms/graph/color_kokkos_kernels.hpp"
#include "heddle/algorithms/graph/greedy_order.hpp"
#include "heddle/algorithms/graph/palettes.hpp"
#include "heddle/algorithms/graph/renumber.hpp"
#include "heddle/backends/hints.hpp"

namespace heddle {
namespace detail {

template <class Offset>
struct TakeLeastFreeColor {
  using Join = Greatest;

  RawLists<Offset> lists;
  std::int32_t* words;

  KOKKOS_FORCEINLINE_FUNCTION static void publish(std::int32_t* highest, std::int32_t color) {
    if (color > relaxed::peek(highest)) relaxed::max(highest, color);
  }

  KOKKOS_FORCEINLINE_FUNCTION bool is_open(std::int32_t) const { return true; }

  /// Bars the colors, less `base`, at the ends of the first `length` arcs of a list of `readable`. Returns whether no
  /// earlier neighbour there lacks a color.
  template <class Lanes, class Palette>
  KOKKOS_FORCEINLINE_FUNCTION bool survey(const Lanes& lanes, std::int32_t own, const std::int32_t* list, Offset length,
                                          Offset readable, std::uint32_t base, Palette& palette) const {
    RegisterInt earliest = 0;
    HEDDLE_UNROLL_SHORT_LISTS
    for (Offset at = lanes.lane; at < length; at += Lanes::size) {
      // A load may depend on the palette's stores before it, so the core does not run ahead to it.
      if constexpr (std::is_same_v<Palette, BytePalette>)
        prefetch_near(words + list[at + smaller<Offset>(32, readable - 1 - at)]);
      const std::int32_t word = relaxed::load(words + list[at]);
      earliest = smaller<RegisterInt>(earliest, word);
      palette.bar(static_cast<std::uint32_t>(word) - base);
    }
    return !lanes.any(earliest < own);
  }

  template <class Palette>
  KOKKOS_FORCEINLINE_FUNCTION std::int32_t attempt_with(std::int32_t vertex, const std::int32_t* list,
                                                        Offset degree) const {
    Palette palette(degree);
    if (!survey(Solo{}, relaxed::peek(words + vertex), list, degree, degree, 0, palette)) return blocked;
    const auto color = static_cast<std::int32_t>(palette.first_free(Solo{}));
    relaxed::store(words + vertex, color);
    return color;
  }

  // The last pack overlaps the one before, since a color may be barred twice. Few vertices find the palette full.
  template <class Palette>
  KOKKOS_FORCEINLINE_FUNCTION std::int32_t attempt_in_packs(std::int32_t vertex, const std::int32_t* list,
                                                            Offset degree) const {
    Palette palette;
    NumberPack earlier;
    const std::int32_t own = relaxed::peek(words + vertex);
    for (Offset at = 0; at < degree; at += NumberPack::width) {
      const NumberPack seen = NumberPack::gather(words, list + smaller<Offset>(at, degree - NumberPack::width));
      earlier.mark_below(seen, own);
      palette.bar(seen);
    }
    if (earlier.bits() != 0) return blocked;
    const std::uint32_t color = palette.first_free();
    if (color == Palette::size) return attempt_with<BytePalette>(vertex, list, degree);
    relaxed::store(words + vertex, static_cast<std::int32_t>(color));
    return static_cast<std::int32_t>(color);
  }

  template <class Warp>
  KOKKOS_FORCEINLINE_FUNCTION std::int32_t attempt(const Warp&, std::int32_t vertex, const std::int32_t* list,
                                                   Offset degree) const {
    if constexpr (Warp::size == 1) {
      static_assert(attempted_degrees<Warp> <= BytePalette::size && NumberPack::width <= 8);
      if (degree >= 64) return attempt_in_packs<PackPalette<4>>(vertex, list, degree);
      if (degree >= 8) return attempt_in_packs<PackPalette<1>>(vertex, list, degree);
    } else {
      static_assert(attempted_degrees<Warp> <= WordPalette<std::uint32_t>::size + 1);
    }
    return attempt_with<WordPalette<std::uint32_t>>(vertex, list, degree);
  }

  // Hubs are mostly each other's neighbours. So that they overlap all the same, each goes through its whole list before
  // it waits, and then reads again only the pieces that were not ready.
  template <class Warp>
  KOKKOS_FORCEINLINE_FUNCTION std::int32_t insist(const Warp& warp, std::int32_t vertex) const {
    using Palette = std::conditional_t<(Warp::size > 1), LanePalette, BytePalette>;
    const std::int32_t own = relaxed::peek(words + vertex);
    const std::int32_t* const list = lists.neighbors + lists.offsets[vertex];
    const Offset degree = lists.degree(vertex);
    const Offset length = (degree / (64 * 32) + 1) * 32;
    const std::uint64_t pieces = ~std::uint64_t{0} >> (63 - (degree - 1) / length);
    for (std::uint32_t base = 0;; base += Palette::size) {
      Palette palette(degree);
      Patience patience;
      for (std::uint64_t open = pieces; open != 0; patience.wait()) {
        for (std::uint64_t left = open; left != 0; left &= left - 1) {
          const int piece = lowest_bit(left);
          const Offset rest = degree - piece * length;
          if (survey(warp, own, list + piece * length, smaller(length, rest), rest, base, palette))
            open ^= std::uint64_t{1} << piece;
        }
      }
      const std::uint32_t color = palette.first_free(warp);
      if (color == Palette::size) continue;
      if (warp.lane == 0) relaxed::store(words + vertex, static_cast<std::int32_t>(base + color));
      return static_cast<std::int32_t>(base + color);
    }
  }
};

template <class Offset>
struct GuessColor {
  RawLists<Offset> lists;
  const std::int32_t* colors;
  std::int32_t* guesses;
  Scramble random;
  std::uint32_t choices;  ///< it picks from this many of the least free colors

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t vertex) const {
    guesses[vertex] = colors[vertex] >= 0 ? -1 : guess(static_cast<std::int32_t>(vertex));
  }

  KOKKOS_INLINE_FUNCTION std::int32_t guess(std::int32_t vertex) const {
    using Palette = WordPalette<std::uint64_t>;
    const auto highest = static_cast<std::uint32_t>(smaller<Offset>(lists.degree(vertex), lists.vertices - 1));
    std::uint32_t skips = (random(vertex) >> 8) % choices;
    std::uint32_t found = 0;
    for (std::uint32_t base = 0; base <= highest; base += Palette::size) {
      Palette palette(0);
      for (Offset arc = lists.offsets[vertex]; arc < lists.offsets[vertex + 1]; ++arc)
        palette.bar(static_cast<std::uint32_t>(colors[lists.neighbors[arc]]) - base);
      for (std::uint32_t color = palette.first_free(Solo{}); color < Palette::size && base + color <= highest;
           color = palette.first_free(Solo{})) {
        found = base + color;
        if (skips-- == 0) return static_cast<std::int32_t>(found);
        palette.bar(color);
      }
    }
    return static_cast<std::int32_t>(found);
  }
};

/// Speculate and repair, with a thread for each vertex in every round. A guess sees only the colors of earlier rounds,
/// so timing plays no part. A clique would then take a round for each vertex, had later rounds not more choices.
template <class Space, class Offset>
void speculate_and_repair(const Space& space, const Graph<typename Space::memory_space, Offset>& graph,
                          std::uint64_t seed, std::int32_t* colors) {
  constexpr std::uint32_t rounds_for_each_choice = 6;
  const RawLists<Offset> lists(graph);
  const auto guess_array = allocate<std::int32_t, Space>("heddle::color::guesses", graph.vertices());
  std::int32_t* const guesses = guess_array.data();
  fill(space, "heddle::color::clear", colors, graph.vertices(), -1);
  Reducer<Space, std::int32_t> reducer;
  for (std::int32_t round = 0, left = graph.vertices(); left != 0; ++round) {
    const Scramble priority(seed, 2 * round);
    for_each_index(
        space, "heddle::color::speculate", {graph.vertices(), cost_of_vertex(graph)},
        GuessColor<Offset>{lists, colors, guesses, Scramble(seed, 2 * round + 1), 1 + round / rounds_for_each_choice});
    left = reducer.sum(
        space, "heddle::color::repair", graph.vertices(), KOKKOS_LAMBDA(std::int64_t vertex) {
          if (guesses[vertex] < 0) return 0;
          for (Offset arc = lists.offsets[vertex]; arc < lists.offsets[vertex + 1]; ++arc) {
            const std::int32_t other = lists.neighbors[arc];
            if (guesses[other] == guesses[vertex] && priority(other) > priority(vertex)) return 1;
          }
          colors[vertex] = guesses[vertex];
          return 0;
        });
  }
}

}  // namespace detail

template <class Space, class Offset>
ColorResult color_vertices(const Space& space, const Graph<typename Space::memory_space, Offset>& graph,
                           const Array<std::int32_t, Space>& colors, const ColorOptions& options) {
  using namespace detail;
  const ScopedRegion region("heddle::color");
  require_one_for_each_vertex("colors", colors.size(), graph);
  if (graph.vertices() == 0) return {0};
  const auto undirected = without_direction(space, graph);
  if (options.variant == ColorVariant::automatic) {
    return {1 + settle_greedily(space, "heddle::color::greedy", undirected, false, options.seed, colors.data(),
                                TakeLeastFreeColor<Offset>{RawLists<Offset>(undirected), colors.data()})};
  }
  const std::int32_t* found = colors.data();
  Array<const std::int32_t, Space> theirs;
  if (options.variant == ColorVariant::classic) {
    speculate_and_repair(space, undirected, options.seed, colors.data());
  } else {
    theirs = color_with_kokkos_kernels(space, with_narrow_offsets(space, undirected), KokkosKernelsColoring::usual);
    found = theirs.data();
  }
  const std::int32_t highest = Reducer<Space, std::int32_t>().reduce(space, "heddle::color::count", graph.vertices(), 0,
                                                                     ItemAt<std::int32_t>{found}, Greatest{});
  return {renumber(space, found, graph.vertices(), highest + 1, colors.data())};
}

#define HEDDLE_INSTANTIATE(Space, Offset)                                                      \
  template ColorResult color_vertices(const Space&, const Graph<Space::memory_space, Offset>&, \
                                      const Array<std::int32_t, Space>&, const ColorOptions&);
HEDDLE_FOR_EACH_SPACE(HEDDLE_EACH_GRAPH_OFFSET)
#undef HEDDLE_INSTANTIATE

}  // namespace heddle
