// A matrix stored by whole diagonals, with no column numbers: each step is one load of values and one of x. Two kinds
// of matrix need less still. If every diagonal holds one value, that is all that is kept. If the matrix is symmetric, a
// diagonal below the main one is its mirror above, shifted: the kernel reads that instead, from cache, since rows just
// before have used it. Nothing is scattered, and each row adds the same products in the same order as CSR does.
#include <atomic>

#include "heddle/algorithms/sparse/diagonal_layout.hpp"
#include "heddle/algorithms/sparse/value_dictionary.hpp"

namespace heddle::detail {
namespace {

// For row r, the diagonal's entry is values[r + value_offset], in column r + column_offset.
struct Diagonal {
  std::int64_t value_offset;
  std::int64_t column_offset;
};

template <class Space, class Scalar, bool constant>
struct DiagonalKernel {
  static constexpr const char* label = "heddle::spmv::diagonal";
  static constexpr int lanes = lanes_of<Space>;
  using Lanes = Pack<Space, Scalar>;

  ChunkBounds slices;
  std::int32_t rows;
  int count;
  const Diagonal* diagonals;
  const std::uint8_t* has_holes;
  const std::uint8_t* masks;
  const Scalar* values;  // one a diagonal if constant
  Operands<Scalar> operands;

  KOKKOS_INLINE_FUNCTION void operator()(int chunk, const Warp<Space>& warp) const {
    const DiagonalKernel own = *this;  // in registers, which stores to y cannot alias
    const int lane = warp.lane * Lanes::width;
    const std::int64_t last = slices.at<Space>(chunk + 1);
    for (std::int64_t slice = slices.at<Space>(chunk); slice < last; ++slice) {
      if (own.has_holes[slice] != 0) {
        own.multiply_masked(slice, lane);
      } else {
        own.multiply_full(slice * lanes + lane);
      }
    }
  }

