#include "heddle/core/generators/generate_gnn.hpp"

#include <cmath>

#include "heddle/core/generators/spec.hpp"
#include "heddle/core/hash.hpp"
#include "heddle/core/text.hpp"

namespace heddle {
namespace detail {
namespace {

// In [-1, 1), in steps of 2^-23.
float signed_unit(std::uint64_t bits) { return static_cast<float>(below(bits, 1 << 24) - (1 << 23)) * 0x1p-23F; }

// A row's columns fall into `entries` equal runs, and one is drawn from each.
template <class Scalar>
typename HostFeatures<Scalar>::Sparse sparse_random_features(std::int32_t rows, std::int64_t width,
                                                             std::int64_t entries, std::uint64_t seed) {
  const auto offsets = allocate<std::int64_t>("heddle::features::offsets", rows + std::size_t{1});
  const auto columns = allocate<std::int32_t>("heddle::features::columns", rows * entries);
  const auto values = allocate<Scalar>("heddle::features::values", rows * entries);
  for (std::int64_t row = 0; row <= rows; ++row) offsets[row] = row * entries;
  HostThreads().run_ranges("heddle::generate::features", rows * entries, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t at = begin; at < end; ++at) {
      const auto first = static_cast<std::int32_t>(at % entries * width / entries);
      const auto last = static_cast<std::int32_t>((at % entries + 1) * width / entries);
      const std::uint64_t bits = draw(seed, at);
      columns[at] = first + below(bits, last - first);
      values[at] = static_cast<Scalar>(1 + below(bits << 32, 1 << 24)) * Scalar{0x1p-24};
    }
  });
  return {rows, static_cast<std::int32_t>(width), offsets, columns, values};
}

Linear random_linear(std::int32_t outputs, std::int32_t inputs, bool biased, std::uint64_t seed) {
  const auto bound = static_cast<float>(std::sqrt(6 / (1.0 * inputs + outputs)));
  Linear linear{outputs, inputs, std::vector<double>(std::int64_t{outputs} * inputs),
                std::vector<double>(biased ? outputs : 0)};
  std::uint64_t index = 0;
  for (double& weight : linear.weight) weight = bound * signed_unit(draw(seed, index++));
  for (double& bias : linear.bias) bias = bound * signed_unit(draw(seed, index++));
  return linear;
}

}  // namespace
}  // namespace detail

GeneratorUsage feature_generator() {
  return {"features:WIDTH[:ENTRIES[:ROWS]]", "random features, ENTRIES (all) a row; only 'generate' needs ROWS"};
}

template <class Scalar>
HostFeatures<Scalar> generate_features(const std::string& spec, std::optional<std::int32_t> rows, std::uint64_t seed) {
  using namespace detail;
  const ScopedRegion region("heddle::generate_features");
  const std::string form = feature_generator().form;
  if (generator_name(spec) != generator_name(form))
    throw InputError(spec, "there is no such file or generator; the generator of features is " + form);
  const auto [numbers, constant] = parse_spec(spec, form, {0, -1});
  const std::int32_t width = numbers[0];
  const std::int32_t entries = numbers[1] != 0 ? numbers[1] : width;
  const std::int32_t count = rows.value_or(numbers[2]);
  if (constant) throw InputError(spec, "features cannot be constant");
  if (entries > width) throw InputError(spec, "a row cannot have more ENTRIES than its WIDTH");
  if (count < 0) throw InputError(spec, "with no graph, ROWS must be given: " + form);
  if (numbers[2] > 0 && numbers[2] != count) {
    throw InputError(spec, "it has " + std::to_string(numbers[2]) + " rows, but the graph has " +
                               std::to_string(count) + " vertices");
  }
  const std::uint64_t stream = seed * 8 + 3;
  if (entries < width) {
    if (const auto cause = why_too_large(count, width, 1.0 * count * entries, 12)) throw InputError(spec, *cause);
    return {{}, sparse_random_features<Scalar>(count, width, entries, stream), ""};
  }
  const auto table = allocate_features<Scalar>(spec, count, width);
  HostThreads().run_ranges("heddle::generate::features", table.size(), [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t at = begin; at < end; ++at) table.data()[at] = signed_unit(draw(stream, at));
  });
  return {table, {}, ""};
}

template HostFeatures<float> generate_features(const std::string&, std::optional<std::int32_t>, std::uint64_t);
template HostFeatures<double> generate_features(const std::string&, std::optional<std::int32_t>, std::uint64_t);

GnnModel generate_gnn_model(GnnKind kind, const std::vector<std::int32_t>& widths, std::uint64_t seed) {
  using namespace detail;
  if (widths.size() < 2 || *std::min_element(widths.begin(), widths.end()) < 1)
    throw InputError("a model needs two widths or more, each from 1: its input's and each layer's");
  double weights = 0;
  for (std::size_t index = 1; index < widths.size(); ++index) {
    const double second = kind == GnnKind::sage ? widths[index - 1] : kind == GnnKind::gin ? widths[index] : 0;
    weights += (widths[index - 1] + second) * widths[index];
  }
  constexpr double bytes_per_weight = 24;  // the model's, a plan's and a verifier's
  if (weights * bytes_per_weight > static_cast<double>(host_memory_bytes()))
    throw InputError("a model of " + fixed(weights, 0) + " weights does not fit in memory");

  GnnModel model;
  for (std::size_t index = 1; index < widths.size(); ++index) {
    const std::int32_t inputs = widths[index - 1];
    const std::int32_t outputs = widths[index];
    const std::uint64_t second = draw(seed * 8 + 5, index);
    GnnLayer& layer = model.layers.emplace_back();
    layer.kind = kind;
    layer.linears.push_back(random_linear(outputs, inputs, true, draw(seed * 8 + 4, index)));
    if (kind == GnnKind::sage) layer.root = random_linear(outputs, inputs, false, second);
    if (kind == GnnKind::gin) layer = GnnLayer::gin({layer.linears[0], random_linear(outputs, outputs, true, second)});
  }
  return model;
}

}  // namespace heddle
