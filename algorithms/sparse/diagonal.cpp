// A matrix stored by whole diagonals, with no column numbers: each step is one load of values and one of x. Two kinds
// of matrix need less still. If every diagonal holds one value, that is all that is kept. If the matrix is symmetric, a
// diagonal below the main one is its mirror above, shifted: the kernel reads that instead, from cache, since rows just
// before have used it. Nothing is scattered, and each row adds the same products in the same order as CSR does.
#include "heddle/algorithms/sparse/diagonal_values.hpp"

namespace heddle::detail {
namespace {

template <class Space, class Scalar, bool constant>
struct DiagonalKernel {
  static constexpr const char* label = "heddle::spmv::diagonal";
  static constexpr int lanes = lanes_of<Space>;
  static constexpr int ahead = 2048;  // bytes
  using Lanes = Pack<Space, Scalar>;

  ChunkBounds chunks;
  std::int32_t rows;
  int count;
  const Diagonal* diagonals;
  const std::uint8_t* has_holes;
  const std::uint8_t* masks;
  const Scalar* values;  // one a diagonal if constant
  Operands<Scalar> operands;

  // A 27-point stencil reads 36 streams, more than a core can follow. So a thread takes a block of slices through a few
  // diagonals at a time, and prefetches them. Of 3 to 32 at a time, 5 was best over bands and stencils on Zen 5.
  static constexpr int block_slices = Warp<Space>::size == 1 ? 256 : 1;
  static constexpr int pass_diagonals = constant || Warp<Space>::size > 1 ? most_diagonals : 5;

  KOKKOS_INLINE_FUNCTION void operator()(int chunk, const Warp<Space>& warp) const {
    const DiagonalKernel own = *this;  // in registers, which stores to y cannot alias
    const std::int64_t end = chunks.at<Space>(chunk + 1);
    for (std::int64_t first = chunks.at<Space>(chunk); first < end; first += block_slices) {
      own.multiply_block(first, static_cast<int>(end - first < block_slices ? end - first : block_slices),
                         warp.lane * Lanes::width);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void multiply_block(std::int64_t first, int size, int lane) const {
    Lanes carried[block_slices];
    for (int begin = 0; begin < count; begin += pass_diagonals) {
      const int end = count - begin > pass_diagonals ? begin + pass_diagonals : count;
      for (int slice = 0; slice < size; ++slice) {
        const std::int64_t row = (first + slice) * lanes + lane;
        Lanes sums = begin == 0 ? Lanes::all(0) : carried[slice];
        if (has_holes[first + slice] != 0) {
          add_masked(row, begin, end, sums);
        } else {
          add_full(row, begin, end, sums);
        }
        if (end < count) {
          carried[slice] = sums;
        } else {
          deliver(row, sums);
        }
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_full(std::int64_t row, int begin, int end, Lanes& sums) const {
    const Scalar* x = operands.x + row;
    for (int index = begin; index < end; ++index) {
      const Diagonal diagonal = diagonals[index];
      const Scalar* value = constant ? values + index : values + row + diagonal.value_offset;
      if constexpr (!constant) prefetch(value, ahead);
      sums.add_product(constant ? Lanes::all(*value) : Lanes::load(value), Lanes::load(x + diagonal.column_offset));
    }
    prefetch(x + diagonals[end - 1].column_offset, ahead);
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_masked(std::int64_t row, int begin, int end, Lanes& sums) const {
    const std::uint8_t* own_masks = masks + (row >> 3) * count;
    const int shift = Lanes::width == 8 ? 0 : row & 7;
    for (int index = begin; index < end; ++index) {
      const Diagonal diagonal = diagonals[index];
      const std::uint32_t mask = own_masks[index] >> shift;
      if constexpr (!constant) prefetch(values + row, diagonal.value_offset * std::int64_t{sizeof(Scalar)} + ahead);
      sums.add_product(
          constant ? Lanes::all(values[index]).keep(mask) : Lanes::load(values, row + diagonal.value_offset, mask),
          Lanes::load(operands.x, row + diagonal.column_offset, mask));
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void deliver(std::int64_t row, const Lanes& sums) const {
    if (row + Lanes::width <= rows) return operands.finish_pack(row, sums);
    Scalar sum[Lanes::width];
    sums.store(sum);
    for (int within = 0; within < Lanes::width && row + within < rows; ++within)
      operands.finish(row + within, sum[within]);
  }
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
        masks_(to_device(space, layout_.masks)) {
    if constexpr (!is_gpu<Space>) {
      const auto slices = static_cast<std::int64_t>(has_holes_.size());
      for (std::int64_t slice = 0; slice < slices; slice += DiagonalKernel<Space, Scalar, false>::block_slices)
        this->row_blocks_.push_back({slice * lanes_of<Space>, slice});
      this->row_blocks_.push_back({rows_, slices});
    }
  }

  void load_values(const Space& space, const LazyPlanning& get_planning,
                   const Array<const Scalar, Space>& values) override {
    const Planning planning = get_planning();
    values_ = {};
    const HostArray<const Scalar> source = to_host(space, values);
    const DiagonalValues<Scalar> stored(planning, layout_, source.data());
    form_ = stored.form;
    values_ = to_device(space, stored.values);
    diagonals_ = to_device(space, to_array("heddle::spmv::diagonal::offsets", stored.diagonals));
  }

  void multiply(const Space& space, const Operands<Scalar>& operands) const override {
    if (form_ == Form::constant) {
      for_each_warp(space, chunks_.count(), kernel<true>(operands));
    } else {
      for_each_warp(space, chunks_.count(), kernel<false>(operands));
    }
  }

  void multiply_block(std::size_t block, const Operands<Scalar>& operands) const override {
    if (form_ == Form::constant) {
      this->run_block(block, kernel<true>(operands));
    } else {
      this->run_block(block, kernel<false>(operands));
    }
  }

  std::size_t bytes() const override {
    const std::uint8_t* holes = layout_.has_holes.data();
    const std::size_t masked = std::count(holes, holes + has_holes_.size(), 1);
    return bytes_of(has_holes_, diagonals_, values_) + masked * diagonals_.size() * lanes_of<Space> / 8;
  }

  std::string describe() const override {
    std::string diagonals = "diagonals without column numbers: " + std::to_string(diagonals_.size());
    if (form_ == Form::constant) return diagonals + ", each with one value";
    if (form_ == Form::general) return diagonals;
    return diagonals + ", of which symmetry leaves " + std::to_string((diagonals_.size() + 1) / 2) + " to store";
  }

 private:
  using Form = typename DiagonalValues<Scalar>::Form;

  template <bool constant>
  DiagonalKernel<Space, Scalar, constant> kernel(const Operands<Scalar>& operands) const {
    const auto count = static_cast<int>(diagonals_.size());
    return {chunks_.bounds(),  rows_,         count,          diagonals_.data(),
            has_holes_.data(), masks_.data(), values_.data(), operands};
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
