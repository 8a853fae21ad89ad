// A tensor's name is its layer's module and then its role there, as in "convs.0" and "lin_l.weight". Modules whose
// names differ only in their last number form a series, which runs in the order of those numbers. Where there are
// several series, as with conv_in and convs.N, their widths must allow exactly one order.
#include "heddle/core/io/gnn/layer_names.hpp"

#include <algorithm>
#include <optional>

#include "heddle/core/error.hpp"
#include "heddle/core/limits.hpp"

namespace heddle::detail {
namespace {

constexpr const char* decimal_digits = "0123456789";

// The last part of a dotted name, which loses it.
std::string take_last_part(std::string& name) {
  const std::size_t dot = name.rfind('.');
  std::string part = name.substr(dot + 1);
  name.erase(dot == std::string::npos ? 0 : dot);
  return part;
}

std::optional<int> index_in(const std::string& part) {
  if (part.empty() || part.size() > 9 || part.find_first_not_of(decimal_digits) != std::string::npos) return {};
  return std::stoi(part);
}

struct Role {
  std::string module;
  GnnKind kind;
  enum Part { weight, bias, root, epsilon } part;
  int index = 0;            // of a linear map within GIN's network
  bool sequential = false;  // whether that is a torch.nn.Sequential, whose ReLUs have indices too
};

std::optional<Role> role_of(const std::string& name) {
  std::string module = name;
  const std::string leaf = take_last_part(module);
  if (leaf == "eps") return Role{module, GnnKind::gin, Role::epsilon};
  if (leaf != "weight" && leaf != "bias") return std::nullopt;
  const Role::Part part = leaf == "weight" ? Role::weight : Role::bias;
  std::string above = module;
  const std::string owner = take_last_part(above);
  if (owner == "lin" && part == Role::weight) return Role{above, GnnKind::gcn, part};
  if (owner == "lin_l") return Role{above, GnnKind::sage, part};
  if (owner == "lin_r" && part == Role::weight) return Role{above, GnnKind::sage, Role::root};
  if (owner == "nn") return Role{above, GnnKind::gin, part};
  if (const std::optional<int> index = index_in(owner)) {
    const std::string list = take_last_part(above);
    if (list == "nn") return Role{above, GnnKind::gin, part, *index, true};
    if (list == "lins" && take_last_part(above) == "nn") return Role{above, GnnKind::gin, part, *index};
  }
  return part == Role::bias ? std::optional(Role{module, GnnKind::gcn, part}) : std::nullopt;
}

using Series = std::vector<LayerNames>;

class LayerFinder {
 public:
  LayerFinder(const std::string& file, const TensorTable& table) : file_(file), table_(table) {}

  Series find() {
    for (const auto& tensor : table_) place(tensor.first);
    if (!strays_.empty()) refuse_strays();
    if (layers_.empty()) throw InputError(file_, "it holds no tensors");
    std::map<std::string, std::map<int, LayerNames>> by_pattern;
    for (auto& [module, layer] : layers_) {
      complete(layer);
      const auto [pattern, number] = numbered(module);
      const auto [other, added] = by_pattern[pattern].emplace(number, layer);
      if (!added) refuse_order(other->second, layer);
    }
    std::vector<Series> all;
    for (const auto& [pattern, members] : by_pattern) {
      Series& series = all.emplace_back();
      for (const auto& member : members) series.push_back(member.second);
      for (std::size_t next = 1; next < series.size(); ++next)
        check_follows(series[next - 1].linears.back().weight, series[next].linears[0].weight);
      if (holder_of(pattern) != holder_of(by_pattern.begin()->first)) refuse_order(all[0][0], series[0]);
    }
    return joined(all);
  }

 private:
  // Such as "convs.#" and 2.
  static std::pair<std::string, int> numbered(const std::string& module) {
    const std::size_t end = module.find_last_of(decimal_digits) + 1;
    const std::size_t begin = end == 0 ? 0 : module.find_last_not_of(decimal_digits, end - 1) + 1;
    const std::optional<int> number = index_in(module.substr(begin, end - begin));
    return {number ? module.substr(0, begin) + '#' + module.substr(end) : module, number.value_or(0)};
  }

  // The module that a series is an attribute of. One with a number in it is itself part of a series, as the relations
  // of a heterogeneous layer are, so it is no other series's holder.
  static std::string holder_of(const std::string& pattern) {
    std::string holder = pattern;
    if (take_last_part(holder) == "#") take_last_part(holder);
    return holder.find('#') == std::string::npos ? holder : pattern;
  }

  void place(const std::string& name) {
    const std::optional<Role> role = role_of(name);
    if (!role) return strays_.push_back(name);
    LayerNames& layer = layers_.emplace(role->module, LayerNames{role->module, role->kind}).first->second;
    if (role->kind != layer.kind) {
      // GCN's two names are the least telling: SAGE's projection is a lin.weight too.
      return strays_.push_back(layer.kind == GnnKind::gcn ? any_tensor_of(layer) : name);
    }
    const bool of_linear = role->part == Role::weight || role->part == Role::bias;
    std::string& slot = role->part == Role::weight ? linears_[role->module][role->index].weight
                        : of_linear                ? linears_[role->module][role->index].bias
                        : role->part == Role::root ? layer.root
                                                   : layer.epsilon;
    if (!slot.empty()) return strays_.push_back(name);
    slot = name;
    if (of_linear) sequential_[role->module] = role->sequential;
  }

  std::string any_tensor_of(const LayerNames& layer) {
    for (const auto& [index, linear] : linears_[layer.module])
      return linear.weight.empty() ? linear.bias : linear.weight;
    return layer.root.empty() ? layer.epsilon : layer.root;
  }

