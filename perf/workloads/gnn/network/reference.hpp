// A network's outputs worked out plainly in f64, a vertex at a time, to check a backend's or a peer's against.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "heddle/perf/workloads/gnn/network/network.hpp"

namespace heddle::perf {

class GnnReference {
 public:
  /// Works out every vertex if that takes at most `most_operations` multiply-adds, which is a few seconds. Otherwise it
  /// takes a sample of as many as that allows, and at least four, from all that they depend on.
  template <class Scalar>
  explicit GnnReference(const Network<Scalar>& network, double most_operations = 2e10);

  /// How many vertices it has worked out.
  std::int64_t checked() const { return static_cast<std::int64_t>(sample_.size()); }

  /// Empty if every output is finite, and those that were worked out agree to within the network's rounding. `outputs`
  /// has a row for each vertex. Value is float or double.
  template <class Value>
  std::string mismatch(const Value* outputs) const;

 private:
  VertexIds ids_;
  std::int32_t vertices_;
  std::int64_t width_;
  std::vector<std::int32_t> sample_;
  std::vector<double> outputs_;     // a row for each of the sample
  std::vector<double> tolerances_;  // one for each of the sample
};

}  // namespace heddle::perf
