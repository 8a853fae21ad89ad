// From a model to operations, the stages that run them together, and the places of what they make. Nothing here depends
// on the arcs or on the type of the values.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "heddle/algorithms/gnn/choices.hpp"
#include "heddle/algorithms/gnn/step_kind.hpp"
#include "heddle/core/gnn_model.hpp"

namespace heddle::detail::gnn {

/// A factor for each vertex.
enum class Factor { none, inverse_degree, inverse_root_degree };

/// A Step, with numbers of values where that has addresses. It points into the model.
struct Operation {
  StepKind kind{};
  int input = 0;
  int output = 0;
  int addend = -1;
  const Linear* map = nullptr;
  const std::vector<double>* bias = nullptr;
  bool relu = false;
  Factor before = Factor::none;
  Factor after = Factor::none;
  double own_weight = 0;
  bool loops = false;  ///< whether the graph's loops count
};

/// A row for each vertex. Value 0 is the features, and the last is the output.
struct Value {
  std::int32_t width = 0;
  Place place = Place::tile;
  bool callers_order = false;  ///< whether its rows are numbered as the caller's are
  bool aggregated = false;     ///< whether it needs room for partial results after its rows
  int table = -1;              ///< values whose lives do not meet share one
};

struct Schedule {
  std::vector<Value> values;
  std::vector<Operation> operations;
  std::vector<std::size_t> stage_starts;  ///< in `operations`, and their end
  int tables = 0;
  std::string explanation;

  bool has(StepKind kind) const;

  /// The width of the widest value that is aggregated, or 0.
  std::int32_t widest_aggregated() const;
};

Schedule make_schedule(const GnnModel& model, const Choices& choices, bool sparse_features, std::int32_t vertices);

}  // namespace heddle::detail::gnn
