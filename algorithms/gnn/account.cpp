#include "heddle/algorithms/gnn/account.hpp"

#include <algorithm>

namespace heddle::detail::gnn {

std::string label_of(const Schedule& schedule, std::size_t begin, std::size_t end) {
  const StepKind first = schedule.operations[begin].kind;
  const StepKind last = schedule.operations[end - 1].kind;
  bool merges = false;
  for (std::size_t index = begin; index < end; ++index)
    merges |= schedule.operations[index].kind == StepKind::sparse_max;
  if (merges || (aggregates(first) && end - begin > 1)) return "heddle::gnn::fused";
  if (aggregates(first)) return "heddle::gnn::aggregate";
  if (first == StepKind::library) return "heddle::gnn::combine::library";
  if (first == StepKind::sparse_product) return "heddle::gnn::combine::sparse";
  if (last == StepKind::product) return "heddle::gnn::combine";
  return begin == 0 ? "heddle::gnn::load" : "heddle::gnn::combine::finish";
}

std::string explain(const Schedule& schedule, const Layout& layout, const DenseLibrary* library) {
  std::string text = schedule.explanation + layout.explanation;
  if (schedule.stage_starts.size() <= schedule.operations.size()) text += "; steps are fused";
  if (library != nullptr) {
    text += (schedule.has(StepKind::product) ? "; large products are in " : "; products are in ") + library->name();
  } else if (schedule.has(StepKind::product)) {
    text += "; products are in the tiled kernel";
  }
  return text;
}

GnnWork work_of(const Schedule& schedule, const Layout& layout, const HostInput& graph, const Choices& choices,
                std::size_t scalar_bytes) {
  const double vertices = graph.vertices();
  const auto arcs = static_cast<double>(graph.arcs());
  const auto runs =
      static_cast<double>(std::max(layout.lists.pass_starts.back(), layout.lists.rows - graph.vertices()));
  GnnWork work;
  double values = 0;
  const auto move = [&](int index) {
    if (index >= 0 && schedule.values[index].place != Place::tile) values += vertices * schedule.values[index].width;
  };
  for (const Operation& operation : schedule.operations) {
    const StepKind kind = operation.kind;
    const double inputs = schedule.values[operation.input].width;
    const double width = schedule.values[operation.output].width;
    if (kind != StepKind::expand && kind != StepKind::sparse_product && kind != StepKind::sparse_max)
      move(operation.input);
    move(operation.addend);
    move(operation.output);
    if (operation.map != nullptr) values += inputs * width;
    if (kind == StepKind::product || kind == StepKind::library)
      work.combination_operations += 2 * vertices * inputs * width;
    if (kind == StepKind::sparse_product) work.operations_per_entry += 2 * width;
    // At most, since an entry counts once however many neighbours hold its column.
    if (kind == StepKind::sparse_max && vertices != 0) work.operations_per_entry += (2 * width + 1) * arcs / vertices;
    if (aggregates(kind) || kind == StepKind::sparse_max)
      work.bytes += arcs * sizeof(std::int32_t) + (vertices + runs) * sizeof(std::int64_t);
    if (!aggregates(kind)) continue;
    work.aggregation_operations += (arcs + (operation.own_weight != 0 ? vertices : 0)) * width;
    values += 2 * (choices.scatter ? arcs + vertices : runs) * width;  // messages or partial rows, written and read
  }
  work.bytes += values * static_cast<double>(scalar_bytes);
  return work;
}

}  // namespace heddle::detail::gnn
