// Merge-path CSR, on the caller's arrays. Walking the matrix takes a step for each entry and each row's end; the plan
// cuts that path into pieces of equal length, so no row, however long, and no run of empty rows can hold one warp up.
// A cut near the start of a row is moved back to it. Any other splits its row, whose parts are joined afterwards.
#include "heddle/algorithms/sparse/row_products.hpp"
#include "heddle/algorithms/sparse/split_rows.hpp"

namespace heddle::detail {
namespace {

constexpr int steps_per_warp = 256;  // eight entries a lane; not tuned on a GPU
constexpr int longest_move = 64;

// Where a piece starts. If that is inside a row, the piece before leaves its part of the row in slot - 1 and this one
// leaves its part in slot.
struct Cut {
  std::int64_t entry;
  std::int32_t row;
  std::int32_t slot;  // negative at the start of a row
};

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

struct MergePath {
  std::vector<Cut> cuts;
  std::vector<SplitRow> splits;
  std::int32_t slots = 0;

  explicit MergePath(const Planning& planning) {
    const Pattern& pattern = planning.pattern;
    const Chunks steps(planning.traits, pattern.work(), steps_per_warp, pattern.work());
    std::int32_t row = 0;
    for (int piece = 0; piece <= steps.count(); ++piece) {
      const std::int64_t step = std::min(piece * steps.bounds().length, pattern.work());
      // Cuts on a GPU are a few rows apart, so the search stays near the last.
      const std::int64_t reach = std::min<std::int64_t>(pattern.rows() - row, steps.bounds().length + 1);
      row += first_reaching(reach, step + 1, [&](std::int64_t ahead) { return pattern.work_before(row + ahead + 1); });
      add_cut(pattern, row, step - row);
    }
  }

  void add_cut(const Pattern& pattern, std::int32_t row, std::int64_t entry) {
    if (entry - pattern.start(row) <= longest_move) {
      cuts.push_back({pattern.start(row), row, -1});
      return;
    }
    if (splits.empty() || splits.back().row != row) splits.push_back({row, slots++, 1});
    ++splits.back().slots;
    cuts.push_back({entry, row, slots++});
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
