// Aggregation as the frameworks first did it: one kernel writes a message for each edge, and another adds each value of
// each message to its target's row with an atomic, a thread to a value. Edges go in batches, to bound the messages.
#pragma once

#include <algorithm>

#include "heddle/algorithms/gnn/lists.hpp"
#include "heddle/backends/row_pack.hpp"
#include "heddle/core/parallel/loops.hpp"

namespace heddle::detail::gnn {

template <class Scalar>
struct Messages {
  const std::int32_t* ends;  ///< the row of the table that each edge reads, or writes
  Scalar* table;
  std::int64_t stride;
  std::uint32_t width;
  Scalar* values;

  KOKKOS_FORCEINLINE_FUNCTION Scalar* in_table(std::int64_t index) const {
    const auto narrow = static_cast<std::uint32_t>(index);
    return table + ends[narrow / width] * stride + narrow % width;
  }
};

template <class Scalar>
struct GatherMessage {
  Messages<Scalar> messages;
  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t index) const {
    messages.values[index] = *messages.in_table(index);
  }
};

template <class Scalar>
struct ScatterMessage {
  Messages<Scalar> messages;
  bool maximum;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t index) const {
    Scalar* const target = messages.in_table(index);
    const Scalar value = messages.values[index];
    if (!maximum) {
      relaxed::add(target, value);
      return;
    }
    using Bits = relaxed::Word<Scalar>;
    for (Scalar old = relaxed::load(target);;) {
      const Scalar wanted = greater_or_nan(old, value);
      if (same_bits<Bits>(wanted) == same_bits<Bits>(old)) return;
      const Scalar seen = relaxed::compare_exchange(target, old, wanted);
      if (same_bits<Bits>(seen) == same_bits<Bits>(old)) return;
      old = seen;
    }
  }
};

template <class Space, class Scalar>
class Scatter {
 public:
  Scatter(const Space& space, const EdgeList& edges, std::int32_t vertices, std::int64_t widest)
      : vertices_(vertices), sources_(to_device(space, edges.sources)), targets_(to_device(space, edges.targets)) {
    constexpr std::int64_t most_values = 1 << 24;
    const std::int64_t wanted = static_cast<std::int64_t>(sources_.size()) * widest;
    messages_ = allocate<Scalar, Space>("heddle::gnn::messages", std::max(widest, std::min(wanted, most_values)));
  }

  /// Aggregates the first rows of `table`, one for each vertex, into as many rows after them.
  void operator()(const Space& space, Scalar* table, std::int64_t stride, std::int32_t width, bool maximum) const {
    Scalar* const results = table + vertices_ * stride;
    fill(space, "heddle::gnn::aggregate::clear", results, vertices_ * stride, maximum ? -unbounded<Scalar> : 0);
    const auto edges = static_cast<std::int64_t>(sources_.size());
    const std::int64_t batch = static_cast<std::int64_t>(messages_.size()) / width;
    [[maybe_unused]] const auto columns = static_cast<std::uint32_t>(width);  // nvcc 11.8 overlooks its uses
    for (std::int64_t first = 0; first < edges; first += batch) {
      const Work values{std::min(batch, edges - first) * width};
      for_each_index(space, "heddle::gnn::aggregate::gather", values,
                     GatherMessage<Scalar>{{sources_.data() + first, table, stride, columns, messages_.data()}});
      for_each_index(
          space, "heddle::gnn::aggregate::scatter", values,
          ScatterMessage<Scalar>{{targets_.data() + first, results, stride, columns, messages_.data()}, maximum});
    }
  }

  std::int64_t edges() const { return static_cast<std::int64_t>(sources_.size()); }

 private:
  std::int32_t vertices_;
  Array<std::int32_t, Space> sources_;
  Array<std::int32_t, Space> targets_;
  Array<Scalar, Space> messages_;
};

}  // namespace heddle::detail::gnn
