// The steps that read a caller's features other than by a dense product: copies, and products with compressed rows.
#pragma once

#include "heddle/algorithms/gnn/aggregate.hpp"
#include "heddle/backends/atomics.hpp"

namespace heddle::detail::gnn {

template <class Device, class Scalar>
struct Copy {
  using Pack = RowPack<Device, Scalar>;
  const Task<Device, Scalar>& task;

  template <int count>
  HEDDLE_INNER_LOOP void run(int pack, std::int64_t first, std::int64_t last) const {
    const int column = pack * Pack::width;
    for (std::int64_t row = first; row < last; ++row) {
      const Scalar* const from = task.input.at(row) + column;
      Pack values[count];
      for (int at = 0; at < count; ++at)
        values[at] = Pack::load_first(from + at * Pack::width, task.step.width - column - at * Pack::width);
      task.finish(row, column, values);
    }
  }
};

/// Writes sparse features out in full, for the variants that do not keep them sparse.
template <class Device, class Scalar, class Warp>
KOKKOS_INLINE_FUNCTION void expand(const Task<Device, Scalar>& task, const Warp& warp) {
  const Operands<Scalar>& given = task.operands;
  const int padded = task.packs() * RowPack<Device, Scalar>::width;
  for (std::int64_t row = task.tile.first; row < task.tile.last; ++row) {
    Scalar* const to = task.output.at(row);
    for (int column = warp.lane; column < padded; column += Warp::size) to[column] = 0;
    warp.synchronize();
    const Scalar factor = task.step.after != nullptr ? task.step.after[row] : 1;
    const std::int64_t vertex = task.input.index(row);
    const std::int64_t end = given.first_entry(vertex + 1);
    for (std::int64_t entry = given.first_entry(vertex) + warp.lane; entry < end; entry += Warp::size)
      relaxed::add(to + given.columns[entry], factor * given.features[entry]);  // a column may be repeated
  }
}

/// Finishes some packs of a row as the sum of the weights' rows that `columns` name, each times its value.
template <int count, class Device, class Scalar>
KOKKOS_FORCEINLINE_FUNCTION void combine_entries(const Task<Device, Scalar>& task, std::int64_t row, int pack,
                                                 const std::int32_t* columns, const Scalar* values,
                                                 std::int64_t entries) {
  using Pack = RowPack<Device, Scalar>;
  const Scalar* const weights = task.step.weights + pack * Pack::width;
  const std::int64_t stride = task.step.weight_stride;
  Pack result[count];
  for (int at = 0; at < count; ++at) result[at] = Pack::all(0);
  for (std::int64_t entry = 0; entry < entries; ++entry) {
    const Scalar* const from = weights + columns[entry] * stride;
    for (int at = 0; at < count; ++at) result[at].add_product(values[entry], Pack::load(from + at * Pack::width));
  }
  task.finish(row, pack * Pack::width, result);
}

template <class Device, class Scalar>
struct SparseProduct {
  const Task<Device, Scalar>& task;

  template <int count>
  HEDDLE_INNER_LOOP void run(int pack, std::int64_t first, std::int64_t last) const {
    const Operands<Scalar>& given = task.operands;
    for (std::int64_t row = first; row < last; ++row) {
      const std::int64_t vertex = task.input.index(row);
      const std::int64_t begin = given.first_entry(vertex);
      combine_entries<count>(task, row, pack, given.columns + begin, given.features + begin,
                             given.first_entry(vertex + 1) - begin);
    }
  }
};

/// A worker's room to merge sparse rows in: two arrays of each type, with an element for each column.
template <class Scalar>
struct MergeSpace {
  Scalar* values;
  std::int32_t* numbers;  ///< the first array is all zeros between merges
};

/// Max aggregation cannot follow the product, so each vertex merges its neighbours' entries into one sparse row, and
/// multiplies that. A column that some neighbour lacks has a zero among its candidates.
template <class Device, class Scalar>
class SparseMax {
 public:
  KOKKOS_FORCEINLINE_FUNCTION SparseMax(const Task<Device, Scalar>& task, const MergeSpace<Scalar>& space)
      : task_(task),
        best_(space.values),
        merged_(space.values + task.step.inputs),
        holders_(space.numbers),
        columns_(space.numbers + task.step.inputs) {}

  template <class Warp>
  KOKKOS_INLINE_FUNCTION void operator()(const Warp& warp) {
    const ListsView lists = task_.step.lists;
    for (std::int64_t row = task_.tile.first; row < task_.tile.last; ++row) {
      const bool looped = lists.loops != nullptr && lists.loops[row] != 0;
      const std::int64_t members = lists.offsets[row + 1] - lists.offsets[row] + (looped ? 1 : 0);
      entries_ = 0;
      if (looped) merge(row, warp);
      for (std::int64_t arc = lists.offsets[row]; arc < lists.offsets[row + 1]; ++arc) merge(lists.sources[arc], warp);
      for (int entry = warp.lane; entry < entries_; entry += Warp::size) {
        const std::int32_t column = columns_[entry];
        merged_[entry] = holders_[column] == members ? best_[column] : greater_or_nan(best_[column], Scalar(0));
        holders_[column] = 0;
      }
      warp.synchronize();
      sweep<packs_in_flight<Device>, 1>(warp, row, row + 1, task_.packs(), *this);
      warp.synchronize();
    }
  }

  template <int count>
  HEDDLE_INNER_LOOP void run(int pack, std::int64_t row, std::int64_t /*last*/) const {
    combine_entries<count>(task_, row, pack, columns_, merged_, entries_);
  }

 private:
  template <class Warp>
  KOKKOS_FORCEINLINE_FUNCTION void merge(std::int64_t source, const Warp& warp) {
    const Operands<Scalar>& given = task_.operands;
    const std::int64_t vertex = task_.input.index(source);
    const std::int64_t end = given.first_entry(vertex + 1);
    for (std::int64_t first = given.first_entry(vertex); first < end; first += Warp::size) {
      const std::int64_t entry = first + warp.lane;
      const std::int32_t column = entry < end ? given.columns[entry] : 0;
      const bool fresh = entry < end && holders_[column]++ == 0;
      if (entry < end)
        best_[column] = greater_or_nan(fresh ? -unbounded<Scalar> : best_[column], given.features[entry]);
      const std::uint32_t added = warp.ballot(fresh);
      const int place = entries_ + warp.rank_in(added);
      if (fresh && place < task_.step.inputs) columns_[place] = column;  // only a repeated column could overrun
      entries_ = smaller(entries_ + count_bits(added), task_.step.inputs);
    }
    warp.synchronize();
  }

  const Task<Device, Scalar>& task_;
  Scalar* best_;
  Scalar* merged_;
  std::int32_t* holders_;
  std::int32_t* columns_;
  int entries_ = 0;
};

}  // namespace heddle::detail::gnn
