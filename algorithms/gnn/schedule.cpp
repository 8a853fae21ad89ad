#include "heddle/algorithms/gnn/schedule.hpp"

#include <algorithm>

namespace heddle::detail::gnn {
namespace {

class LayerWriter {
 public:
  LayerWriter(Schedule& schedule, const Choices& choices, bool sparse_features, std::int32_t vertices)
      : schedule_(schedule), choices_(choices), sparse_(sparse_features), vertices_(vertices) {}

  /// Adds the layer's operations, the last of which makes its output. Returns what was chosen, in words.
  std::string add(const GnnLayer& layer) {
    if (latest() == 0 && sparse_ && !choices_.tuned) append({StepKind::expand, 0}, layer.inputs());
    const Linear& map = layer.linears.front();
    const bool maximum = layer.kind == GnnKind::sage && layer.aggregation == Aggregation::max;
    const bool sparse = is_sparse(latest());
    // Of equal widths, aggregating first lets the product follow in the same kernel, but needs a copy of the features.
    const bool narrows = map.outputs < map.inputs || (map.outputs == map.inputs && latest() == 0);
    std::string order;
    if (layer.kind == GnnKind::linear) {
      multiply(latest(), map, true);
      order = "only combines";
    } else if (maximum && sparse) {
      merge_and_combine(layer);
      order = "merges neighbours' entries and combines them";
    } else if (!maximum && choices_.phase_order && (sparse || narrows)) {
      combine_first(layer);
      order = "combines first";
    } else {
      aggregate_first(layer, maximum);
      order = "aggregates first";
    }
    for (std::size_t next = 1; next < layer.linears.size(); ++next) {
      last().relu = true;
      multiply(latest(), layer.linears[next], true);
    }
    return order + (sparse ? ", from sparse features" : "");
  }

  Operation& last() { return schedule_.operations.back(); }

 private:
  int latest() const { return static_cast<int>(schedule_.values.size()) - 1; }
  bool is_sparse(int value) const { return sparse_ && value == 0; }

  int append(Operation operation, std::int32_t width) {
    schedule_.values.push_back({width});
    operation.output = latest();
    schedule_.operations.push_back(operation);
    return latest();
  }

  int multiply(int input, const Linear& map, bool with_bias) {
    Operation product{is_sparse(input) ? StepKind::sparse_product : StepKind::product, input};
    product.map = &map;
    if (!is_sparse(input) && 1.0 * vertices_ * map.inputs * map.outputs >= choices_.library_work) {
      product.kind = StepKind::library;
      product = {StepKind::copy, append(product, map.outputs)};
      schedule_.values.back().callers_order = input == 0;
    }
    if (with_bias) product.bias = &map.bias;
    return append(product, map.outputs);
  }

  int multiply_root(int input, const GnnLayer& layer) {
    return layer.root.weight.empty() ? -1 : multiply(input, layer.root, true);
  }

  // Of the latest value. GCN's factor for the source goes into the operation that makes it, so edges need no weights.
  int aggregate(const GnnLayer& layer, bool maximum) {
    Operation operation{maximum ? StepKind::max : StepKind::sum, latest()};
    operation.loops = layer.kind != GnnKind::gcn;
    if (layer.kind == GnnKind::gcn) {
      last().after = operation.before = Factor::inverse_root_degree;
      operation.own_weight = 1;
    } else if (layer.kind == GnnKind::gin) {
      operation.own_weight = 1 + layer.epsilon;
    } else if (layer.aggregation == Aggregation::mean) {
      operation.before = Factor::inverse_degree;
    }
    schedule_.values.back().aggregated = true;
    return append(operation, schedule_.values.back().width);
  }

  void combine_first(const GnnLayer& layer) {
    const int input = latest();
    const int root = multiply_root(input, layer);
    multiply(input, layer.linears.front(), false);
    aggregate(layer, false);
    last().addend = root;
    last().bias = &layer.linears.front().bias;
  }

