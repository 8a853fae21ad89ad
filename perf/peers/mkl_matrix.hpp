// MKL's inspector-executor product: after mkl_sparse_optimize or without it, as symmetric if the matrix is, and in BSR
// if it consists of blocks.
#pragma once

#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include <mkl.h>

#include "heddle/core/error.hpp"
#include "heddle/perf/peers/spmv_peer.hpp"

namespace heddle::perf {

struct MklPath {
  std::string name;
  sparse_matrix_type_t type = SPARSE_MATRIX_TYPE_GENERAL;
  bool optimize = true;
  int block_size = 1;
  bool with_dot = false;  ///< whether products come with x * y
};

template <class Scalar>
std::vector<MklPath> mkl_paths_for(const PeerOperands<Scalar>& a) {
  std::vector<MklPath> paths{{"optimized"}, {"plain CSR", SPARSE_MATRIX_TYPE_GENERAL, false}};
  if (a.symmetric) paths.push_back({"optimized, symmetric", SPARSE_MATRIX_TYPE_SYMMETRIC});
  if (a.block_size > 1) paths.push_back({"optimized, BSR", SPARSE_MATRIX_TYPE_GENERAL, true, a.block_size});
  return paths;
}

/// Returns its version.
inline std::string start_mkl(int threads) {
  // With a second OpenMP runtime, the two sets of threads would take the cores from each other.
  mkl_set_threading_layer(MKL_THREADING_GNU);
  mkl_set_num_threads(threads);
  MKLVersion found;
  mkl_get_version(&found);
  return std::to_string(found.MajorVersion) + "." + std::to_string(found.UpdateVersion);
}

/// Of a routine's two precisions, that for Scalar.
template <class Scalar, class Single, class Double>
auto mkl_routine([[maybe_unused]] Single* in_f32, [[maybe_unused]] Double* in_f64) {
  if constexpr (std::is_same_v<Scalar, float>) {
    return in_f32;
  } else {
    return in_f64;
  }
}

template <class Scalar>
class MklMatrix {
 public:
  MklMatrix(const PeerOperands<Scalar>& a, const MklPath& path, int expected_calls)
      : description_{path.type, SPARSE_FILL_MODE_UPPER, SPARSE_DIAG_NON_UNIT} {
    auto* offsets = const_cast<MKL_INT*>(a.offsets);
    sparse_matrix_t created = nullptr;
    check(mkl_routine<Scalar>(mkl_sparse_s_create_csr, mkl_sparse_d_create_csr)(
        &created, SPARSE_INDEX_BASE_ZERO, a.rows, a.columns, offsets, offsets + 1, const_cast<MKL_INT*>(a.indices),
        const_cast<Scalar*>(a.values)));
    matrix_.reset(created, mkl_sparse_destroy);
    if (path.block_size > 1) {
      created = nullptr;
      check(mkl_sparse_convert_bsr(matrix_.get(), path.block_size, SPARSE_LAYOUT_ROW_MAJOR, plain, &created));
      matrix_.reset(created, mkl_sparse_destroy);
    }
    if (!path.optimize) return;
    check((path.with_dot ? mkl_sparse_set_dotmv_hint : mkl_sparse_set_mv_hint)(created, plain, description_,
                                                                               expected_calls));
    check(mkl_sparse_set_memory_hint(created, SPARSE_MEMORY_AGGRESSIVE));
    check(mkl_sparse_optimize(created));
  }

  void multiply(const Scalar* x, Scalar* y) const {
    check(mkl_routine<Scalar>(mkl_sparse_s_mv, mkl_sparse_d_mv)(plain, 1, matrix_.get(), description_, x, 0, y));
  }

  Scalar multiply_and_dot(const Scalar* x, Scalar* y) const {
    Scalar dot = 0;
    check(mkl_routine<Scalar>(mkl_sparse_s_dotmv, mkl_sparse_d_dotmv)(plain, 1, matrix_.get(), description_, x, 0, y,
                                                                      &dot));
    return dot;
  }

 private:
  static constexpr sparse_operation_t plain = SPARSE_OPERATION_NON_TRANSPOSE;

  static void check(sparse_status_t status) {
    if (status == SPARSE_STATUS_NOT_SUPPORTED) throw Declined("MKL does not support this path");
    if (status != SPARSE_STATUS_SUCCESS) throw Error("MKL failed with status " + std::to_string(status));
  }

  matrix_descr description_;
  std::shared_ptr<sparse_matrix> matrix_;
};

}  // namespace heddle::perf