  [[noreturn]] void refuse_strays() {
    constexpr std::size_t most_named = 6;
    strays_.erase(std::unique(strays_.begin(), strays_.end()), strays_.end());
    std::string names;
    for (std::size_t index = 0; index < std::min(strays_.size(), most_named); ++index)
      names += (index == 0 ? "" : ", ") + quoted_tensor(strays_[index]);
    if (strays_.size() > most_named) names += " and " + std::to_string(strays_.size() - most_named) + " more";
    throw InputError(file_, (strays_.size() == 1 ? "tensor " + names + " is" : "tensors " + names + " are") +
                                " not understood: a model may hold only GCNConv, SAGEConv and GINConv layers, without "
                                "normalization, attention, projection or a linear head");
  }

  [[noreturn]] void refuse_stray(const std::string& name) {
    strays_ = {name};
    refuse_strays();
  }

  [[noreturn]] void refuse_order(const LayerNames& one, const LayerNames& other) const {
    throw InputError(file_, "the names and shapes of " + quoted_tensor(one.linears[0].weight) + " and " +
                                quoted_tensor(other.linears[0].weight) +
                                " do not give the layers one order; name them conv1, conv2 and so on");
  }

  [[noreturn]] void refuse_shapes(const std::string& one, const std::string& other) const {
    throw InputError(file_, "tensor " + quoted_tensor(one) + " has shape " + shape_text(table_.at(one)) +
                                ", which does not go with the " + shape_text(table_.at(other)) + " of " +
                                quoted_tensor(other));
  }

  const std::vector<std::uint64_t>& shape(const std::string& name) const { return table_.at(name).shape; }

  void check_follows(const std::string& before, const std::string& after) const {
    if (shape(after)[1] == shape(before)[0]) return;
    throw InputError(file_, "tensor " + quoted_tensor(after) + " takes " + std::to_string(shape(after)[1]) +
                                " inputs, but " + quoted_tensor(before) + " before it gives " +
                                std::to_string(shape(before)[0]));
  }

  void check_linear(const LinearNames& linear) {
    if (linear.weight.empty()) refuse_stray(linear.bias);
    const std::vector<std::uint64_t>& sizes = shape(linear.weight);
    if (sizes.size() != 2) refuse_stray(linear.weight);
    if (std::min(sizes[0], sizes[1]) < 1 || std::max(sizes[0], sizes[1]) > std::uint64_t{max_dimension}) {
      throw InputError(file_, "tensor " + quoted_tensor(linear.weight) + " has shape " +
                                  shape_text(table_.at(linear.weight)) + ", which no layer can have");
    }
    if (!linear.bias.empty() && shape(linear.bias) != std::vector{sizes[0]}) refuse_shapes(linear.bias, linear.weight);
  }

  void complete(LayerNames& layer) {
    // Layers do not nest. What looks like a layer round others is a model with a head, or with its own parameter.
    const auto inner = layers_.lower_bound(layer.module + (layer.module.empty() ? '\0' : '.'));
    const bool nests =
        inner != layers_.end() && (layer.module.empty() || inner->first.rfind(layer.module + '.', 0) == 0);
    if (nests || linears_[layer.module].empty()) refuse_stray(any_tensor_of(layer));
    int last_index = 0;
    for (const auto& [index, linear] : linears_[layer.module]) {
      check_linear(linear);
      if (!layer.linears.empty()) check_follows(layer.linears.back().weight, linear.weight);
      if (!layer.linears.empty() && sequential_[layer.module] && index == last_index + 1)
        throw InputError(file_, "there is no ReLU before " + quoted_tensor(linear.weight) + ", and GIN needs one");
      layer.linears.push_back(linear);
      last_index = index;
    }
    const std::string& weight = layer.linears[0].weight;
    if (!layer.root.empty() && shape(layer.root) != shape(weight)) refuse_shapes(layer.root, weight);
    if (layer.kind != GnnKind::gin) return;
    if (layer.epsilon.empty()) refuse_stray(weight);  // GINConv always saves one, and EdgeConv's nn looks the same
    const std::vector<std::uint64_t>& sizes = shape(layer.epsilon);
    if (!sizes.empty() && sizes != std::vector<std::uint64_t>{1}) refuse_stray(layer.epsilon);
  }

  Series joined(const std::vector<Series>& all) const {
    constexpr std::size_t most_series = 7;  // whose orders can all be tried
    if (all.size() > most_series) refuse_order(all[0][0], all[1][0]);
    std::vector<const Series*> order;
    order.reserve(all.size());
    for (const Series& series : all) order.push_back(&series);
    const auto breaks = [&](const Series* before, const Series* after) {
      return shape(before->back().linears.back().weight)[0] != shape(after->front().linears[0].weight)[1];
    };
    Series layers;
    do {
      if (std::adjacent_find(order.begin(), order.end(), breaks) != order.end()) continue;
      if (!layers.empty()) refuse_order(all[0][0], all[1][0]);
      for (const Series* series : order) layers.insert(layers.end(), series->begin(), series->end());
    } while (std::next_permutation(order.begin(), order.end()));
    if (layers.empty()) refuse_order(all[0][0], all[1][0]);
    return layers;
  }

  const std::string& file_;
  const TensorTable& table_;
  std::map<std::string, LayerNames> layers_;                   // by module, as the next two are
  std::map<std::string, std::map<int, LinearNames>> linears_;  // and then by index
  std::map<std::string, bool> sequential_;
  std::vector<std::string> strays_;
};

}  // namespace

std::vector<LayerNames> find_layers(const std::string& file, const TensorTable& table) {
  return LayerFinder(file, table).find();
}

}  // namespace heddle::detail
