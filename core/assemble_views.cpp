// A caller's edges and lists, checked and handed to assembly.
#include <algorithm>
#include <cmath>

#include "heddle/core/edge_batch.hpp"

namespace heddle::detail {
namespace {

using std::to_string;

void check_vertices(const HostThreads& threads, const char* name, const HostArray<const std::int32_t>& array,
                    std::int64_t vertices) {
  threads.run_ranges("heddle::check_graph", array.size(), [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t at = begin; at < end; ++at) {
      if (array[at] >= 0 && array[at] < vertices) continue;
      throw OperandError(name + ("[" + to_string(at)) + "] is " + to_string(array[at]) + ", but the graph has " +
                         to_string(vertices) + " vertices");
    }
  });
}

void check_weights(const HostThreads& threads, const HostArray<const double>& weights, std::size_t arcs) {
  if (weights.size() != 0 && weights.size() != arcs) {
    throw OperandError("there are " + to_string(weights.size()) + " weights for " + to_string(arcs) + " arcs");
  }
  threads.run_ranges("heddle::check_graph", weights.size(), [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t at = begin; at < end; ++at) {
      if (!std::isfinite(weights[at])) throw OperandError("weights[" + to_string(at) + "] is not finite");
    }
  });
}

// add(edges, begin, end) adds a range of the `size` edges.
template <class Add>
EdgeBatches copy_in_batches(const HostThreads& threads, std::int64_t size, bool weights, const Add& add) {
  constexpr std::int64_t batch_size = 1 << 15;
  EdgeBatches batches((size + batch_size - 1) / batch_size);
  threads.run("heddle::assemble_graph::copy", static_cast<int>(batches.size()), [&](int batch) {
    EdgeCollector edges(weights, std::min(size, batch_size));
    add(edges, batch * batch_size, std::min(size, (batch + 1) * batch_size));
    batches[batch] = edges.finish();
  });
  return batches;
}

}  // namespace

void check_host_lists(const HostThreads& threads, const HostLists& lists, const HostArray<const double>& weights) {
  const std::int64_t* offsets = lists.offsets.data();
  const auto vertices = static_cast<std::int64_t>(lists.offsets.size()) - 1;
  if (offsets[0] != 0 || offsets[vertices] != static_cast<std::int64_t>(lists.neighbors.size()) ||
      !std::is_sorted(offsets, offsets + vertices + 1)) {
    throw OperandError("offsets must rise from 0 to the number of neighbors, " + to_string(lists.neighbors.size()));
  }
  check_vertices(threads, "neighbors", lists.neighbors, vertices);
  check_weights(threads, weights, lists.neighbors.size());
}

PlainGraph assemble_edges(const HostThreads& threads, std::int32_t vertices, const HostArray<const std::int32_t>& from,
                          const HostArray<const std::int32_t>& to, const HostArray<const double>& weights,
                          const GraphOptions& options) {
  if (vertices < 0 || vertices > max_dimension) {
    throw OperandError("a graph cannot have " + to_string(vertices) + " vertices");
  }
  if (from.size() != to.size()) {
    throw OperandError("from has " + to_string(from.size()) + " elements, but to has " + to_string(to.size()));
  }
  check_vertices(threads, "from", from, vertices);
  check_vertices(threads, "to", to, vertices);
  check_weights(threads, weights, from.size());
  const auto add = [&](EdgeCollector& edges, std::int64_t begin, std::int64_t end) {
    for (std::int64_t at = begin; at < end; ++at) edges.add(from[at], to[at], weights.size() == 0 ? 1 : weights[at]);
  };
  return assemble_batches(threads, vertices, copy_in_batches(threads, from.size(), options.weights, add), options);
}

PlainGraph assemble_lists(const HostThreads& threads, const HostLists& lists, const HostArray<const double>& weights,
                          bool undirected, const GraphOptions& options) {
  check_host_lists(threads, lists, weights);
  const std::int64_t* offsets = lists.offsets.data();
  const auto vertices = static_cast<std::int32_t>(lists.offsets.size() - 1);
  const auto add = [&](EdgeCollector& edges, std::int64_t begin, std::int64_t end) {
    std::int64_t tail = std::upper_bound(offsets, offsets + vertices, begin) - offsets - 1;
    for (std::int64_t arc = begin; arc < end; ++arc) {
      while (offsets[tail + 1] <= arc) ++tail;
      const std::int32_t head = lists.neighbors[arc];
      if (!undirected || tail <= head) edges.add(tail, head, weights.size() == 0 ? 1 : weights[arc]);
    }
  };
  GraphOptions wanted = options;
  wanted.undirected = options.undirected || undirected;
  return assemble_batches(threads, vertices, copy_in_batches(threads, offsets[vertices], options.weights, add), wanted);
}

PlainGraph reverse_lists(const HostThreads& threads, const HostLists& lists, const HostArray<const double>& weights) {
  check_host_lists(threads, lists, weights);
  return turn_arcs(threads, lists, weights, false);
}

}  // namespace heddle::detail
