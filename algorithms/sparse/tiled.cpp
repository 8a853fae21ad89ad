// For matrices whose columns are scattered over an x much larger than the cache. Rows are cut into panels whose piece
// of y stays in cache, one thread to a panel, and a panel's entries are ordered by narrow strips of columns. x is then
// read from start to end, a strip ahead of its use, and only y is touched at random. An entry keeps its row within the
// panel and its column within the strip in one word, and the loop over a tile has no branch that depends on the data.
#include <utility>

#include "heddle/algorithms/sparse/value_store.hpp"

namespace heddle::detail {
namespace {

// A strip of f64 fits in the first-level cache with the next; 2^13 and 2^14 were slower on a uniform matrix.
constexpr int column_bits = 11;
constexpr std::int32_t strip_columns = 1 << column_bits;
constexpr std::int64_t most_panel_rows = std::int64_t{1} << (32 - column_bits);

// A load of y may depend on the stores before it, so the core does not run ahead to it; a prefetch this many entries
// early does, and takes a third off R-MAT's time.
constexpr int look_ahead = 48;

struct Tile {
  std::int64_t first_entry;
  std::int32_t first_column;
};

struct Panel {
  std::int64_t first_tile;
  std::int32_t first_row;
};

template <class Space, class Scalar, class Reader>
struct TiledKernel {
  static constexpr const char* label = "heddle::spmv::tiled";
  static constexpr int batch = 8;

  ChunkBounds chunks;
  const Panel* panels;  // like the tiles, followed by one that marks the end
  const Tile* tiles;
  const std::uint32_t* positions;
  Reader values;
  Operands<Scalar> operands;