  // A 27-point stencil reads 36 streams, more than the hardware follows: without this it takes 2.5 times as long.
  KOKKOS_FORCEINLINE_FUNCTION void fetch(std::int64_t row, const Diagonal& diagonal) const {
    constexpr std::int64_t ahead = 256;
    constexpr std::int64_t size = sizeof(Scalar);
    if constexpr (!constant) {
      prefetch(values, (row + diagonal.value_offset) * size + ahead);
      prefetch(operands.x, (row + diagonal.column_offset) * size + ahead);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void multiply_full(std::int64_t row) const {
    Lanes sums = Lanes::all(0);
    for (int index = 0; index < count; ++index) {
      const Diagonal diagonal = diagonals[index];
      fetch(row, diagonal);
      sums.add_product(constant ? Lanes::all(values[index]) : Lanes::load(values + (row + diagonal.value_offset)),
                       Lanes::load(operands.x + (row + diagonal.column_offset)));
    }
    operands.finish_pack(row, sums);
  }

  KOKKOS_FORCEINLINE_FUNCTION void multiply_masked(std::int64_t slice, int lane) const {
    const std::int64_t row = slice * lanes + lane;
    const std::uint8_t* own_masks = masks + row / 8 * count;
    Lanes sums = Lanes::all(0);
    for (int index = 0; index < count; ++index) {
      const Diagonal diagonal = diagonals[index];
      const std::uint32_t mask = own_masks[index] >> lane % 8;
      fetch(row, diagonal);
      sums.add_product(
          constant ? Lanes::all(values[index]).keep(mask) : Lanes::load(values, row + diagonal.value_offset, mask),
          Lanes::load(operands.x, row + diagonal.column_offset, mask));
    }
    if (row + Lanes::width <= rows) {
      operands.finish_pack(row, sums);
      return;
    }
    Scalar sum[Lanes::width];
    sums.store(sum);
    for (int within = 0; row + within < rows; ++within) operands.finish(row + within, sum[within]);
  }
};

// The values of the diagonals on the host, in the smallest form that they allow.
template <class Scalar>
class DiagonalValues {
 public:
  enum class Form { constant, symmetric, general };

  Form form = Form::constant;
  HostArray<Scalar> values;
  std::vector<Diagonal> diagonals;

  DiagonalValues(const Planning& planning, const DiagonalLayout& layout, const Scalar* source)
      : planning_(planning), layout_(layout), source_(source) {
    for (const std::int32_t offset : layout.offsets) diagonals.push_back({0, offset});
    if (store_constants()) return;
    form = Form::symmetric;
    if (looks_symmetric() && store_from(count() / 2)) return;
    form = Form::general;
    store_from(0);
  }

 private:
  int count() const { return static_cast<int>(diagonals.size()); }

  // Whether holds(row, diagonal, value) for every entry; it stops soon after the first that fails.
  template <class Holds>
  bool all_entries(const Holds& holds) const {
    const std::int64_t rows = planning_.pattern.rows();
    const int tasks = planning_.tasks();
    std::atomic<bool> all{true};
    planning_.threads.run("heddle::spmv::diagonal::values", tasks, [&](int task) {
      for (std::int64_t row = rows * task / tasks; row < rows * (task + 1) / tasks && all; ++row) {
        bool own = true;
        layout_.for_each_entry(planning_.pattern, row,
                               [&](int diagonal, std::int64_t at) { own &= holds(row, diagonal, source_[at]); });
        if (!own) all = false;
      }
    });
    return all;
  }

  bool store_constants() {
    values = allocate<Scalar>("heddle::spmv::diagonal::values", count());
    std::vector<bool> known(count());
    int missing = count();
    // The middle of a mesh has all its diagonals sooner than a corner does.
    const std::int64_t rows = planning_.pattern.rows();
    for (std::int64_t step = 0; missing > 0; ++step) {
      layout_.for_each_entry(planning_.pattern, (step + rows / 2) % rows, [&](int diagonal, std::int64_t at) {
        missing -= known[diagonal] ? 0 : 1;
        known[diagonal] = true;
        values[diagonal] = source_[at];
      });
    }
    const Scalar* constants = values.data();
    return all_entries(
        [=](std::int64_t, int diagonal, Scalar value) { return bits_of(value) == bits_of(constants[diagonal]); });
  }

  // A cheap test that spares most unsymmetric matrices an attempt: mirrored offsets, and one pair of equal values.
  bool looks_symmetric() const {
    const Pattern& pattern = planning_.pattern;
    const std::vector<std::int32_t>& offsets = layout_.offsets;
    const auto opposite = [](std::int32_t below, std::int32_t above) { return below == -above; };
    if (pattern.rows() != pattern.columns() ||
        !std::equal(offsets.begin(), offsets.end(), offsets.rbegin(), opposite)) {
      return false;
    }
    const std::int32_t row = pattern.rows() / 2;
    if (pattern.length(row) == 0) return true;
    const std::int32_t column = pattern.indices()[pattern.start(row)];
    const std::int32_t* end = pattern.indices() + pattern.start(column + 1);
    const std::int32_t* mirror = std::find(pattern.indices() + pattern.start(column), end, row);
    return mirror != end && bits_of(source_[mirror - pattern.indices()]) == bits_of(source_[pattern.start(row)]);
  }

  // Stores the diagonals from `first` on, and returns whether those before it are their mirrors.
  bool store_from(int first) {
    const Pattern& pattern = planning_.pattern;
    // An odd number of 256-byte lines keeps every diagonal aligned, and sends them to different cache sets.
    constexpr std::int64_t line = 256 / sizeof(Scalar);
    const std::int64_t stride = ((pattern.rows() + line - 1) / line | 1) * line;
    for (int index = 0; index < count(); ++index) {
      diagonals[index].value_offset = index >= first
                                          ? (index - first) * stride
                                          : (count() - 1 - index - first) * stride + diagonals[index].column_offset;
    }
    values = {};
    values = allocate<Scalar>("heddle::spmv::diagonal::values", (count() - first) * stride);
    Scalar* const out = values.data();
    const Diagonal* const where = diagonals.data();
    const int tasks = planning_.tasks();
    planning_.threads.run("heddle::spmv::diagonal::values", tasks, [&](int task) {
      for (std::int64_t row = stride * task / tasks; row < stride * (task + 1) / tasks; ++row) {
        if (row >= pattern.rows() || pattern.length(row) < count()) {
          for (int index = first; index < count(); ++index) out[row + where[index].value_offset] = 0;
        }
        if (row >= pattern.rows()) continue;
        layout_.for_each_entry(pattern, row, [&](int index, std::int64_t at) {
          if (index >= first) out[row + where[index].value_offset] = source_[at];
        });
      }
    });
    return first == 0 || all_entries([=](std::int64_t row, int index, Scalar value) {
             return index >= first || bits_of(value) == bits_of(out[row + where[index].value_offset]);
           });
  }

  const Planning& planning_;
  const DiagonalLayout& layout_;
  const Scalar* source_;
};

// In CSR entries, each of which takes about twice as long as one here.
auto cost_before(std::int64_t diagonals) {
  return [=](std::int64_t slice) { return slice * 4 * (diagonals + 1); };
}

template <class Space, class Scalar>
class Diagonals final : public SpmvFormat<Space, Scalar> {
 public:
  Diagonals(const Space& space, const Planning& planning, DiagonalLayout layout)
      : rows_(planning.pattern.rows()),
        layout_(std::move(layout)),
        chunks_(Chunks::balanced(planning.traits, layout_.has_holes.size(), 1, cost_before(layout_.offsets.size()))),
        has_holes_(to_device(space, layout_.has_holes)),
        masks_(to_device(space, layout_.masks)) {}

  void load_values(const Space& space, const Planning& planning, const Array<const Scalar, Space>& values) override {
    values_ = {};
    const HostArray<const Scalar> source = to_host(space, values);
    const DiagonalValues<Scalar> stored(planning, layout_, source.data());
    form_ = stored.form;
    values_ = to_device(space, stored.values);
    diagonals_ = to_device(space, to_array("heddle::spmv::diagonal::offsets", stored.diagonals));
  }

  void multiply(const Space& space, const Operands<Scalar>& operands) const override {
    if (form_ == Form::constant) {
      launch<true>(space, operands);
    } else {
      launch<false>(space, operands);
    }
  }

  std::size_t bytes() const override {
    const std::uint8_t* holes = layout_.has_holes.data();
    const std::size_t masked = std::count(holes, holes + has_holes_.size(), 1);
    return bytes_of(has_holes_, diagonals_, values_) + masked * diagonals_.size() * lanes_of<Space> / 8;
  }

  std::string describe() const override {
    const std::string diagonals = "diagonals without column numbers: " + std::to_string(diagonals_.size());
    if (form_ == Form::constant) return diagonals + ", each with one value";
    if (form_ == Form::general) return diagonals;
    return diagonals + ", of which symmetry leaves " + std::to_string((diagonals_.size() + 1) / 2) + " to store";
  }

 private:
  using Form = typename DiagonalValues<Scalar>::Form;

  template <bool constant>
  void launch(const Space& space, const Operands<Scalar>& operands) const {
    for_each_warp(space, chunks_.count(),
                  DiagonalKernel<Space, Scalar, constant>{chunks_.bounds(), rows_, static_cast<int>(diagonals_.size()),
                                                          diagonals_.data(), has_holes_.data(), masks_.data(),
                                                          values_.data(), operands});
  }

  std::int32_t rows_;
  DiagonalLayout layout_;
  Chunks chunks_;
  Form form_ = Form::general;
  Array<std::uint8_t, Space> has_holes_;
  Array<std::uint8_t, Space> masks_;
  Array<Diagonal, Space> diagonals_;
  Array<Scalar, Space> values_;
};

}  // namespace

template <class Space, class Scalar>
FormatPointer<Space, Scalar> ConvertedFormats<Space, Scalar>::diagonal(const Space& space, const Planning& planning,
                                                                       DiagonalLayout layout) {
  return std::make_unique<Diagonals<Space, Scalar>>(space, planning, std::move(layout));
}

#define HEDDLE_INSTANTIATE(Space, Scalar)                                                                        \
  template FormatPointer<Space, Scalar> ConvertedFormats<Space, Scalar>::diagonal(const Space&, const Planning&, \
                                                                                  DiagonalLayout);
HEDDLE_FOR_EACH_SPACE(HEDDLE_EACH_SCALAR)
#undef HEDDLE_INSTANTIATE

}  // namespace heddle::detail
