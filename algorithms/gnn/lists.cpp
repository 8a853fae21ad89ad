#include "heddle/algorithms/gnn/lists.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "heddle/algorithms/gnn/step_kind.hpp"
#include "heddle/core/chunks.hpp"

namespace heddle::detail::gnn {
namespace {

// Group 0 is the vertices' own lists, group 1 the pass for what remains of hubs, and the rest are blocks of sources.
constexpr int own_group = 0;
constexpr int hub_group = 1;
constexpr int first_block = 2;
constexpr int list_groups = 256;

struct Cursor {
  std::int64_t lists = 0;
  std::int64_t entries = 0;
};

/// Where one task's lists go, or while counting, how many there are.
struct Cursors {
  Cursor of[list_groups];
  std::int64_t partial_rows = 0;
};

Lists allocate_lists(std::int64_t vertices, const Cursor& all, std::int64_t rows) {
  if (rows > max_dimension) throw Declined("its partial results would need " + std::to_string(rows) + " rows");
  Lists lists;
  lists.offsets = allocate<std::int64_t>("heddle::gnn::offsets", all.lists + 1);
  lists.sources = allocate<std::int32_t>("heddle::gnn::sources", all.entries + list_overrun);
  lists.targets = allocate<std::int32_t>("heddle::gnn::targets", all.lists - vertices);
  lists.offsets[all.lists] = all.entries;
  std::fill_n(lists.sources.data() + all.entries, list_overrun, 0);
  lists.pass_starts = {0};
  lists.rows = rows;
  return lists;
}

class ListMaker {
 public:
  ListMaker(const HostThreads& threads, const HostInput& graph, const std::vector<std::int32_t>& order,
            const Splitting& splitting)
      : threads_(threads),
        graph_(graph),
        order_(order),
        splitting_(splitting),
        row_of_(graph.vertices()),
        group_of_(graph.vertices()) {
    std::vector<std::int64_t> cost_before(graph.vertices() + std::size_t{1});
    for (std::int32_t row = 0; row < graph.vertices(); ++row) {
      const std::int32_t vertex = vertex_of(row);
      const std::int64_t block =
          row < splitting.resident_rows ? -1 : (row - splitting.resident_rows) / splitting.block_rows;
      row_of_[vertex] = row;
      group_of_[vertex] = block < 0 || block >= list_groups - first_block ? own_group : first_block + block;
      cost_before[row + 1] = cost_before[row] + graph.in_degree(vertex) + 4;
    }
    bounds_ = balanced_bounds(graph.vertices(), threads.tasks_for(cost_before.back()),
                              [&](std::int64_t row) { return cost_before[row]; });
  }

  Lists make() {
    count();
    if (drop_idle_blocks()) count();
    const std::int64_t vertices = graph_.vertices();
    Cursor all;
    std::vector<std::int64_t> pass_starts{0};
    int blocks = 0;
    for (int group = 0; group < list_groups; ++group) {
      for (Cursors& task : cursors_) {
        const Cursor own = std::exchange(task.of[group], all);
        all = {all.lists + own.lists, all.entries + own.entries};
      }
      if (all.lists - vertices == pass_starts.back()) continue;
      pass_starts.push_back(all.lists - vertices);
      if (group >= first_block) ++blocks;
    }
    std::int64_t rows = vertices;
    for (Cursors& task : cursors_) rows += std::exchange(task.partial_rows, rows);
    lists_ = allocate_lists(vertices, all, rows);
    lists_.pass_starts = pass_starts;
    lists_.blocks = blocks;
    visit(true);
    return lists_;
  }

 private:
  /// One row's sources, sorted into groups.
  struct Buckets {
    std::int64_t sizes[list_groups] = {};
    std::int64_t ends[list_groups] = {};
    std::vector<int> runs;  ///< the groups that are split off, in the order of their passes
    std::vector<std::int32_t> sources;
  };

  std::int32_t vertex_of(std::int64_t row) const {
    return order_.empty() ? static_cast<std::int32_t>(row) : order_[row];
  }

  void count() {
    cursors_.assign(bounds_.size() - 1, {});
    visit(false);
  }

  // A pass pays only if it reads its block's rows more than once.
  bool drop_idle_blocks() {
    constexpr std::int64_t least_reads = 2;
    bool idle[list_groups] = {};
    bool any = false;
    for (int group = first_block; group < list_groups; ++group) {
      std::int64_t entries = 0;
      for (const Cursors& task : cursors_) entries += task.of[group].entries;
      const std::int64_t start = splitting_.resident_rows;
      const std::int64_t left =
          entries == 0 ? 0 : graph_.vertices() - start - (group - first_block) * splitting_.block_rows;
      idle[group] = entries < least_reads * std::min(splitting_.block_rows, left);
      any = any || idle[group];
    }
    for (std::uint8_t& group : group_of_) group = idle[group] ? own_group : group;
    return any;
  }

  void visit(bool filling) {
    threads_.run("heddle::gnn::plan::lists", static_cast<int>(cursors_.size()), [&](int task) {
      Buckets buckets;
      for (std::int64_t row = bounds_[task]; row < bounds_[task + 1]; ++row) {
        sort_sources(vertex_of(row), buckets, filling);
        write_row(buckets, cursors_[task], filling);
      }
    });
  }

