// Each layer is its definition: aggregate the neighbours' rows, and then multiply. A row's tolerance is the unit
// roundoff, times the sizes of the terms of its last product, times a factor that grows with the longest sum that the
// row depends on, since adding a hub's messages one by one may lose that much.
#include "heddle/perf/workloads/gnn/network/reference.hpp"

#include <cmath>
#include <cstdio>
#include <numeric>

#include "heddle/core/hash.hpp"

namespace heddle::perf {
namespace {

using Vertices = std::vector<std::int32_t>;
using Reals = std::vector<double>;

// The tails of the arcs into a vertex.
struct Senders {
  const std::int32_t* first;
  const std::int32_t* last;

  Senders(const HostGraph& host, std::int32_t vertex)
      : first(host.graph.in().neighbors.data() + host.graph.in().offsets[vertex]),
        last(host.graph.in().neighbors.data() + host.graph.in().offsets[vertex + 1]) {}
  const std::int32_t* begin() const { return first; }
  const std::int32_t* end() const { return last; }
  std::int64_t size() const { return last - first; }
};

// For each layer, the vertices whose outputs are needed so that the last can give those `wanted`; and the work in all.
std::pair<std::vector<Vertices>, double> needs_of(const HostGraph& graph, const GnnModel& model, Vertices wanted) {
  std::vector<Vertices> needs(model.layers.size());
  std::vector<bool> taken(graph.vertices());
  for (const std::int32_t vertex : wanted) taken[vertex] = true;
  double work = 0;
  for (std::size_t index = model.layers.size(); index-- > 0;) {
    const GnnLayer& layer = model.layers[index];
    auto weights = static_cast<double>(layer.root.weight.size());
    for (const Linear& linear : layer.linears) weights += static_cast<double>(linear.weight.size());
    needs[index] = wanted;
    work += weights * static_cast<double>(wanted.size());
    if (layer.kind == GnnKind::linear) continue;
    for (const std::int32_t vertex : needs[index]) {
      constexpr double cost_of_gathering = 3;  // a value from memory, against a weight from the cache
      work += cost_of_gathering * Senders(graph, vertex).size() * layer.inputs();
      if (index == 0 || wanted.size() == taken.size()) continue;
      for (const std::int32_t sender : Senders(graph, vertex)) {
        if (!taken[sender]) wanted.push_back(sender);
        taken[sender] = true;
      }
    }
  }
  return {needs, work};
}

// The vertices in a seeded order, but for those with the fewest and the most arcs in, which come fourth and fifth.
Vertices sampling_order(const HostGraph& graph) {
  Vertices order(graph.vertices());
  std::iota(order.begin(), order.end(), 0);
  for (std::int32_t at = 1; at < graph.vertices(); ++at)
    std::swap(order[at], order[detail::below(detail::mix(at), at + 1)]);
  if (order.size() < 5) return order;
  const auto by_degree = [&](std::int32_t a, std::int32_t b) {
    return Senders(graph, a).size() < Senders(graph, b).size();
  };
  std::iter_swap(order.begin() + 3, std::min_element(order.begin() + 3, order.end(), by_degree));
  std::iter_swap(order.begin() + 4, std::max_element(order.begin() + 4, order.end(), by_degree));
  return order;
}

std::vector<Vertices> affordable_needs(const HostGraph& graph, const GnnModel& model, double most_operations) {
  constexpr std::size_t least_sample = 4;
  Vertices wanted(graph.vertices());
  std::iota(wanted.begin(), wanted.end(), 0);
  auto needs = needs_of(graph, model, wanted);
  if (needs.second > most_operations) wanted = sampling_order(graph);
  while (needs.second > most_operations && wanted.size() > least_sample) {
    wanted.resize(std::max(least_sample, wanted.size() / 2));
    needs = needs_of(graph, model, wanted);
  }
  return needs.first;
}

// A linear map by input, so that a zero can be skipped.
class PlainLinear {
 public:
  explicit PlainLinear(const Linear& linear)
      : bias_(linear.bias), weights_(linear.weight.size()), largest_(linear.inputs) {
    bias_.resize(linear.outputs);
    for (std::size_t at = 0; at < weights_.size(); ++at) {
      const std::size_t input = at % linear.inputs;
      weights_[input * linear.outputs + at / linear.inputs] = linear.weight[at];
      largest_[input] = std::max(largest_[input], std::abs(linear.weight[at]));
    }
  }

