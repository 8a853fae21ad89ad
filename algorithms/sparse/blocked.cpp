// Cache-blocked CSR. The columns are cut into strips whose piece of x fits in cache, and each strip is a CSR matrix of
// its own, multiplied in a launch of its own so that all warps use the same piece at once. A strip lists only the rows
// that have entries in it, and adds to y.
#include <numeric>

#include "heddle/algorithms/sparse/row_products.hpp"

namespace heddle::detail {
namespace {

constexpr std::int64_t most_strips = 4096;

template <class Space, class Scalar>
struct StripKernel {
  static constexpr const char* label = "heddle::spmv::csr_blocked";
  ChunkBounds chunks;
  const std::int32_t* rows;
  const std::int64_t* offsets;
  RowProducts<Space, Scalar> products;
  int group_bits;
  Operands<Scalar> operands;

  KOKKOS_INLINE_FUNCTION void operator()(int chunk, const Warp<Space>& warp) const {
    const Operands<Scalar> own = operands;
    products.each(warp, offsets, chunks.at<Space>(chunk), chunks.at<Space>(chunk + 1), group_bits,
                  [&](std::int64_t index, Scalar sum) { own.y[rows[index]] += own.alpha * sum; });
  }
};

std::int32_t strip_width(const Planning& planning, std::size_t scalar_bytes) {
  const std::int64_t columns = planning.pattern.columns();
  const std::int32_t asked = planning.options.strip_columns;
  if (asked > 0 && columns > asked * most_strips) {
    throw Declined("strips of " + std::to_string(asked) + " columns would be more than " + std::to_string(most_strips));
  }
  if (asked > 0) return asked;
  // The matrix and y stream through the same cache. On a CPU with 32 MiB, an eighth was best for R-MAT and uniform.
  const std::size_t room = planning.traits.cache_bytes / (planning.traits.gpu ? 2 : 8);
  return static_cast<std::int32_t>(
      std::clamp<std::int64_t>(room / scalar_bytes, columns / most_strips + 1, max_dimension));
}

// Where each planning task's rows and entries go in each strip.
class StripLayout {
 public:
  struct Cursor {
    std::int64_t row = 0;
    std::int64_t entry = 0;
    std::int64_t last_row = -1;
  };

  StripLayout(const Planning& planning, std::int32_t width)
      : width_(width),
        bounds_(planning.pattern.split(planning.tasks())),
        starts_(bounds_.size() - 1,
                std::vector<Cursor>((planning.pattern.columns() + std::int64_t{width} - 1) / width)) {
    const auto sizes = walk(planning, [](const Cursor&, std::int64_t, std::int64_t) {});
    for (std::size_t strip = 0; strip < strips(); ++strip) {
      for (std::size_t task = 0; task < starts_.size(); ++task) {
        starts_[task][strip] = end_;
        end_.row += sizes[task][strip].row;
        end_.entry += sizes[task][strip].entry;
      }
    }
  }

  /// Calls place(cursor, row, entry) for each entry, with its strip's cursor before it; returns the final cursors.
  template <class Place>
  std::vector<std::vector<Cursor>> walk(const Planning& planning, const Place& place) const {
    const Pattern& pattern = planning.pattern;
    std::vector<std::vector<Cursor>> cursors(starts_.size());
    planning.threads.run("heddle::spmv::csr_blocked::plan", static_cast<int>(cursors.size()), [&](int task) {
      cursors[task] = starts_[task];
      for (std::int64_t row = bounds_[task]; row < bounds_[task + 1]; ++row) {
        for (std::int64_t at = pattern.start(row), end = pattern.start(row + 1); at < end; ++at) {
          Cursor& cursor = cursors[task][pattern.indices()[at] / width_];
          place(cursor, row, at);
          cursor = {cursor.row + (cursor.last_row != row ? 1 : 0), cursor.entry + 1, row};
        }
      }
    });
    return cursors;
  }

  std::int32_t width() const { return width_; }
  std::size_t strips() const { return starts_[0].size(); }
  const Cursor& start(std::size_t strip) const { return strip < strips() ? starts_[0][strip] : end_; }
  const Cursor& end() const { return end_; }

