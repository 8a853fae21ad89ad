// The two textbook kernels on the caller's compressed rows, with an equal number of rows for each warp. With a thread
// a row, a GPU's lanes read addresses a row apart and wait for the longest; with lanes a row they read neighbours, but
// idle on short rows.
#include "heddle/algorithms/sparse/row_products.hpp"

namespace heddle::detail {
namespace {

template <class Space, class Scalar, class Offset>
struct ThreadPerRow {
  static constexpr const char* label = "heddle::spmv::csr_scalar";
  ChunkBounds chunks;
  const Offset* offsets;
  const std::int32_t* columns;
  const Scalar* values;
  Operands<Scalar> operands;

  KOKKOS_INLINE_FUNCTION void operator()(int chunk, const Warp<Space>& warp) const {
    const Operands<Scalar> own = operands;
    const std::int64_t last = chunks.at<Space>(chunk + 1);
    for (std::int64_t row = chunks.at<Space>(chunk) + warp.lane; row < last; row += Warp<Space>::size) {
      Scalar sum = 0;
      for (Offset at = offsets[row]; at < offsets[row + 1]; ++at) sum += values[at] * read_only(own.x + columns[at]);
      own.finish(row, sum);
    }
  }
};

template <class Space, class Scalar, class Offset>
struct LanesPerRow {
  static constexpr const char* label = "heddle::spmv::csr_vector";
  ChunkBounds chunks;
  const Offset* offsets;
  RowProducts<Space, Scalar> products;
  int group_bits;
  Operands<Scalar> operands;

  KOKKOS_INLINE_FUNCTION void operator()(int chunk, const Warp<Space>& warp) const {
    const Operands<Scalar> own = operands;
    products.each(warp, offsets, chunks.at<Space>(chunk), chunks.at<Space>(chunk + 1), group_bits,
                  [&](std::int64_t row, Scalar sum) { own.finish(row, sum); });
  }
};

template <class Space, class Scalar, class Offset>
class Csr final : public SpmvFormat<Space, Scalar> {
 public:
  using Matrix = MatrixOn<Space, Scalar, Offset>;

  Csr(const Traits& traits, const Matrix& matrix, bool lanes_per_row)
      : offsets_(matrix.row_offsets()),
        columns_(matrix.column_indices()),
        values_(matrix.values()),
        lanes_per_row_(lanes_per_row),
        group_bits_(lanes_per_row ? group_bits_for<Space>(matrix.entries(), matrix.rows()) : 0),
        chunks_(traits, matrix.rows(), Warp<Space>::size >> group_bits_, matrix.entries() + matrix.rows()) {}

  void load_values(const Space&, const LazyPlanning&, const Array<const Scalar, Space>& values) override {
    values_ = values;
  }

  void multiply(const Space& space, const Operands<Scalar>& operands) const override {
    if (lanes_per_row_) {
      for_each_warp(
          space, chunks_.count(),
          LanesPerRow<Space, Scalar, Offset>{
              chunks_.bounds(), offsets_.data(), {columns_.data(), values_.data(), operands.x}, group_bits_, operands});
    } else {
      for_each_warp(space, chunks_.count(),
                    ThreadPerRow<Space, Scalar, Offset>{chunks_.bounds(), offsets_.data(), columns_.data(),
                                                        values_.data(), operands});
    }
  }

  std::size_t bytes() const override { return bytes_of(offsets_, columns_, values_); }

  std::string describe() const override {
    return lanes_per_row_ ? "CSR with " + std::to_string(Pack<Space, Scalar>::width << group_bits_) + " lanes a row"
                          : "CSR with a thread a row";
  }

 private:
  Array<const Offset, Space> offsets_;
  Array<const std::int32_t, Space> columns_;
  Array<const Scalar, Space> values_;
  bool lanes_per_row_;
  int group_bits_;
  Chunks chunks_;
};

}  // namespace

template <class Space, class Scalar, class Offset>
FormatPointer<Space, Scalar> InPlaceFormats<Space, Scalar, Offset>::csr(const Planning& planning, const Matrix& matrix,
                                                                        bool lanes_per_row) {
  return std::make_unique<Csr<Space, Scalar, Offset>>(planning.traits, matrix, lanes_per_row);
}

template <class Space, class Scalar, class Offset>
void InPlaceFormats<Space, Scalar, Offset>::multiply_once(const Space& space, const Matrix& matrix,
                                                          const Operands<Scalar>& operands) {
  Csr<Space, Scalar, Offset>(traits_of(space), matrix, true).multiply(space, operands);
}

#define HEDDLE_INSTANTIATE(Space, Scalar, Offset)                                                                  \
  template FormatPointer<Space, Scalar> InPlaceFormats<Space, Scalar, Offset>::csr(const Planning&, const Matrix&, \
                                                                                   bool);                          \
  template void InPlaceFormats<Space, Scalar, Offset>::multiply_once(const Space&, const Matrix&,                  \
                                                                     const Operands<Scalar>&);
HEDDLE_FOR_EACH_SPACE(HEDDLE_EACH_SCALAR_AND_OFFSET)
#undef HEDDLE_INSTANTIATE

}  // namespace heddle::detail