  /// Adds W x + b to y, and returns a bound on the sum of the sizes of any output's terms.
  double add(const Reals& x, Reals& y) const {
    const std::size_t outputs = bias_.size();
    y.resize(outputs);
    double size = 0;
    for (std::size_t output = 0; output < outputs; ++output) {
      y[output] += bias_[output];
      size = std::max(size, std::abs(bias_[output]));
    }
    for (std::size_t input = 0; input < x.size(); ++input) {
      const double value = x[input];
      if (value == 0) continue;
      for (std::size_t output = 0; output < outputs; ++output) y[output] += value * weights_[input * outputs + output];
      size += std::abs(value) * largest_[input];
    }
    return size;
  }

 private:
  Reals bias_;
  Reals weights_;
  Reals largest_;
};

// A layer's outputs for some of the vertices.
struct LayerRows {
  std::int64_t width = 0;
  Vertices place;  // of each vertex among them
  Reals values;
  Reals sizes;
  Reals longest_sums;
};

template <class Row>
void aggregate_plainly(const HostGraph& graph, const GnnLayer& layer, const Reals& scales, const Row& row_of,
                       std::int32_t vertex, const Reals& own, Reals& sum) {
  const bool gcn = layer.kind == GnnKind::gcn;
  const bool sage = layer.kind == GnnKind::sage;
  const Senders senders(graph, vertex);
  const bool greatest = sage && layer.aggregation == Aggregation::max && senders.size() != 0;
  const double own_share = gcn ? scales[vertex] * scales[vertex] : sage ? 0 : 1 + layer.epsilon;
  const double share =
      sage && layer.aggregation == Aggregation::mean ? 1.0 / std::max<std::int64_t>(1, senders.size()) : 1;
  for (std::size_t at = 0; at < sum.size(); ++at) sum[at] = greatest ? -HUGE_VAL : own_share * own[at];
  for (const std::int32_t sender : senders) {
    if (gcn && sender == vertex) continue;
    const auto* const message = row_of(sender);
    const double factor = gcn ? scales[sender] * scales[vertex] : share;
    for (std::size_t at = 0; at < sum.size(); ++at)
      sum[at] = greatest ? std::max<double>(sum[at], message[at]) : sum[at] + factor * message[at];
  }
}

void rectify(Reals& values) {
  for (double& value : values) value = std::max(value, 0.0);
}

// row_of(vertex) points to the layer's input for that vertex until the next call. Each thread has its own copy.
template <class Row>
LayerRows run_plainly(const HostGraph& graph, const GnnLayer& layer, bool last, const Reals& scales,
                      const Vertices& wanted, const LayerRows& before, const Row& input) {
  const std::vector<PlainLinear> linears(layer.linears.begin(), layer.linears.end());
  const PlainLinear root(layer.root);
  LayerRows rows{layer.outputs(), Vertices(graph.vertices()), Reals(wanted.size() * layer.outputs()),
                 Reals(wanted.size()), Reals(wanted.size())};
  const int tasks = static_cast<int>(std::min<std::size_t>(wanted.size(), 1024));
  detail::HostThreads().run_greedily("heddle::verify::gnn", tasks, [&](int task) {
    const Row row_of = input;  // NOLINT(performance-unnecessary-copy-initialization): it may hold a buffer
    Reals own;
    Reals x;
    Reals y;
    for (std::size_t place = wanted.size() * task / tasks; place < wanted.size() * (task + 1) / tasks; ++place) {
      const std::int32_t vertex = wanted[place];
      const auto* const own_row = row_of(vertex);
      own.assign(own_row, own_row + layer.inputs());
      x = own;
      const auto longest_before = [&](std::int32_t of) {
        return before.width == 0 ? 0 : before.longest_sums[before.place[of]];
      };
      double longest = longest_before(vertex);
      if (layer.kind != GnnKind::linear) {
        aggregate_plainly(graph, layer, scales, row_of, vertex, own, x);
        longest = std::max<double>(longest, Senders(graph, vertex).size());
        for (const std::int32_t sender : Senders(graph, vertex)) longest = std::max(longest, longest_before(sender));
      }
      for (const PlainLinear& linear : linears) {
        y.clear();
        rows.sizes[place] = linear.add(x, y) + (layer.root.weight.empty() ? 0 : root.add(own, y));
        if (&linear != &linears.back() || !last) rectify(y);
        x.swap(y);
      }
      std::copy(x.begin(), x.end(), rows.values.begin() + place * rows.width);
      rows.place[vertex] = static_cast<std::int32_t>(place);
      rows.longest_sums[place] = longest;
    }
  });
  return rows;
}

template <class Scalar>
struct FeatureRow {
  const HostFeatures<Scalar>* features;
  mutable std::vector<Scalar> expanded{};

