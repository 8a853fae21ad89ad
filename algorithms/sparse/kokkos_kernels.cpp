// KokkosSparse::spmv behind a plan: the baseline that every Kokkos user already has.
#include "heddle/algorithms/sparse/format.hpp"
#include "heddle/backends/kokkos_kernels_spmv.hpp"

namespace heddle::detail {
namespace {

template <class Space, class Scalar, class Offset>
class KokkosKernels final : public SpmvFormat<Space, Scalar> {
 public:
  explicit KokkosKernels(const MatrixOn<Space, Scalar, Offset>& matrix) : matrix_(matrix) {}

  void load_values(const Space&, const LazyPlanning&, const Array<const Scalar, Space>& values) override {
    matrix_ = matrix_.with_values(values);
    product_ = std::make_unique<Product>(matrix_.rows(), matrix_.columns(), values.size(), matrix_.row_offsets().data(),
                                         matrix_.column_indices().data(), values.data(), 0);
  }

  void multiply(const Space& space, const Operands<Scalar>& operands) const override {
    product_->multiply(space, operands.alpha, operands.x, operands.beta, operands.y);
  }

  std::size_t bytes() const override { return matrix_.bytes(); }
  std::string describe() const override { return "KokkosSparse::spmv on the caller's arrays"; }

 private:
  using Product = KokkosKernelsSpmv<Space, Scalar, Offset>;
  MatrixOn<Space, Scalar, Offset> matrix_;
  std::unique_ptr<Product> product_;
};

}  // namespace

template <class Space, class Scalar, class Offset>
FormatPointer<Space, Scalar> InPlaceFormats<Space, Scalar, Offset>::kokkos_kernels(const Matrix& matrix) {
  return std::make_unique<KokkosKernels<Space, Scalar, Offset>>(matrix);
}

#define HEDDLE_INSTANTIATE(Space, Scalar, Offset) \
  template FormatPointer<Space, Scalar> InPlaceFormats<Space, Scalar, Offset>::kokkos_kernels(const Matrix&);
HEDDLE_FOR_EACH_SPACE(HEDDLE_EACH_SCALAR_AND_OFFSET)
#undef HEDDLE_INSTANTIATE

}  // namespace heddle::detail
