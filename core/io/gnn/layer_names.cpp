// A tensor's name is its layer's module and then its role there, as in "convs.0" and "lin_l.weight". Modules whose
// names differ only in their last number form a series, which runs in the order of those numbers. Where there are
// several series, as with conv_in and convs.N, their widths must allow exactly one order. A list may also run within
// a series of attributes, as convs.N does between conv1 and conv2.
#include "heddle/core/io/gnn/layer_names.hpp"

#include <algorithm>
#include <optional>
#include <set>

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

// Such as "convs.#" and 2.
std::pair<std::string, int> numbered(const std::string& module) {
  const std::size_t end = module.find_last_of(decimal_digits) + 1;
  const std::size_t begin = end == 0 ? 0 : module.find_last_not_of(decimal_digits, end - 1) + 1;
  const std::optional<int> number = index_in(module.substr(begin, end - begin));
  return {number ? module.substr(0, begin) + '#' + module.substr(end) : module, number.value_or(0)};
}

bool is_list(std::string pattern) { return take_last_part(pattern) == "#"; }

struct Role {
  std::string module;
  GnnKind kind;
  enum Part { weight, bias, root, epsilon } part;
  int index = 0;          // of a linear map within GIN's network
  std::string pattern{};  // of the maps' names there: "#" in a torch.nn.Sequential, whose ReLUs have indices too
};

// The network that a GINConv was given may be the user's own module, with maps such as fc1 or linears.0. Only the eps
// that GINConv always saves tells it from EdgeConv's.
std::optional<Role> role_in_gin(const std::string& name, const TensorTable& table) {
  std::string map = name;
  const std::string leaf = take_last_part(map);
  const auto weight = table.find(map + ".weight");
  if ((leaf != "weight" && leaf != "bias") || weight == table.end() || weight->second.shape.size() != 2) return {};
  for (std::string module = map; !module.empty();) {
    const std::string within = map.substr(std::min(module.size() + 1, map.size()));
    if (take_last_part(module) != "nn" || table.count(module.empty() ? "eps" : module + ".eps") == 0) continue;
    const auto [pattern, number] = numbered(within);
    if (!within.empty() && pattern == within) return {};
    return Role{module, GnnKind::gin, leaf == "weight" ? Role::weight : Role::bias, number, pattern};
  }
  return {};
}

std::optional<Role> role_of(const std::string& name, const TensorTable& table) {
  if (std::optional<Role> role = role_in_gin(name, table)) return role;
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
  return part == Role::bias ? std::optional(Role{module, GnnKind::gcn, part}) : std::nullopt;
}

using Series = std::vector<LayerNames>;

// Layers of one series, with no other between them.
struct Stretch {
  std::string pattern;
  Series layers{};
};

class LayerFinder {
 public:
  LayerFinder(const std::string& file, const TensorTable& table) : file_(file), table_(table) {}

  Series find() {
    // A network that is also an attribute of the model is saved once, with a second name for each tensor.
    std::set<std::pair<std::uint64_t, std::uint64_t>> in_gin;
    for (const auto& [name, entry] : table_) {
      if (role_in_gin(name, table_)) in_gin.emplace(entry.begin, entry.end);
    }
    for (const auto& [name, entry] : table_) {
      if (in_gin.count({entry.begin, entry.end}) == 0 || role_in_gin(name, table_)) place(name);
    }
    if (!strays_.empty()) refuse_strays();
    if (layers_.empty()) throw InputError(file_, "it holds no tensors");
    std::map<std::string, std::map<int, LayerNames>> by_pattern;
    for (auto& [module, layer] : layers_) {
      complete(layer);
      const auto [pattern, number] = numbered(module);
      const auto [other, added] = by_pattern[pattern].emplace(number, layer);
      if (!added) refuse_order(other->second, layer);
    }
    const bool has_list =
        std::any_of(by_pattern.begin(), by_pattern.end(), [](const auto& each) { return is_list(each.first); });
    std::vector<Stretch> all;
    for (const auto& [pattern, members] : by_pattern) {
      for (const auto& [number, layer] : members) {
        if (all.empty() || all.back().pattern != pattern || (has_list && !is_list(pattern))) all.push_back({pattern});
        Series& series = all.back().layers;
        if (!series.empty()) check_follows(series.back().linears.back().weight, layer.linears[0].weight);
        series.push_back(layer);
      }
      if (holder_of(pattern) != holder_of(all[0].pattern)) refuse_order(all[0].layers[0], members.begin()->second);
    }
    return joined(all);
  }

