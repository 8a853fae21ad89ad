// MKL's product, on each of its paths, with a hint of many calls.
#include "heddle/perf/peers/mkl_matrix.hpp"

namespace heddle::perf {
namespace {

template <class Scalar>
std::function<void()> plan(const PeerOperands<Scalar>& a, const MklPath& path) {
  return [a, matrix = MklMatrix<Scalar>(a, path, 100000)] { matrix.multiply(a.x, a.y); };
}

}  // namespace

template <class Scalar>
std::vector<PeerPath> mkl_paths(const PeerOperands<Scalar>& operands) {
  const std::string version = start_mkl(operands.threads);
  std::vector<PeerPath> paths;
  for (const MklPath& path : mkl_paths_for(operands))
    paths.push_back({"mkl", version, path.name, [=] { return plan(operands, path); }});
  return paths;
}

template std::vector<PeerPath> mkl_paths(const PeerOperands<float>&);
template std::vector<PeerPath> mkl_paths(const PeerOperands<double>&);

}  // namespace heddle::perf
