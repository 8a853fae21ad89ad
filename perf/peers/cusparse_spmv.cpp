// cuSPARSE's generic product on CSR with each of its two algorithms, a reused buffer and, where the toolkit has it,
// preprocessing.
#include <memory>
#include <type_traits>

#include <cuda_runtime_api.h>
#include <cusparse.h>

#include "heddle/core/error.hpp"
#include "heddle/perf/peers/spmv_peer.hpp"

namespace heddle::perf {
namespace {

void check(cusparseStatus_t status) {
  if (status != CUSPARSE_STATUS_SUCCESS) throw Error(std::string("cuSPARSE failed: ") + cusparseGetErrorString(status));
}

template <class Scalar>
class CusparseProduct {
 public:
  CusparseProduct(std::shared_ptr<cusparseContext> handle, const PeerOperands<Scalar>& a, cusparseSpMVAlg_t algorithm)
      : handle_(std::move(handle)), algorithm_(algorithm) {
    cusparseSpMatDescr_t matrix = nullptr;
    check(cusparseCreateCsr(&matrix, a.rows, a.columns, a.entries, const_cast<std::int32_t*>(a.offsets),
                            const_cast<std::int32_t*>(a.indices), const_cast<Scalar*>(a.values), CUSPARSE_INDEX_32I,
                            CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, type));
    matrix_.reset(matrix, cusparseDestroySpMat);
    x_ = describe(a.columns, const_cast<Scalar*>(a.x));
    y_ = describe(a.rows, a.y);
    std::size_t bytes = 0;
    call(cusparseSpMV_bufferSize, &bytes);
    void* buffer = nullptr;
    if (cudaMalloc(&buffer, bytes + 1) != cudaSuccess) throw Error("there is no room for cuSPARSE's buffer");
    buffer_.reset(buffer, cudaFree);
#if CUSPARSE_VERSION >= 12300
    call(cusparseSpMV_preprocess, buffer);
#endif
  }

  void operator()() const { call(cusparseSpMV, buffer_.get()); }

 private:
  static constexpr cudaDataType type = std::is_same_v<Scalar, float> ? CUDA_R_32F : CUDA_R_64F;

  static std::shared_ptr<cusparseDnVecDescr> describe(std::int32_t size, Scalar* values) {
    cusparseDnVecDescr_t vector = nullptr;
    check(cusparseCreateDnVec(&vector, size, values, type));
    return {vector, cusparseDestroyDnVec};
  }

  template <class Function, class Last>
  void call(Function function, Last last) const {
    const Scalar alpha = 1;
    const Scalar beta = 0;
    check(function(handle_.get(), CUSPARSE_OPERATION_NON_TRANSPOSE, &alpha, matrix_.get(), x_.get(), &beta, y_.get(),
                   type, algorithm_, last));
  }

  std::shared_ptr<cusparseContext> handle_;
  cusparseSpMVAlg_t algorithm_;
  std::shared_ptr<cusparseSpMatDescr> matrix_;
  std::shared_ptr<cusparseDnVecDescr> x_;
  std::shared_ptr<cusparseDnVecDescr> y_;
  std::shared_ptr<void> buffer_;
};

}  // namespace

template <class Scalar>
std::vector<PeerPath> cusparse_paths(const PeerOperands<Scalar>& operands) {
  cusparseHandle_t created = nullptr;
  check(cusparseCreate(&created));
  const std::shared_ptr<cusparseContext> handle(created, cusparseDestroy);
  check(cusparseSetStream(created, static_cast<cudaStream_t>(operands.stream)));
  int number = 0;
  check(cusparseGetVersion(created, &number));
  const std::string version = std::to_string(number / 1000) + "." + std::to_string(number / 100 % 10);
  const auto plan = [=](cusparseSpMVAlg_t algorithm) {
    return [=]() -> std::function<void()> { return CusparseProduct<Scalar>(handle, operands, algorithm); };
  };
  return {{"cusparse", version, "CSR_ALG1", plan(CUSPARSE_SPMV_CSR_ALG1)},
          {"cusparse", version, "CSR_ALG2", plan(CUSPARSE_SPMV_CSR_ALG2)}};
}

template std::vector<PeerPath> cusparse_paths(const PeerOperands<float>&);
template std::vector<PeerPath> cusparse_paths(const PeerOperands<double>&);

}  // namespace heddle::perf
