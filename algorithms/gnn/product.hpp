// The portable dense product. A lane keeps a block of the result in registers, some rows by a panel of a few packs, and
// for each input adds the outer product of a column of the rows and a row of the panel. The weights are laid out once,
// in the order in which they are read; the rows are read where they lie, so that nothing is packed during a run.
#pragma once

#include "heddle/algorithms/gnn/step.hpp"

namespace heddle::detail::gnn {

template <class Device, class Scalar>
struct Product {
  using Pack = RowPack<Device, Scalar>;

  // On a CPU, the largest block that leaves registers for a row of the panel and one factor.
  static constexpr int height = is_gpu<Device> ? 8 : 6;
  static constexpr int panel = is_gpu<Device> ? 2 : simd_registers / 8;

  /// Where the weights from `input` to a pack of the outputs lie. A CPU has one panel after another. A GPU has one
  /// input after another, with the packs that its lanes read together side by side.
  KOKKOS_FORCEINLINE_FUNCTION static std::int64_t place(std::int64_t input, int pack, int inputs, int packs) {
    const int start = pack / panel * panel;
    const int panels = (packs + panel - 1) / panel;
    return Pack::width *
           (is_gpu<Device> ? (input * panel + pack - start) * panels + pack / panel
                           : std::int64_t{start} * inputs + input * smaller(+panel, packs - start) + pack - start);
  }

  const Task<Device, Scalar>& task;

  template <int count>
  HEDDLE_INNER_LOOP void run(int pack, std::int64_t first, std::int64_t last) const {
    const int inputs = task.step.inputs;
    const int packs = task.packs();
    const Scalar* const start = task.step.weights + place(0, pack, inputs, packs);
    const int apart = is_gpu<Device> ? (packs + panel - 1) / panel * Pack::width : Pack::width;
    for (std::int64_t row = first; row < last; row += height) {
      const Scalar* rows[height];
      for (int down = 0; down < height; ++down) rows[down] = task.input.at(smaller(row + down, last - 1));
      const Scalar* const coming = is_gpu<Device> ? nullptr : row_to_fetch(row, pack / panel);
      Pack block[height][count];
      for (int down = 0; down < height; ++down) {
        for (int at = 0; at < count; ++at) block[down][at] = Pack::all(0);
      }
      const Scalar* weights = start;
      std::int64_t input = 0;
      if constexpr (is_gpu<Device>) {
        constexpr int batch = 4;  // which spreads the cost of stepping nine addresses
        for (; input + batch <= inputs; input += batch) {
          for (int turn = 0; turn < batch; ++turn) add_outer_product(block, rows, input + turn, weights, apart);
        }
      }
      for (; input < inputs; ++input) {
        if constexpr (!is_gpu<Device>) prefetch(coming + input);
        add_outer_product(block, rows, input, weights, apart);
      }
      finish_from<0>(row, last, pack * Pack::width, block);
    }
  }

 private:
  template <int count>
  KOKKOS_FORCEINLINE_FUNCTION static void add_outer_product(Pack (&block)[height][count],
                                                            const Scalar* const (&rows)[height], std::int64_t input,
                                                            const Scalar*& weights, int apart) {
    Pack across[count];
    for (int at = 0; at < count; ++at) across[at] = Pack::load(weights + at * apart);
    weights += count * apart;
    for (int down = 0; down < height; ++down) {
      const Scalar factor = rows[down][input];
      for (int at = 0; at < count; ++at) block[down][at].add_product(factor, across[at]);
    }
  }

  // Unrolled by recursion: a compiler that kept this loop would keep the block in memory.
  template <int down, int count>
  KOKKOS_FORCEINLINE_FUNCTION void finish_from(std::int64_t row, std::int64_t last, int column,
                                               Pack (&block)[height][count]) const {
    task.finish(row + down, column, block[down]);
    if constexpr (down + 1 < height) {
      if (row + down + 1 < last) finish_from<down + 1>(row, last, column, block);
    }
  }

  // Each panel of a block fetches one row of the same block in the next tile.
  KOKKOS_FORCEINLINE_FUNCTION const Scalar* row_to_fetch(std::int64_t row, int turn) const {
    const Tile& tile = task.tile;
    const std::int64_t coming = row + (tile.last - tile.first) + turn;
    return task.input.at(turn < height && coming < tile.end && task.step.input.place != Place::tile ? coming : row);
  }
};

}  // namespace heddle::detail::gnn
