// Another library's y = A * x, on the same arrays as Heddle's. Each peer's file is compiled only if its library is
// found.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace heddle::perf {

template <class Scalar>
struct PeerOperands {
  std::int32_t rows;
  std::int32_t columns;
  std::int32_t entries;
  const std::int32_t* offsets;
  const std::int32_t* indices;
  const Scalar* values;
  const Scalar* x;
  Scalar* y;
  int threads;
  bool symmetric;
  int block_size;  ///< of the dense square blocks that the matrix consists of, or 1
  void* stream;    ///< on a GPU
};

/// One way to call a peer. A peer with several is credited with its fastest on each matrix.
struct PeerPath {
  std::string name;
  std::string version;
  std::string path;
  /// Does the set-up, and returns the product.
  std::function<std::function<void()>()> plan;
};

template <class Scalar>
std::vector<PeerPath> eigen_paths(const PeerOperands<Scalar>& operands);
template <class Scalar>
std::vector<PeerPath> mkl_paths(const PeerOperands<Scalar>& operands);
template <class Scalar>
std::vector<PeerPath> cusparse_paths(const PeerOperands<Scalar>& operands);

}  // namespace heddle::perf