 private:
  // The module that a series is an attribute of. One with a number in it is itself part of a series, as the relations
  // of a heterogeneous layer are, so it is no other series's holder.
  static std::string holder_of(const std::string& pattern) {
    std::string holder = pattern;
    if (take_last_part(holder) == "#") take_last_part(holder);
    return holder.find('#') == std::string::npos ? holder : pattern;
  }

  void place(const std::string& name) {
    const std::optional<Role> role = role_of(name, table_);
    if (!role) return strays_.push_back(name);
    LayerNames& layer = layers_.emplace(role->module, LayerNames{role->module, role->kind}).first->second;
    if (role->kind != layer.kind) {
      // GCN's two names are the least telling: SAGE's projection is a lin.weight too.
      return strays_.push_back(layer.kind == GnnKind::gcn ? any_tensor_of(layer) : name);
    }
    const bool of_linear = role->part == Role::weight || role->part == Role::bias;
    if (of_linear && patterns_.emplace(role->module, role->pattern).first->second != role->pattern)
      return strays_.push_back(name);
    std::string& slot = role->part == Role::weight ? linears_[role->module][role->index].weight
                        : of_linear                ? linears_[role->module][role->index].bias
                        : role->part == Role::root ? layer.root
                                                   : layer.epsilon;
    if (!slot.empty()) return strays_.push_back(name);
    slot = name;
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
      if (!layer.linears.empty() && patterns_[layer.module] == "#" && index == last_index + 1)
        throw InputError(file_, "there is no ReLU before " + quoted_tensor(linear.weight) + ", and GIN needs one");
      layer.linears.push_back(linear);
      last_index = index;
    }
    const std::string& weight = layer.linears[0].weight;
    if (!layer.root.empty() && shape(layer.root) != shape(weight)) refuse_shapes(layer.root, weight);
    if (layer.kind != GnnKind::gin) return;
    const std::vector<std::uint64_t>& sizes = shape(layer.epsilon);
    if (!sizes.empty() && sizes != std::vector<std::uint64_t>{1}) refuse_stray(layer.epsilon);
  }

  Series joined(const std::vector<Stretch>& all) const {
    constexpr std::size_t most_stretches = 7;  // whose orders can all be tried
    const auto refuse = [&] { refuse_order(all.front().layers[0], all.back().layers[0]); };
    if (all.size() > most_stretches) refuse();
    std::vector<const Stretch*> order;
    order.reserve(all.size());
    for (const Stretch& stretch : all) order.push_back(&stretch);
    const auto is_possible = [&] {
      for (auto after = order.begin() + 1; after != order.end(); ++after) {
        const auto is_later = [&](const Stretch* one) { return one->pattern == (*after)->pattern && one > *after; };
        const std::uint64_t given = shape(after[-1]->layers.back().linears.back().weight)[0];
        if (given != shape((*after)->layers[0].linears[0].weight)[1] || std::any_of(order.begin(), after, is_later))
          return false;
      }
      return true;
    };
    Series layers;
    do {
      if (!is_possible()) continue;
      if (!layers.empty()) refuse();
      for (const Stretch* stretch : order) layers.insert(layers.end(), stretch->layers.begin(), stretch->layers.end());
    } while (std::next_permutation(order.begin(), order.end()));
    if (layers.empty()) refuse();
    return layers;
  }

  const std::string& file_;
  const TensorTable& table_;
  std::map<std::string, LayerNames> layers_;                   // by module, as the next two are
  std::map<std::string, std::map<int, LinearNames>> linears_;  // and then by index
  std::map<std::string, std::string> patterns_;
  std::vector<std::string> strays_;
};

}  // namespace

std::vector<LayerNames> find_layers(const std::string& file, const TensorTable& table) {
  return LayerFinder(file, table).find();
}

}  // namespace heddle::detail
