// Aggregation by pulling: a vertex's result stays in registers while its neighbours' rows go by, so nothing is atomic
// and nothing is stored for an edge. Lanes lie along the features, which makes each read a run of whole cache lines.
#pragma once

#include "heddle/algorithms/gnn/step.hpp"

namespace heddle::detail::gnn {

/// The packs of a row that one lane accumulates at a time.
template <class Device>
constexpr int packs_in_flight = is_gpu<Device> ? 1 : 8;

template <bool maximum, class Pack>
KOKKOS_FORCEINLINE_FUNCTION Pack joined(Pack one, const Pack& other) {
  if constexpr (maximum) {
    one.raise_to(other);
  } else {
    one.add(other);
  }
  return one;
}

template <class Device, class Scalar, bool maximum>
struct Aggregate {
  using Pack = RowPack<Device, Scalar>;
  const Task<Device, Scalar>& task;

  template <int count>
  HEDDLE_INNER_LOOP void run(int pack, std::int64_t first, std::int64_t last) const {
    const int column = pack * Pack::width;
    const ListsView lists = task.step.lists;
    const Scalar* const table = task.step.input.data + column;
    const std::int64_t stride = task.step.input.stride;
    for (std::int64_t row = first; row < last; ++row) {
      const std::int32_t* source = lists.sources + lists.offsets[row];
      const std::int32_t* const end = lists.sources + lists.offsets[row + 1];
      const Scalar own = task.step.own_weight + static_cast<Scalar>(lists.loops != nullptr ? lists.loops[row] : 0);
      Pack result[count];
      for (int at = 0; at < count; ++at) result[at] = Pack::all(maximum && source != end ? -unbounded<Scalar> : 0);
      if (own != 0) {
        for (int at = 0; at < count; ++at) {
          result[at] = Pack::load(table + row * stride + at * Pack::width);
          if constexpr (!maximum) result[at].scale(own);
        }
      }
      if constexpr (is_gpu<Device>) {
        // Several loads under way at once, since a warp would wait for each in turn.
        constexpr int batch = 4;
        for (; end - source >= batch; source += batch) {
          Pack rows[batch];
          for (int turn = 0; turn < batch; ++turn) rows[turn] = Pack::load(table + read_only(source + turn) * stride);
          for (int turn = 0; turn < batch; ++turn) join(result[0], rows[turn]);
        }
      }
      for (; source != end; ++source) {
        if constexpr (!is_gpu<Device>) fetch_ahead<count>(table, stride, source);
        const Scalar* const from = table + read_only(source) * stride;
        for (int at = 0; at < count; ++at) join(result[at], Pack::load(from + at * Pack::width));
      }
      task.finish(row, column, result);
    }
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION static void join(Pack& result, const Pack& other) {
    result = joined<maximum>(result, other);
  }

  // Some 64 lines ahead, which on EPYC raised the rate from the last-level cache from 74 to 116 GB/s.
  template <int count>
  KOKKOS_FORCEINLINE_FUNCTION static void fetch_ahead(const Scalar* table, std::int64_t stride,
                                                      const std::int32_t* source) {
    constexpr int line = cache_line_bytes / sizeof(Scalar);
    constexpr int lines = (count * Pack::width + line - 1) / line;
    const Scalar* const row = table + source[smaller(64 / lines, +list_overrun)] * stride;
    for (int at = 0; at < lines; ++at) prefetch_near(row + at * line);
  }
};

}  // namespace heddle::detail::gnn
