// A network runs as steps, each of which makes one row for each vertex. A warp does a step for a tile of rows. Every
// step ends alike, with scaling, bias and ReLU applied to values that are still in registers.
#pragma once

#include <cstdint>

#include "heddle/algorithms/gnn/step_kind.hpp"
#include "heddle/backends/row_pack.hpp"

namespace heddle::detail::gnn {

/// How a step holds one of its operands.
template <class Scalar>
struct Rows {
  Place place = Place::none;
  Scalar* data = nullptr;  ///< in a tile, the first worker's
  std::int64_t stride = 0;
  const std::int32_t* order = nullptr;  ///< where each row is, unless at its own number
};

/// Row i is made of the rows sources[offsets[i]] up to sources[offsets[i + 1]].
struct ListsView {
  const std::int64_t* offsets = nullptr;
  const std::int32_t* sources = nullptr;
  const std::int32_t* loops = nullptr;  ///< how often each row counts itself, if any does
};

/// output = after * relu(before * result + addend + bias), leaving out what is null.
template <class Scalar>
struct Step {
  StepKind kind{};
  std::int32_t inputs = 0;
  std::int32_t width = 0;
  bool relu = false;
  Rows<Scalar> input;
  Rows<Scalar> addend;
  Rows<Scalar> output;
  const Scalar* weights = nullptr;
  std::int64_t weight_stride = 0;
  ListsView lists;
  Scalar own_weight = 0;  ///< of a vertex's own row in its sum, besides its loops
  const Scalar* bias = nullptr;
  const Scalar* before = nullptr;  ///< a factor for each row, as is `after`
  const Scalar* after = nullptr;
};

/// The caller's operands of one run.
template <class Scalar>
struct Operands {
  const Scalar* features = nullptr;  ///< or the values of sparse ones
  std::int64_t feature_stride = 0;
  const std::int32_t* narrow_offsets = nullptr;
  const std::int64_t* wide_offsets = nullptr;
  const std::int32_t* columns = nullptr;
  Scalar* output = nullptr;
  std::int64_t output_stride = 0;

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t first_entry(std::int64_t vertex) const {
    return narrow_offsets != nullptr ? narrow_offsets[vertex] : wide_offsets[vertex];
  }
};

struct Tile {
  std::int64_t first;
  std::int64_t last;
  std::int64_t end;      ///< of the rows that this warp goes on to
  std::int64_t scratch;  ///< how far this worker's scratch lies from the first worker's, in values
};

template <class T>
struct RowMap {
  T* data;
  std::int64_t stride;
  const std::int32_t* order;
  std::int64_t first;

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t index(std::int64_t row) const {
    return order != nullptr ? order[row] : row - first;
  }
  KOKKOS_FORCEINLINE_FUNCTION T* at(std::int64_t row) const { return data + index(row) * stride; }
};

template <class T, class Scalar>
KOKKOS_FORCEINLINE_FUNCTION RowMap<T> locate(const Rows<Scalar>& rows, const Tile& tile, T* callers = nullptr,
                                             std::int64_t callers_stride = 0) {
  if (rows.place == Place::caller) return {callers, callers_stride, rows.order, 0};
  if (rows.place == Place::tile) return {rows.data + tile.scratch, rows.stride, nullptr, tile.first};
  return {rows.data, rows.stride, rows.order, 0};
}

/// A step at work on a tile.
template <class Device, class Scalar>
struct Task {
  using Pack = RowPack<Device, Scalar>;

  const Step<Scalar>& step;
  const Operands<Scalar>& operands;
  Tile tile;
  RowMap<const Scalar> input;
  RowMap<const Scalar> addend;
  RowMap<Scalar> output;

  KOKKOS_FORCEINLINE_FUNCTION Task(const Step<Scalar>& what, const Operands<Scalar>& given, const Tile& where)
      : step(what),
        operands(given),
        tile(where),
        input(locate<const Scalar>(what.input, where, given.features, given.feature_stride)),
        addend(locate<const Scalar>(what.addend, where)),
        output(locate<Scalar>(what.output, where, given.output, given.output_stride)) {}

  KOKKOS_FORCEINLINE_FUNCTION int packs() const { return (step.width + Pack::width - 1) / Pack::width; }

  template <int count>
  KOKKOS_FORCEINLINE_FUNCTION void finish(std::int64_t row, int column, Pack (&values)[count]) const {
    if (step.before != nullptr) scale(values, step.before[row]);
    if (step.addend.place != Place::none) add(values, addend.at(row) + column);
    if (step.bias != nullptr) add(values, step.bias + column);
    if (step.relu) {
      for (int at = 0; at < count; ++at) values[at].rectify();
    }
    if (step.after != nullptr) scale(values, step.after[row]);
    Scalar* const to = output.at(row) + column;
    if (step.output.place == Place::caller) {
      const int left = step.width - column;
      for (int at = 0; at < count; ++at) values[at].store_first(to + at * Pack::width, left - at * Pack::width);
    } else {
      for (int at = 0; at < count; ++at) values[at].store(to + at * Pack::width);
    }
  }

 private:
  template <int count>
  KOKKOS_FORCEINLINE_FUNCTION static void scale(Pack (&values)[count], Scalar factor) {
    for (int at = 0; at < count; ++at) values[at].scale(factor);
  }
  template <int count>
  KOKKOS_FORCEINLINE_FUNCTION static void add(Pack (&values)[count], const Scalar* from) {
    for (int at = 0; at < count; ++at) values[at].add(Pack::load(from + at * Pack::width));
  }
};

template <int count, class Body>
KOKKOS_FORCEINLINE_FUNCTION void run_packs(const Body& body, int wanted, int pack, std::int64_t first,
                                           std::int64_t last) {
  if constexpr (count > 1) {
    if (wanted < count) return run_packs<count - 1>(body, wanted, pack, first, last);
  }
  body.template run<count>(pack, first, last);
}

/// Covers `packs` packs of the rows from `first` to `last` with calls of body.run<count>(first pack, first row, last
/// row). A CPU takes all the rows, `most` packs at a time. A GPU's lanes each take `height` rows of `most` packs, side
/// by side along a row, and may run on into its padding.
template <int most, int height, class Warp, class Body>
KOKKOS_FORCEINLINE_FUNCTION void sweep([[maybe_unused]] const Warp& warp, std::int64_t first, std::int64_t last,
                                       int packs, const Body& body) {
  if constexpr (Warp::size == 1) {
    for (int pack = 0; pack < packs; pack += most) run_packs<most>(body, packs - pack, pack, first, last);
  } else {
    const auto across = static_cast<std::uint32_t>(packs + most - 1) / most;
    const std::uint32_t cells = across * (static_cast<std::uint32_t>(last - first + height - 1) / height);
    for (std::uint32_t cell = warp.lane; cell < cells; cell += Warp::size) {
      const std::int64_t row = first + cell / across * height;
      body.template run<most>(static_cast<int>(cell % across * most), row,
                              height == 1 ? row + 1 : smaller(row + height, last));
    }
  }
}

}  // namespace heddle::detail::gnn
