// Merge-path CSR, on the caller's arrays: a warp takes each piece of the path, and split rows are joined afterwards.
#include "heddle/algorithms/sparse/merge_path.hpp"
#include "heddle/algorithms/sparse/row_products.hpp"

namespace heddle::detail {
namespace {

template <class Space, class Scalar, class Offset>
struct MergeKernel {
  static constexpr const char* label = "heddle::spmv::merge";
  const Cut* cuts;
  const Offset* offsets;
  RowProducts<Space, Scalar> products;
  Scalar* parts;
  Operands<Scalar> operands;

  KOKKOS_INLINE_FUNCTION void operator()(int piece, const Warp<Space>& warp) const {
    const Cut from = cuts[piece];
    const Cut to = cuts[piece + 1];
    std::int32_t first = from.row;
    if (from.slot >= 0) {
      leave(warp, from.slot, from.entry, from.row == to.row ? to.entry : offsets[from.row + 1]);
      if (from.row == to.row) return;
      ++first;
    }
    const Operands<Scalar> own = operands;
    const int group_bits = group_bits_for<Space>(offsets[to.row] - offsets[first], to.row - first);
    products.each(warp, offsets, first, to.row, group_bits,
                  [&](std::int64_t row, Scalar sum) { own.finish(row, sum); });
    if (to.slot >= 0) leave(warp, to.slot - 1, offsets[to.row], to.entry);
  }

  KOKKOS_FORCEINLINE_FUNCTION void leave(const Warp<Space>& warp, int slot, std::int64_t begin,
                                         std::int64_t end) const {
    const Scalar sum = warp.sum(products.share(begin, end, warp.lane, Warp<Space>::size));
    if (warp.lane == 0) parts[slot] = sum;
  }
};

template <class Space, class Scalar, class Offset>
class Merge final : public SpmvFormat<Space, Scalar> {
 public:
  Merge(const Space& space, const Traits& traits, const MatrixOn<Space, Scalar, Offset>& matrix, const MergePath& path)
      : offsets_(matrix.row_offsets()),
        columns_(matrix.column_indices()),
        cuts_(to_device(space, to_array("heddle::spmv::merge::cuts", path.cuts))),
        splits_(space, traits, path.splits, path.slots) {}

  void load_values(const Space&, const LazyPlanning&, const Array<const Scalar, Space>& values) override {
    values_ = values;
  }

  void multiply(const Space& space, const Operands<Scalar>& operands) const override {
    for_each_warp(
        space, pieces(),
        MergeKernel<Space, Scalar, Offset>{
            cuts_.data(), offsets_.data(), {columns_.data(), values_.data(), operands.x}, splits_.parts(), operands});
    splits_.join(space, operands);
  }

  std::size_t bytes() const override { return bytes_of(offsets_, columns_, values_, cuts_) + splits_.bytes(); }

  std::string describe() const override {
    return "CSR cut by equal work; pieces: " + std::to_string(pieces()) +
           ", split rows: " + std::to_string(splits_.count());
  }

 private:
  int pieces() const { return static_cast<int>(cuts_.size()) - 1; }

  Array<const Offset, Space> offsets_;
  Array<const std::int32_t, Space> columns_;
  Array<const Scalar, Space> values_;
  Array<Cut, Space> cuts_;
  SplitRows<Space, Scalar> splits_;
};

}  // namespace

template <class Space, class Scalar, class Offset>
FormatPointer<Space, Scalar> InPlaceFormats<Space, Scalar, Offset>::merge(const Space& space, const Planning& planning,
                                                                          const Matrix& matrix) {
  return std::make_unique<Merge<Space, Scalar, Offset>>(space, planning.traits, matrix, MergePath(planning));
}

#define HEDDLE_INSTANTIATE(Space, Scalar, Offset)                                                                   \
  template FormatPointer<Space, Scalar> InPlaceFormats<Space, Scalar, Offset>::merge(const Space&, const Planning&, \
                                                                                     const Matrix&);
HEDDLE_FOR_EACH_SPACE(HEDDLE_EACH_SCALAR_AND_OFFSET)
#undef HEDDLE_INSTANTIATE

}  // namespace heddle::detail
