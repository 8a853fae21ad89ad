// Both libraries store by columns, in which c = a b by rows reads c = b a.
#include "heddle/backends/dense_library.hpp"

#include <cstddef>
#include <type_traits>

#include <dlfcn.h>

#ifdef _OPENMP
#include <omp.h>
#endif

#ifdef HEDDLE_HAS_BLAS
// The last two arguments are the lengths of the two strings, which Fortran passes unseen.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" void sgemm_(const char*, const char*, const int*, const int*, const int*, const float*, const float*,
                       const int*, const float*, const int*, const float*, float*, const int*, std::size_t,
                       std::size_t);
extern "C" void dgemm_(const char*, const char*, const int*, const int*, const int*, const double*, const double*,
                       const int*, const double*, const int*, const double*, double*, const int*, std::size_t,
                       std::size_t);
// NOLINTEND(readability-identifier-naming)
#endif

namespace heddle::detail {
namespace {

#ifdef HEDDLE_HAS_BLAS
constexpr bool has_blas = true;
#else
constexpr bool has_blas = false;
#endif

template <class Function>
Function* find_function(void* library, const char* name) {
  return reinterpret_cast<Function*>(dlsym(library, name));
}

bool is_linked(const char* name) { return dlsym(RTLD_DEFAULT, name) != nullptr; }

template <class Scalar>
using CublasGemm = int(void* handle, int transpose_a, int transpose_b, int m, int n, int k, const Scalar* alpha,
                       const Scalar* a, int lda, const Scalar* b, int ldb, const Scalar* beta, Scalar* c, int ldc);

struct Cublas {
  int (*create)(void**) = nullptr;
  int (*destroy)(void*) = nullptr;
  int (*set_stream)(void*, void*) = nullptr;
  CublasGemm<float>* sgemm = nullptr;
  CublasGemm<double>* dgemm = nullptr;

  bool complete() const {
    return create != nullptr && destroy != nullptr && set_stream != nullptr && sgemm != nullptr && dgemm != nullptr;
  }
};

Cublas load_cublas() {
#if defined(KOKKOS_ENABLE_CUDA) && defined(HEDDLE_USE_CUBLAS)
  if (is_linked("heddle_simt_label")) return {};
  const std::string file = "libcublas.so." + std::to_string(CUDART_VERSION / 1000);
  if (void* library = dlopen(file.c_str(), RTLD_LAZY | RTLD_LOCAL)) {
    return {find_function<int(void**)>(library, "cublasCreate_v2"),
            find_function<int(void*)>(library, "cublasDestroy_v2"),
            find_function<int(void*, void*)>(library, "cublasSetStream_v2"),
            find_function<CublasGemm<float>>(library, "cublasSgemm_v2"),
            find_function<CublasGemm<double>>(library, "cublasDgemm_v2")};
  }
#endif
  return {};
}

const Cublas& cublas() {
  static const Cublas functions = load_cublas();
  return functions;
}

template <class Scalar, class Single, class Double>
auto in_precision([[maybe_unused]] Single for_float, [[maybe_unused]] Double for_double) {
  return std::get < std::is_same_v<Scalar, float> ? 0 : 1 > (std::pair(for_float, for_double));
}

/// Sets how many OpenMP threads the calling thread would start, and returns the old number.
int limit_openmp([[maybe_unused]] int threads) {
  int old = 1;
#ifdef _OPENMP
  old = omp_get_max_threads();
  omp_set_num_threads(threads);
#endif
  return old;
}

}  // namespace

std::unique_ptr<DenseLibrary> DenseLibrary::open(bool gpu) {
  std::unique_ptr<DenseLibrary> library(new DenseLibrary);
  if (gpu) {
    void* handle = nullptr;
    if (!cublas().complete() || cublas().create(&handle) != 0) return nullptr;
    library->handle_ = handle;
    library->name_ = "cuBLAS";
  } else if (!has_blas) {
    return nullptr;
  } else if (auto* threading = find_function<int()>(RTLD_DEFAULT, "openblas_get_parallel")) {
    constexpr int sequential = 0;  // such a build may have no locks
    constexpr int own_pool = 1;
    library->name_ = "OpenBLAS";
    library->reentrant_ = threading() != sequential;
    if (threading() == own_pool) {
      library->get_pool_ = find_function<int()>(RTLD_DEFAULT, "openblas_get_num_threads");
      library->set_pool_ = find_function<void(int)>(RTLD_DEFAULT, "openblas_set_num_threads");
    }
  } else {
    library->name_ = is_linked("MKL_Get_Max_Threads") ? "MKL" : is_linked("bli_init") ? "BLIS" : "BLAS";
  }
  return library;
}

DenseLibrary::~DenseLibrary() {
  if (handle_ != nullptr) cublas().destroy(handle_);
}

int DenseLibrary::resize_pool(int threads) const {
  if (get_pool_ == nullptr || set_pool_ == nullptr) return threads;
  const int old = get_pool_();
  set_pool_(threads);
  return old;
}

template <class Scalar>
void DenseLibrary::multiply_share([[maybe_unused]] const void* shares, [[maybe_unused]] int share) {
  const int threads = limit_openmp(1);
#ifdef HEDDLE_HAS_BLAS
  const auto& [product, count] = *static_cast<const Shares<Scalar>*>(shares);
  const std::int64_t first = std::int64_t{product.rows} * share / count;
  const auto rows = static_cast<int>(std::int64_t{product.rows} * (share + 1) / count - first);
  const Scalar one = 1;
  const Scalar zero = 0;
  in_precision<Scalar>(sgemm_, dgemm_)("N", "N", &product.outputs, &rows, &product.inputs, &one, product.b,
                                       &product.b_stride, product.a + first * product.a_stride, &product.a_stride,
                                       &zero, product.c + first * product.c_stride, &product.c_stride, 1, 1);
#endif
  limit_openmp(threads);
}

template <class Scalar>
int DenseLibrary::multiply_on_device(void* stream, const DenseProduct<Scalar>& product) const {
  constexpr int as_stored = 0;  // CUBLAS_OP_N
  const Scalar one = 1;
  const Scalar zero = 0;
  if (const int status = cublas().set_stream(handle_, stream); status != 0) return status;
  return in_precision<Scalar>(cublas().sgemm, cublas().dgemm)(
      handle_, as_stored, as_stored, product.outputs, product.rows, product.inputs, &one, product.b, product.b_stride,
      product.a, product.a_stride, &zero, product.c, product.c_stride);
}

template void DenseLibrary::multiply_share<float>(const void*, int);
template void DenseLibrary::multiply_share<double>(const void*, int);
template int DenseLibrary::multiply_on_device(void*, const DenseProduct<float>&) const;
template int DenseLibrary::multiply_on_device(void*, const DenseProduct<double>&) const;

}  // namespace heddle::detail