  const Scalar* operator()(std::int32_t vertex) const {
    if (!features->sparse) return features->dense.data() + std::int64_t{vertex} * features->columns();
    const auto& sparse = *features->sparse;
    expanded.assign(sparse.columns(), 0);
    for (std::int64_t at = sparse.row_offsets()[vertex]; at < sparse.row_offsets()[vertex + 1]; ++at)
      expanded[sparse.column_indices()[at]] = sparse.values()[at];
    return expanded.data();
  }
};

struct HiddenRow {
  const LayerRows* rows;

  const double* operator()(std::int32_t vertex) const {
    return rows->values.data() + rows->place[vertex] * rows->width;
  }
};

// 1 / sqrt(arcs in), where a vertex has exactly one loop.
Reals gcn_scales(const HostGraph& graph) {
  Reals scales(graph.vertices());
  for (std::int32_t vertex = 0; vertex < graph.vertices(); ++vertex) {
    const Senders senders(graph, vertex);
    scales[vertex] = 1 / std::sqrt(1 + senders.size() - std::count(senders.begin(), senders.end(), vertex));
  }
  return scales;
}

}  // namespace

template <class Scalar>
GnnReference::GnnReference(const Network<Scalar>& network, double most_operations)
    : ids_(network.graph.ids), vertices_(network.graph.vertices()), width_(network.model.outputs()) {
  const std::vector<GnnLayer>& layers = network.model.layers;
  const std::vector<Vertices> needs = affordable_needs(network.graph, network.model, most_operations);
  const Reals scales = gcn_scales(network.graph);
  LayerRows rows = run_plainly(network.graph, layers[0], layers.size() == 1, scales, needs[0], {},
                               FeatureRow<Scalar>{&network.features});
  for (std::size_t index = 1; index < layers.size(); ++index) {
    rows = run_plainly(network.graph, layers[index], index + 1 == layers.size(), scales, needs[index], rows,
                       HiddenRow{&rows});
  }
  sample_ = needs.back();
  outputs_ = std::move(rows.values);
  if (sample_.empty()) return;

  // A row may be small because its terms cancelled in an earlier step, so none is held to less than a usual row is.
  Reals sorted = rows.sizes;
  std::nth_element(sorted.begin(), sorted.begin() + sorted.size() / 2, sorted.end());
  const double usual_size = sorted[sorted.size() / 2];
  constexpr double roundings = 64;
  for (std::size_t place = 0; place < sample_.size(); ++place) {
    const double factor = roundings * static_cast<double>(layers.size()) + rows.longest_sums[place] / 4;
    tolerances_.push_back(std::numeric_limits<Scalar>::epsilon() * factor * (rows.sizes[place] + usual_size) +
                          std::numeric_limits<Scalar>::min());
  }
}

template <class Value>
std::string GnnReference::mismatch(const Value* outputs) const {
  const auto wrong = [&](std::int64_t vertex, std::int64_t column, const double* expected) {
    std::array<char, 96> text{};
    std::snprintf(text.data(), text.size(), expected != nullptr ? " is %.9g, but should be %.9g" : " is %g",
                  static_cast<double>(outputs[vertex * width_ + column]), expected != nullptr ? *expected : 0.0);
    return "output " + std::to_string(column + 1) + " of vertex " + ids_[static_cast<std::int32_t>(vertex)] +
           text.data();
  };
  for (std::size_t place = 0; place < sample_.size(); ++place) {
    for (std::int64_t column = 0; column < width_; ++column) {
      const double& expected = outputs_[place * width_ + column];
      if (!(std::abs(outputs[sample_[place] * width_ + column] - expected) <= tolerances_[place]))
        return wrong(sample_[place], column, &expected);
    }
  }
  for (std::int64_t at = 0; at < vertices_ * width_; ++at) {
    if (!std::isfinite(outputs[at])) return wrong(at / width_, at % width_, nullptr);
  }
  return "";
}

template GnnReference::GnnReference(const Network<float>&, double);
template GnnReference::GnnReference(const Network<double>&, double);
template std::string GnnReference::mismatch(const float*) const;
template std::string GnnReference::mismatch(const double*) const;

}  // namespace heddle::perf
