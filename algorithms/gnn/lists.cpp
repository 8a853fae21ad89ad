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

// Of packed runs: enough to balance many threads, and few enough for each to hold many runs of one length.
constexpr int windows = 256;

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
            const Splitting& splitting, bool packed)
      : threads_(threads),
        graph_(graph),
        order_(order),
        splitting_(splitting),
        packed_(packed),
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
    const int tasks = packed ? windows : threads.tasks_for(cost_before.back());
    bounds_ = balanced_bounds(graph.vertices(), tasks, [&](std::int64_t row) { return cost_before[row]; });
  }

  /// Counts, and leaves out the blocks that do not pay. Returns the reads that the rest save, if it is at least
  /// `least_saving`, and else some smaller number.
  double choose_blocks(double least_saving) {
    count();
    bool idle[list_groups] = {};
    bool any = false;
    double saving = 0;
    for (int group = first_block; group < list_groups; ++group) {
      const Cursor all = total_of(group);
      const double own = all.entries == 0 ? 0 : saving_of(all, block_of(group).rows);
      idle[group] = own < 0;
      any = any || idle[group];
      saving += std::max(own, 0.0);
    }
    if (saving < least_saving) return saving;
    for (std::uint8_t& group : group_of_) group = idle[group] ? own_group : group;
    if (any) count();
    constexpr double cost_of_partial_row = 3;
    for (const Cursors& task : cursors_) saving -= cost_of_partial_row * static_cast<double>(task.partial_rows);
    return saving;
  }

  Lists make() {
    const std::int64_t vertices = graph_.vertices();
    Cursor all;
    std::vector<std::int64_t> pass_starts{0};
    int blocks = 0;
    for (int group = 0; group < (packed_ ? first_block : list_groups); ++group) {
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
    if (packed_) allocate_packed_runs();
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

  Cursor total_of(int group) const {
    Cursor all;
    for (const Cursors& task : cursors_) all = {all.lists + task.of[group].lists, all.entries + task.of[group].entries};
    return all;
  }

  PackedRuns::Block block_of(int group) const {
    const std::int64_t first = splitting_.resident_rows + (group - first_block) * splitting_.block_rows;
    return {first, std::min(splitting_.block_rows, graph_.vertices() - first)};
  }

  // In reads of a row from outside the cache. Fetching a block costs two for each of its rows. On a Xeon a read from a
  // packed one costs a quarter, and a run one.
  double saving_of(const Cursor& runs, std::int64_t rows) const {
    const auto entries = static_cast<double>(runs.entries);
    return (packed_ ? 0.75 * entries - static_cast<double>(runs.lists) : entries) - 2 * static_cast<double>(rows);
  }

  void allocate_packed_runs() {
    std::vector<PackedRuns::Block> blocks;
    std::vector<PackedRuns::Start> starts{{0, 0}};
    for (int group = first_block; group < list_groups; ++group) {
      if (total_of(group).lists == 0) continue;
      blocks.push_back(block_of(group));
      for (Cursors& task : cursors_) {
        const PackedRuns::Start start = starts.back();
        const Cursor own = std::exchange(task.of[group], {start.run, start.source});
        starts.push_back({start.run + own.lists, start.source + own.entries});
      }
    }
    std::vector<std::int64_t> first_targets(windows + 1, lists_.rows);
    for (int window = 0; window < windows; ++window) first_targets[window] = cursors_[window].partial_rows;
    lists_.packed = {windows,
                     to_array("heddle::gnn::blocks", blocks),
                     to_array("heddle::gnn::windows", first_targets),
                     to_array("heddle::gnn::windows", starts),
                     allocate<PackedRuns::Run>("heddle::gnn::runs", starts.back().run + PackedRuns::overrun),
                     allocate<std::uint16_t>("heddle::gnn::sources", starts.back().source)};
    std::fill_n(lists_.packed.runs.data() + starts.back().run, PackedRuns::overrun, PackedRuns::Run{});
  }

  void visit(bool filling) {
    threads_.run("heddle::gnn::plan::lists", static_cast<int>(cursors_.size()), [&](int task) {
      Buckets buckets;
      for (std::int64_t row = bounds_[task]; row < bounds_[task + 1]; ++row) {
        sort_sources(vertex_of(row), buckets, filling);
        write_row(buckets, cursors_[task], filling);
      }
      if (filling && packed_) sort_by_length(lists_.packed, task);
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
    // A hub that would outweigh its window is left to be split.
    const bool hub = packed_ && end - begin > std::max(splitting_.longest_run, 2 * graph_.arcs() / windows);
    const auto stays = [&](int group) {
      return hub || group == own_group || buckets.sizes[group] < splitting_.shortest_run;
    };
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
    bool has_packed = false;
    for (const int group : buckets.runs) {
      const std::int64_t size = std::exchange(buckets.sizes[group], 0);
      if (packed_ && group >= first_block) {
        // These come last, and share the partial row after the others.
        if (filling)
          write_packed(cursors.of[group], buckets.sources.data() + taken, size, first_partial + partials, group);
        cursors.of[group] = {cursors.of[group].lists + 1, cursors.of[group].entries + size};
        taken += size;
        has_packed = true;
        continue;
      }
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
    if (has_packed) ++partials;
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

  void write_packed(const Cursor& cursor, const std::int32_t* sources, std::int64_t size, std::int64_t target,
                    int group) const {
    const std::int64_t first = block_of(group).first_row;
    lists_.packed.runs[cursor.lists] = {static_cast<std::int32_t>(target), static_cast<std::int32_t>(size)};
    std::transform(sources, sources + size, lists_.packed.sources.data() + cursor.entries,
                   [=](std::int32_t source) { return static_cast<std::uint16_t>(source - first); });
  }

  const HostThreads& threads_;
  const HostInput& graph_;
  const std::vector<std::int32_t>& order_;
  Splitting splitting_;
  bool packed_;
  std::vector<std::int32_t> row_of_;
  std::vector<std::uint8_t> group_of_;
  std::vector<std::int64_t> bounds_;
  std::vector<Cursors> cursors_;
  Lists lists_;
};

}  // namespace

Lists make_lists(const HostThreads& threads, const HostInput& graph, const std::vector<std::int32_t>& order,
                 const Splitting& splitting) {
  ListMaker maker(threads, graph, order, splitting, false);
  maker.choose_blocks(0);
  return maker.make();
}

std::optional<Lists> make_packed_lists(const HostThreads& threads, const HostInput& graph,
                                       const std::vector<std::int32_t>& order, const Splitting& splitting) {
  const double least_saving = 0.2 * static_cast<double>(graph.arcs() + graph.vertices());
  ListMaker maker(threads, graph, order, splitting, true);
  if (maker.choose_blocks(least_saving) < least_saving) return std::nullopt;
  return maker.make();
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