  void sort_sources(std::int32_t vertex, Buckets& buckets, bool filling) const {
    const std::int32_t* const begin = graph_.in.neighbors.data() + graph_.in.offsets[vertex];
    const std::int32_t* const end = begin + graph_.in_degree(vertex);
    const std::uint8_t* const group_of = group_of_.data();
    std::vector<int>& runs = buckets.runs;
    runs.clear();
    for (const std::int32_t* source = begin; source != end; ++source) {
      if (*source != vertex && buckets.sizes[group_of[*source]]++ == 0) runs.push_back(group_of[*source]);
    }
    const auto stays = [&](int group) { return group == own_group || buckets.sizes[group] < splitting_.shortest_run; };
    // Those that stay come first, so that together they are one range.
    std::sort(runs.begin(), runs.end(),
              [&](int a, int b) { return std::pair(!stays(a), a) < std::pair(!stays(b), b); });
    std::int64_t size = 0;
    for (const int group : runs) {
      buckets.ends[group] = size;
      size += buckets.sizes[group];
    }
    if (filling) {
      buckets.sources.resize(size);
      for (const std::int32_t* source = begin; source != end; ++source) {
        if (*source != vertex) buckets.sources[buckets.ends[group_of[*source]]++] = row_of_[*source];
      }
    }
    const auto first_run = std::find_if_not(runs.begin(), runs.end(), stays);
    std::int64_t staying = 0;
    for (auto group = runs.begin(); group != first_run; ++group) staying += std::exchange(buckets.sizes[*group], 0);
    runs.erase(runs.begin(), first_run);
    if (staying > splitting_.longest_run) runs.insert(runs.begin(), hub_group);
    buckets.sizes[staying > splitting_.longest_run ? hub_group : own_group] = staying;
  }

  // Leaves the buckets' sizes at zero.
  void write_row(Buckets& buckets, Cursors& cursors, bool filling) {
    const std::int64_t own = std::exchange(buckets.sizes[own_group], 0);
    const std::int64_t first_partial = cursors.partial_rows;
    std::int64_t partials = 0;
    std::int64_t taken = own;
    for (const int group : buckets.runs) {
      const std::int64_t size = std::exchange(buckets.sizes[group], 0);
      // No more runs than each has entries, or the list of their results would be the next hub.
      const std::int64_t pieces =
          (size - 1) / std::max(splitting_.longest_run, static_cast<std::int64_t>(std::sqrt(size))) + 1;
      for (std::int64_t piece = 0; piece < pieces; ++piece) {
        const std::int64_t length = size * (piece + 1) / pieces - size * piece / pieces;
        Cursor& cursor = cursors.of[group];
        if (filling)
          lists_.targets[cursor.lists - graph_.vertices()] = static_cast<std::int32_t>(first_partial + piece);
        write_list(cursor, filling ? buckets.sources.data() + taken : nullptr, length, first_partial + piece,
                   piece < partials ? 1 : 0, filling);
        taken += length;
      }
      partials = std::max(partials, pieces);
    }
    write_list(cursors.of[own_group], buckets.sources.data(), own, first_partial, partials, filling);
    cursors.partial_rows += partials;
  }

  void write_list(Cursor& cursor, const std::int32_t* sources, std::int64_t size, std::int64_t first_partial,
                  std::int64_t partials, bool filling) {
    if (filling) {
      lists_.offsets[cursor.lists] = cursor.entries;
      std::int32_t* const end = std::copy_n(sources, size, lists_.sources.data() + cursor.entries);
      for (std::int64_t at = 0; at < partials; ++at) end[at] = static_cast<std::int32_t>(first_partial + at);
    }
    cursor = {cursor.lists + 1, cursor.entries + size + partials};
  }

  const HostThreads& threads_;
  const HostInput& graph_;
  const std::vector<std::int32_t>& order_;
  Splitting splitting_;
  std::vector<std::int32_t> row_of_;
  std::vector<std::uint8_t> group_of_;
  std::vector<std::int64_t> bounds_;
  std::vector<Cursors> cursors_;
  Lists lists_;
};

}  // namespace

Lists make_lists(const HostThreads& threads, const HostInput& graph, const std::vector<std::int32_t>& order,
                 const Splitting& splitting) {
  return ListMaker(threads, graph, order, splitting).make();
}

EdgeList list_edges(const HostInput& graph) {
  std::vector<std::int32_t> sources;
  std::vector<std::int32_t> targets;
  for (std::int32_t source = 0; source < graph.vertices(); ++source) {
    for (std::int64_t arc = graph.out_offsets[source]; arc < graph.out_offsets[source + 1]; ++arc) {
      if (graph.out_neighbors[arc] == source) continue;
      sources.push_back(source);
      targets.push_back(graph.out_neighbors[arc]);
    }
  }
  return {to_array("heddle::gnn::edge_sources", sources), to_array("heddle::gnn::edge_targets", targets)};
}

Lists lists_after_scatter(const HostInput& graph, const Survey& survey) {
  const std::int32_t vertices = graph.vertices();
  std::int64_t reached = 0;
  for (std::int32_t vertex = 0; vertex < vertices; ++vertex) reached += graph.in_degree(vertex) > survey.loops[vertex];
  Lists lists = allocate_lists(vertices, {vertices, reached}, 2 * std::int64_t{vertices});
  for (std::int32_t vertex = 0, entry = 0; vertex < vertices; ++vertex) {
    lists.offsets[vertex] = entry;
    if (graph.in_degree(vertex) > survey.loops[vertex]) lists.sources[entry++] = vertices + vertex;
  }
  return lists;
}

}  // namespace heddle::detail::gnn
