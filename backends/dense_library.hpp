// Dense products in the vendor's library: the BLAS that the build found, or the cuBLAS that lies beside the CUDA
// runtime. cuBLAS is loaded when first asked for, so a program that links this still starts without it.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "heddle/backends/warp.hpp"

namespace heddle::detail {

/// c = a b, all by rows.
template <class Scalar>
struct DenseProduct {
  int rows;
  int inputs;
  int outputs;
  const Scalar* a;
  int a_stride;
  const Scalar* b;
  int b_stride;
  Scalar* c;
  int c_stride;
};

class DenseLibrary {
 public:
  /// Null where there is none, as under simt, which cannot run cuBLAS's machine code.
  static std::unique_ptr<DenseLibrary> open(bool gpu);
  DenseLibrary(const DenseLibrary&) = delete;
  DenseLibrary& operator=(const DenseLibrary&) = delete;
  ~DenseLibrary();

  const std::string& name() const { return name_; }

  /// Whether it is one of those known to be tuned, and so not the reference BLAS.
  bool tuned() const { return name_ != "BLAS"; }

  /// Queues the product, and returns cuBLAS's status, or 0. On a CPU each of the space's threads takes some rows, and
  /// the library is held to the thread that calls it, so that no second pool competes for the cores.
  template <class Space, class Scalar>
  int multiply(const Space& space, const std::string& label, const DenseProduct<Scalar>& product) const {
    int status = 0;
    if constexpr (is_gpu<Space>) {
      const ScopedRegion region(label.c_str());
      status = multiply_on_device(stream_of(space), product);
    } else {
      const Shares<Scalar> shares{product, reentrant_ ? std::min(space.concurrency(), product.rows) : 1};
      const int pool = resize_pool(1);
      run_on_threads(space, label, shares.count, &shares, multiply_share<Scalar>);
      resize_pool(pool);
    }
    return status;
  }

 private:
  template <class Scalar>
  struct Shares {
    DenseProduct<Scalar> product;
    int count;
  };

  DenseLibrary() = default;

  template <class Scalar>
  static void multiply_share(const void* shares, int share);
  template <class Scalar>
  int multiply_on_device(void* stream, const DenseProduct<Scalar>& product) const;

  /// Sets the size of a pool that the library keeps apart from OpenMP's, and returns the old one.
  int resize_pool(int threads) const;

  std::string name_;
  bool reentrant_ = true;
  int (*get_pool_)() = nullptr;
  void (*set_pool_)(int) = nullptr;
  void* handle_ = nullptr;  ///< cuBLAS's
};

}  // namespace heddle::detail
