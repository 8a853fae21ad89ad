#include "heddle/algorithms/gnn/layout.hpp"

#include <algorithm>
#include <cmath>

#include "heddle/backends/pack.hpp"

namespace heddle::detail::gnn {
namespace {

// On a CPU a run is short beside a thread's chunk, and long beside the cost of its partial row. On a GPU a single list
// can outlast all the others, so it is held to a fraction of a warp's fair share.
std::int64_t longest_run(const Choices& choices, std::int64_t arcs) {
  return choices.gpu ? std::clamp<std::int64_t>(arcs / choices.workers / 4, 64, 1024) : 4096;
}

// A partial row is written and read back through memory, which the reads that a block keeps in cache must repay. A
// CPU's last level is six times as fast as its memory, and a GPU's two or three times.
std::int64_t shortest_run(const Choices& choices) { return choices.gpu ? 8 : 3; }

Splitting packed_splitting(const Choices& choices, std::int64_t arcs) {
  const auto lines = static_cast<std::int64_t>(choices.packed_bytes) / cache_line_bytes;
  return {longest_run(choices, arcs), 0, std::clamp<std::int64_t>(lines, 1, PackedRuns::most_block_rows),
          shortest_run(choices)};
}

void add_degrees(Layout& layout, const HostInput& graph, const Survey& survey) {
  for (std::int32_t row = 0; row < graph.vertices(); ++row) {
    const std::int32_t vertex = layout.order.empty() ? row : layout.order[row];
    const auto degree = static_cast<double>(graph.in_degree(vertex));
    if (survey.all_loops != 0) layout.loops.push_back(survey.loops[vertex]);
    layout.inverse_degrees.push_back(1 / std::max(degree, 1.0));
    layout.inverse_root_degrees.push_back(1 / std::sqrt(degree - survey.loops[vertex] + 1));
  }
}

}  // namespace

Layout make_layout(const HostThreads& threads, const HostInput& graph, const Schedule& schedule, const Choices& choices,
                   std::size_t scalar_bytes) {
  // What a warp accumulates at a time. Narrower slices would make for longer blocks, but read the lists more often.
  const std::int64_t slice_bytes = choices.gpu ? 512 : 256;
  const std::int64_t widest = schedule.widest_aggregated();
  const std::int64_t row_bytes = std::max<std::int64_t>(widest * static_cast<std::int64_t>(scalar_bytes), 32);
  const auto block_bytes = static_cast<std::int64_t>(choices.block_bytes);
  const std::int64_t cached_rows = std::max<std::int64_t>(block_bytes / row_bytes, 1);
  const std::int64_t core_rows = static_cast<std::int64_t>(choices.packed_bytes) / row_bytes;
  const Survey survey = survey_graph(threads, graph, {cached_rows / 2, core_rows});

  // A mesh or a road network is better left as it is numbered, since a sweep finds its neighbours in cache already.
  const bool cached = graph.vertices() <= cached_rows || 4 * survey.near_arcs[0] >= 3 * graph.arcs();
  const bool blocked = choices.tuned && widest != 0 && !cached;
  const bool packable = choices.packed_bytes != 0 && widest != 0 && graph.vertices() > 8 * core_rows &&
                        2 * survey.near_arcs[1] < graph.arcs();
  // On a GPU, the order also gives the rows that share a warp lists of one length, and starts the longest first.
  const bool skewed = survey.most_arcs_in > 8 * (graph.arcs() / (graph.vertices() + std::int64_t{1}) + 1);

  Layout layout;
  const bool ordered = choices.always_order || blocked || (choices.tuned && choices.gpu && skewed && widest != 0);
  if (ordered || packable) layout.order = order_by_degree(graph);
  std::optional<Lists> packed;
  if (packable) packed = make_packed_lists(threads, graph, layout.order, packed_splitting(choices, graph.arcs()));
  if (!ordered && !packed) layout.order.clear();
  add_degrees(layout, graph, survey);

  Splitting splitting;
  if (choices.tuned) splitting.longest_run = longest_run(choices, graph.arcs());
  if (blocked) {
    splitting.resident_rows = cached_rows / 2;  // they share the cache with partial rows and stray reads
    splitting.block_rows = std::max<std::int64_t>(block_bytes / std::min(row_bytes, slice_bytes), 1);
    splitting.shortest_run = shortest_run(choices);
  }
  layout.lists = packed            ? *packed
                 : choices.scatter ? lists_after_scatter(graph, survey)
                                   : make_lists(threads, graph, layout.order, splitting);
  layout.slice_width = layout.lists.blocks != 0 ? slice_bytes / static_cast<std::int64_t>(scalar_bytes) : widest;

  if (schedule.has(StepKind::sparse_max))
    layout.whole_lists =
        layout.lists.rows == graph.vertices() ? layout.lists : make_lists(threads, graph, layout.order, {});

  const std::int64_t runs = layout.lists.pass_starts.back();
  if (choices.scatter) layout.explanation += "; messages are scattered with atomics";
  if (!layout.order.empty()) layout.explanation += "; vertices are in order of degree";
  if (packed) {
    layout.explanation +=
        "; sources are packed in " + std::to_string(packed->packed.blocks.size()) + " blocks for a core's cache";
  }
  if (layout.lists.blocks != 0) {
    layout.explanation += "; sources are in " + std::to_string(layout.lists.blocks + 1) + " blocks for the cache";
  } else if (runs != 0 && widest != 0) {
    layout.explanation += "; hubs are split into " + std::to_string(runs) + " runs";
  }
  return layout;
}

}  // namespace heddle::detail::gnn
