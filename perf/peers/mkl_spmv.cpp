// MKL's inspector-executor product, with a hint of many calls and after mkl_sparse_optimize. It is also tried without
// that, as symmetric if it is, and in BSR if it consists of blocks.
#include <memory>
#include <type_traits>

#include <mkl.h>

#include "heddle/core/error.hpp"
#include "heddle/perf/peers/spmv_peer.hpp"

namespace heddle::perf {
namespace {

void check(sparse_status_t status) {
  if (status != SPARSE_STATUS_SUCCESS) throw Error("MKL failed with status " + std::to_string(status));
}

template <class Scalar>
std::function<void()> plan(const PeerOperands<Scalar>& a, sparse_matrix_type_t type, bool optimize,
                           int block_size = 1) {
  constexpr int expected_calls = 100000;
  constexpr bool single = std::is_same_v<Scalar, float>;
  auto* offsets = const_cast<MKL_INT*>(a.offsets);
  auto* indices = const_cast<MKL_INT*>(a.indices);
  auto* values = const_cast<Scalar*>(a.values);
  sparse_matrix_t created = nullptr;
  if constexpr (single) {
    check(mkl_sparse_s_create_csr(&created, SPARSE_INDEX_BASE_ZERO, a.rows, a.columns, offsets, offsets + 1, indices,
                                  values));
  } else {
    check(mkl_sparse_d_create_csr(&created, SPARSE_INDEX_BASE_ZERO, a.rows, a.columns, offsets, offsets + 1, indices,
                                  values));
  }
  std::shared_ptr<sparse_matrix> matrix(created, mkl_sparse_destroy);
  if (block_size > 1) {
    created = nullptr;
    check(mkl_sparse_convert_bsr(matrix.get(), block_size, SPARSE_LAYOUT_ROW_MAJOR, SPARSE_OPERATION_NON_TRANSPOSE,
                                 &created));
    matrix.reset(created, mkl_sparse_destroy);
  }
  const matrix_descr description{type, SPARSE_FILL_MODE_UPPER, SPARSE_DIAG_NON_UNIT};
  if (optimize) {
    check(mkl_sparse_set_mv_hint(created, SPARSE_OPERATION_NON_TRANSPOSE, description, expected_calls));
    check(mkl_sparse_set_memory_hint(created, SPARSE_MEMORY_AGGRESSIVE));
    check(mkl_sparse_optimize(created));
  }
  return [=] {
    if constexpr (single) {
      check(mkl_sparse_s_mv(SPARSE_OPERATION_NON_TRANSPOSE, 1, matrix.get(), description, a.x, 0, a.y));
    } else {
      check(mkl_sparse_d_mv(SPARSE_OPERATION_NON_TRANSPOSE, 1, matrix.get(), description, a.x, 0, a.y));
    }
  };
}

}  // namespace

template <class Scalar>
std::vector<PeerPath> mkl_paths(const PeerOperands<Scalar>& operands) {
  // With a second OpenMP runtime, the two sets of threads would take the cores from each other.
  mkl_set_threading_layer(MKL_THREADING_GNU);
  mkl_set_num_threads(operands.threads);
  MKLVersion found;
  mkl_get_version(&found);
  const std::string version = std::to_string(found.MajorVersion) + "." + std::to_string(found.UpdateVersion);
  std::vector<PeerPath> paths{
      {"mkl", version, "optimized", [=] { return plan(operands, SPARSE_MATRIX_TYPE_GENERAL, true); }},
      {"mkl", version, "plain CSR", [=] { return plan(operands, SPARSE_MATRIX_TYPE_GENERAL, false); }}};
  if (operands.symmetric) {
    paths.push_back(
        {"mkl", version, "optimized, symmetric", [=] { return plan(operands, SPARSE_MATRIX_TYPE_SYMMETRIC, true); }});
  }
  if (operands.block_size > 1) {
    paths.push_back({"mkl", version, "optimized, BSR",
                     [=] { return plan(operands, SPARSE_MATRIX_TYPE_GENERAL, true, operands.block_size); }});
  }
  return paths;
}

template std::vector<PeerPath> mkl_paths(const PeerOperands<float>&);
template std::vector<PeerPath> mkl_paths(const PeerOperands<double>&);

}  // namespace heddle::perf