 private:
  std::int32_t width_;
  std::vector<std::int64_t> bounds_;
  std::vector<std::vector<Cursor>> starts_;
  Cursor end_;
};

template <class Space, class Scalar>
class Blocked final : public SpmvFormat<Space, Scalar> {
 public:
  Blocked(const Space& space, const Planning& planning)
      : layout_(planning, strip_width(planning, sizeof(Scalar))),
        all_rows_(scale_chunks(planning.traits, planning.pattern.rows())) {
    const auto rows = allocate<std::int32_t>("heddle::spmv::csr_blocked::rows", layout_.end().row);
    const auto offsets = allocate<std::int64_t>("heddle::spmv::csr_blocked::offsets", layout_.end().row + 1);
    const auto columns = allocate<std::int32_t>("heddle::spmv::csr_blocked::columns", layout_.end().entry);
    offsets[layout_.end().row] = layout_.end().entry;
    layout_.walk(planning, [&](const StripLayout::Cursor& cursor, std::int64_t row, std::int64_t at) {
      if (cursor.last_row != row) {
        rows[cursor.row] = static_cast<std::int32_t>(row);
        offsets[cursor.row] = cursor.entry;
      }
      columns[cursor.entry] = planning.pattern.indices()[at];
    });
    for (std::size_t strip = 0; strip < layout_.strips(); ++strip) {
      const std::int64_t first = layout_.start(strip).row;
      const std::int64_t count = layout_.start(strip + 1).row - first;
      const auto work_before = [&](std::int64_t index) { return offsets[first + index] - offsets[first] + index; };
      const int group_bits = group_bits_for<Space>(work_before(count) - count, count);
      strips_.push_back(
          {first, group_bits, Chunks::balanced(planning.traits, count, Warp<Space>::size >> group_bits, work_before)});
    }
    rows_ = to_device(space, rows);
    offsets_ = to_device(space, offsets);
    columns_ = to_device(space, columns);
  }

  void load_values(const Space& space, const LazyPlanning& get_planning,
                   const Array<const Scalar, Space>& values) override {
    const Planning planning = get_planning();
    values_ = {};
    const HostArray<const Scalar> source = to_host(space, values);
    const auto arranged = allocate<Scalar>("heddle::spmv::csr_blocked::values", source.size());
    layout_.walk(planning, [&](const StripLayout::Cursor& cursor, std::int64_t, std::int64_t at) {
      arranged[cursor.entry] = source[at];
    });
    values_ = to_device(space, arranged);
  }

  void multiply(const Space& space, const Operands<Scalar>& operands) const override {
    scale(space, all_rows_, operands);
    for (const Strip& strip : strips_) {
      for_each_warp(space, strip.chunks.count(),
                    StripKernel<Space, Scalar>{strip.chunks.bounds(),
                                               rows_.data() + strip.first,
                                               offsets_.data() + strip.first,
                                               {columns_.data(), values_.data(), operands.x},
                                               strip.group_bits,
                                               operands});
    }
  }

  std::size_t bytes() const override {
    return bytes_of(rows_, offsets_, columns_, values_) + 2 * rows_.size() * sizeof(Scalar);
  }

  std::string describe() const override {
    return "CSR in strips of " + std::to_string(layout_.width()) +
           " columns; strips: " + std::to_string(strips_.size());
  }

 private:
  struct Strip {
    std::int64_t first;  // in rows_ and offsets_
    int group_bits;
    Chunks chunks;
  };

  StripLayout layout_;
  Chunks all_rows_;
  std::vector<Strip> strips_;
  Array<std::int32_t, Space> rows_;
  Array<std::int64_t, Space> offsets_;
  Array<std::int32_t, Space> columns_;
  Array<Scalar, Space> values_;
};

}  // namespace

template <class Space, class Scalar>
FormatPointer<Space, Scalar> ConvertedFormats<Space, Scalar>::blocked(const Space& space, const Planning& planning) {
  return std::make_unique<Blocked<Space, Scalar>>(space, planning);
}

#define HEDDLE_INSTANTIATE(Space, Scalar) \
  template FormatPointer<Space, Scalar> ConvertedFormats<Space, Scalar>::blocked(const Space&, const Planning&);
HEDDLE_FOR_EACH_SPACE(HEDDLE_EACH_SCALAR)
#undef HEDDLE_INSTANTIATE

}  // namespace heddle::detail