  KOKKOS_INLINE_FUNCTION void operator()(int chunk, const Warp<Space>& warp) const {
    const TiledKernel own = *this;  // in registers, which stores to y cannot alias
    const std::int64_t last = chunks.at<Space>(chunk + 1);
    for (std::int64_t panel = chunks.at<Space>(chunk) + warp.lane; panel < last; panel += Warp<Space>::size) {
      own.multiply_panel(panels[panel], panels[panel + 1]);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void multiply_panel(const Panel panel, const Panel next) const {
    const Scalar beta = operands.beta;
    Scalar* y = operands.y + panel.first_row;
    for (std::int32_t row = 0; row < next.first_row - panel.first_row; ++row)
      y[row] = beta == 0 ? Scalar(0) : beta * y[row];
    for (std::int64_t tile = panel.first_tile; tile < next.first_tile; ++tile)
      multiply_tile(tiles[tile], tiles[tile + 1], y);
  }

  KOKKOS_FORCEINLINE_FUNCTION void multiply_tile(const Tile tile, const Tile next, Scalar* y) const {
    const Scalar* x = operands.x + tile.first_column;
    const auto add = [&](std::int64_t at) {
      const std::uint32_t position = positions[at];
      y[position >> column_bits] += operands.alpha * (values.one(at) * x[position % strip_columns]);
    };
    // The next strip is fetched while this one is used, unless tiles are too sparse to need most of its lines.
    constexpr int lines = strip_columns * sizeof(Scalar) / cache_line_bytes;
    const std::int64_t size = next.first_entry - tile.first_entry;
    const int lines_per_batch = 2 * size < lines ? 0 : static_cast<int>((lines * batch + size - 1) / size);
    std::int64_t at = tile.first_entry;
    for (int line = 0; at + batch <= next.first_entry; at += batch) {
      for (int count = 0; count < lines_per_batch && line < lines; ++count, ++line) {
        prefetch(operands.x + next.first_column, line * cache_line_bytes);
      }
      values.fetch(at);
      if constexpr (Reader::streams) prefetch(positions + at, 1024);
      for (int within = 0; within < batch; ++within) {
        prefetch(y, (positions[at + within + look_ahead] >> column_bits) * sizeof(Scalar));
        add(at + within);
      }
    }
    for (; at < next.first_entry; ++at) add(at);
  }
};

// Panels of equal work, the same number for each thread, with any that has too many rows for the cache cut again.
std::vector<std::int64_t> panel_bounds(const Planning& planning, std::size_t scalar_bytes) {
  const Pattern& pattern = planning.pattern;
  const Traits& traits = planning.traits;
  const std::int64_t threads = traits.gpu ? std::clamp<std::int64_t>(pattern.rows(), 1, traits.workers * traits.lanes)
                                          : threads_for(traits, pattern.work());
  // A quarter of a thread's share of the cache was best; the matrix and x stream through the rest.
  const auto wanted_rows =
      std::clamp<std::int64_t>(traits.cache_bytes / (4 * threads * scalar_bytes), 64, most_panel_rows / 2);
  const std::int64_t rounds =
      std::max<std::int64_t>(1, (pattern.rows() + wanted_rows * threads - 1) / (wanted_rows * threads));
  std::vector<std::int64_t> bounds{0};
  for (const std::int64_t end : pattern.split(static_cast<int>(rounds * threads))) {
    while (bounds.back() < end) bounds.push_back(std::min(end, bounds.back() + 2 * wanted_rows));
  }
  return bounds;
}

// Adds the columns to the sizes of their strips, which start at zero, and returns those strips in order.
std::vector<std::int32_t> count_by_strip(const std::int32_t* columns, std::int64_t count,
                                         std::vector<std::int64_t>& sizes) {
  std::vector<std::int32_t> strips;
  if (count < static_cast<std::int64_t>(sizes.size())) {
    for (std::int64_t at = 0; at < count; ++at) {
      if (sizes[columns[at] >> column_bits]++ == 0) strips.push_back(columns[at] >> column_bits);
    }
    std::sort(strips.begin(), strips.end());
    return strips;
  }
  // A batch is read before any of it is counted, since a load may have to wait for the stores before it.
  constexpr int batch = 8;
  std::int64_t at = 0;
  for (; at + batch <= count; at += batch) {
    std::int32_t read[batch];
    std::copy_n(columns + at, batch, read);
    for (const std::int32_t column : read) ++sizes[column >> column_bits];
  }
  for (; at < count; ++at) ++sizes[columns[at] >> column_bits];
  for (std::size_t strip = 0; strip < sizes.size(); ++strip) {
    if (sizes[strip] != 0) strips.push_back(static_cast<std::int32_t>(strip));
  }
  return strips;
}

class TileLayout {
 public:
  HostArray<Panel> panels;
  HostArray<Tile> tiles;

  TileLayout(const Planning& planning, std::size_t scalar_bytes) {
    const Pattern& pattern = planning.pattern;
    const std::vector<std::int64_t> bounds = panel_bounds(planning, scalar_bytes);
    panels = allocate<Panel>("heddle::spmv::tiled::panels", bounds.size());
    for (std::size_t panel = 0; panel < bounds.size(); ++panel)
      panels[panel] = {0, static_cast<std::int32_t>(bounds[panel])};

    std::vector<std::vector<Tile>> found(count());
    for_each_panel(planning, [&](std::int64_t panel, std::vector<std::int64_t>& sizes) {
      std::int64_t entry = pattern.start(bounds[panel]);
      for (const std::int32_t strip :
           count_by_strip(pattern.indices() + entry, pattern.start(bounds[panel + 1]) - entry, sizes)) {
        found[panel].push_back({entry, strip << column_bits});
        entry += std::exchange(sizes[strip], 0);
      }
    });
    std::vector<Tile> all;
    for (std::int64_t panel = 0; panel < count(); ++panel) {
      all.insert(all.end(), found[panel].begin(), found[panel].end());
      panels[panel + 1].first_tile = static_cast<std::int64_t>(all.size());
    }
    all.push_back({pattern.entries(), 0});
    tiles = to_array("heddle::spmv::tiled::tiles", all);
  }

  std::int64_t count() const { return static_cast<std::int64_t>(panels.size()) - 1; }

  std::function<std::int64_t(std::int64_t)> work_before(const Pattern& pattern) const {
    return [this, &pattern](std::int64_t panel) { return pattern.work_before(panels[panel].first_row); };
  }

  /// Sets out[k] to source(row within its panel, entry) for the entry that comes k-th in tiled order.
  template <class T, class Source>
  void arrange(const Planning& planning, T* out, const Source& source) const {
    const Pattern& pattern = planning.pattern;
    for_each_panel(planning, [&](std::int64_t panel, std::vector<std::int64_t>& cursors) {
      for (std::int64_t tile = panels[panel].first_tile; tile < panels[panel + 1].first_tile; ++tile) {
        cursors[tiles[tile].first_column >> column_bits] = tiles[tile].first_entry;
      }
      const std::int32_t first = panels[panel].first_row;
      for (std::int32_t row = first; row < panels[panel + 1].first_row; ++row) {
        for (std::int64_t at = pattern.start(row), end = pattern.start(row + 1); at < end; ++at) {
          T* const place = out + cursors[pattern.indices()[at] >> column_bits]++;
          prefetch(place, cache_line_bytes);  // too many strips are written at once for the hardware to follow
          *place = source(row - first, at);
        }
      }
    });
  }

 private:
  // Each task has a number for each strip, zero at first.
  template <class Visit>
  void for_each_panel(const Planning& planning, const Visit& visit) const {
    const std::vector<std::int64_t> bounds = balanced_bounds(count(), planning.tasks(), work_before(planning.pattern));
    planning.threads.run("heddle::spmv::tiled::plan", planning.tasks(), [&](int task) {
      std::vector<std::int64_t> by_strip((planning.pattern.columns() >> column_bits) + 1);
      for (std::int64_t panel = bounds[task]; panel < bounds[task + 1]; ++panel) visit(panel, by_strip);
    });
  }
};

template <class Space, class Scalar>
class Tiled final : public SpmvFormat<Space, Scalar> {
 public:
  Tiled(const Space& space, const Planning& planning)
      : layout_(planning, sizeof(Scalar)),
        chunks_(Chunks::balanced(planning.traits, layout_.count(), Warp<Space>::size,
                                 layout_.work_before(planning.pattern))),
        panels_(to_device(space, layout_.panels)),
        tiles_(to_device(space, layout_.tiles)) {
    const auto positions =
        allocate<std::uint32_t>("heddle::spmv::tiled::positions", planning.pattern.entries() + look_ahead);
    std::fill_n(positions.data() + planning.pattern.entries(), look_ahead, 0);
    const std::int32_t* columns = planning.pattern.indices();
    layout_.arrange(planning, positions.data(), [columns](std::uint32_t row, std::int64_t at) {
      return row << column_bits | static_cast<std::uint32_t>(columns[at]) % strip_columns;
    });
    positions_ = to_device(space, positions);
  }

  void load_values(const Space& space, const LazyPlanning& get_planning,
                   const Array<const Scalar, Space>& values) override {
    const Planning planning = get_planning();
    values_.load(space, planning, values, values.size(), [&](auto* out, const auto& encode) {
      layout_.arrange(planning, out, [&](std::uint32_t, std::int64_t at) { return encode(at); });
    });
  }

  void multiply(const Space& space, const Operands<Scalar>& operands) const override {
    values_.with_reader([&](auto reader) {
      for_each_warp(space, chunks_.count(),
                    TiledKernel<Space, Scalar, decltype(reader)>{chunks_.bounds(), panels_.data(), tiles_.data(),
                                                                 positions_.data(), reader, operands});
    });
  }

  std::size_t bytes() const override { return bytes_of(panels_, tiles_, positions_) + values_.bytes(); }

  std::string describe() const override {
    return "tiles " + std::to_string(strip_columns) +
           " columns wide; panels of rows: " + std::to_string(layout_.count()) + "; " + values_.describe();
  }

 private:
  TileLayout layout_;
  Chunks chunks_;
  Array<Panel, Space> panels_;
  Array<Tile, Space> tiles_;
  Array<std::uint32_t, Space> positions_;
  ValueStore<Space, Scalar> values_;
};

}  // namespace

template <class Space, class Scalar>
FormatPointer<Space, Scalar> ConvertedFormats<Space, Scalar>::tiled(const Space& space, const Planning& planning) {
  return std::make_unique<Tiled<Space, Scalar>>(space, planning);
}

#define HEDDLE_INSTANTIATE(Space, Scalar) \
  template FormatPointer<Space, Scalar> ConvertedFormats<Space, Scalar>::tiled(const Space&, const Planning&);
HEDDLE_FOR_EACH_SPACE(HEDDLE_EACH_SCALAR)
#undef HEDDLE_INSTANTIATE

}  // namespace heddle::detail