  void aggregate_first(const GnnLayer& layer, bool maximum) {
    if (latest() == 0) append({StepKind::copy, 0}, layer.inputs());
    const int input = latest();
    const int aggregated = aggregate(layer, maximum);
    const int root = multiply_root(input, layer);
    multiply(aggregated, layer.linears.front(), true);
    last().addend = root;
  }

  void merge_and_combine(const GnnLayer& layer) {
    Operation operation{StepKind::sparse_max, 0};
    operation.addend = multiply_root(0, layer);
    operation.map = &layer.linears.front();
    operation.bias = &operation.map->bias;
    operation.loops = true;
    append(operation, operation.map->outputs);
  }

  Schedule& schedule_;
  const Choices& choices_;
  bool sparse_;
  std::int32_t vertices_;
};

// An aggregation needs all the rows of its input, so it starts a stage. So does a library's call, which also ends one.
void form_stages(Schedule& schedule, bool fuse) {
  const std::vector<Operation>& operations = schedule.operations;
  for (std::size_t index = 0; index < operations.size(); ++index) {
    const StepKind kind = operations[index].kind;
    if (index == 0 || !fuse || aggregates(kind) || kind == StepKind::library ||
        operations[index - 1].kind == StepKind::library)
      schedule.stage_starts.push_back(index);
  }
  schedule.stage_starts.push_back(operations.size());
}

// A value that outlives its stage gets a table that no living value has.
void place_values(Schedule& schedule) {
  std::vector<std::size_t> made(schedule.values.size());
  std::vector<std::size_t> last_read(schedule.values.size());
  for (std::size_t stage = 0; stage + 1 < schedule.stage_starts.size(); ++stage) {
    for (std::size_t index = schedule.stage_starts[stage]; index < schedule.stage_starts[stage + 1]; ++index) {
      const Operation& operation = schedule.operations[index];
      made[operation.output] = last_read[operation.input] = stage;
      if (operation.addend >= 0) last_read[operation.addend] = stage;
    }
  }
  std::vector<std::size_t> busy_until;
  for (std::size_t index = 0; index < schedule.values.size(); ++index) {
    Value& value = schedule.values[index];
    if (index == 0 || index + 1 == schedule.values.size()) {
      value.place = Place::caller;
      value.callers_order = true;
    } else if (last_read[index] > made[index]) {
      const auto is_free = [&](std::size_t until) { return until < made[index]; };
      value.place = Place::table;
      value.table = static_cast<int>(std::find_if(busy_until.begin(), busy_until.end(), is_free) - busy_until.begin());
      busy_until.resize(std::max<std::size_t>(busy_until.size(), value.table + 1));
      busy_until[value.table] = last_read[index];
    }
  }
  schedule.tables = static_cast<int>(busy_until.size());
}

}  // namespace

bool Schedule::has(StepKind kind) const {
  return std::any_of(operations.begin(), operations.end(),
                     [=](const Operation& operation) { return operation.kind == kind; });
}

std::int32_t Schedule::widest_aggregated() const {
  std::int32_t widest = 0;
  for (const Value& value : values) widest = std::max(widest, value.aggregated ? value.width : 0);
  return widest;
}

Schedule make_schedule(const GnnModel& model, const Choices& choices, bool sparse_features, std::int32_t vertices) {
  Schedule schedule;
  schedule.values.push_back({model.inputs()});
  LayerWriter writer(schedule, choices, sparse_features, vertices);
  for (std::size_t index = 0; index < model.layers.size(); ++index) {
    if (index != 0) writer.last().relu = true;
    schedule.explanation += (index == 0 ? "layer " : "; layer ") + std::to_string(index + 1) + " ";
    schedule.explanation += writer.add(model.layers[index]);
  }
  form_stages(schedule, choices.fuse);
  place_values(schedule);
  return schedule;
}

}  // namespace heddle::detail::gnn
