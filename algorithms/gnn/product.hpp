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
  static constexpr int batch = 4;                ///< inputs at a time, which spreads the cost of stepping the addresses
  static constexpr int most_rows = 16 * height;  ///< in a CPU's tile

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
    if constexpr (is_gpu<Device>) {
      run_block<count>(pack, first, last);
    } else {
      run_tile<count>(pack, first, last);
    }
  }

 private:
  /// One block, through all the inputs.
  template <int count>
  KOKKOS_FORCEINLINE_FUNCTION void run_block(int pack, std::int64_t row, std::int64_t last) const {
    const int inputs = task.step.inputs;
    const Scalar* weights = task.step.weights + place(0, pack, inputs, task.packs());
    const int apart = (task.packs() + panel - 1) / panel * Pack::width;
    const Scalar* rows[height];
    Pack block[height][count];
    for (int down = 0; down < height; ++down) {
      rows[down] = task.input.at(smaller(row + down, last - 1));
      for (int at = 0; at < count; ++at) block[down][at] = Pack::all(0);
    }
    add_inputs(block, rows, 0, inputs, weights, apart);
    finish_from<0>(row, last, pack * Pack::width, block);
  }

  /// All the blocks of a tile go through one stretch of the inputs before the next, so that its weights stay in L1. On
  /// a Xeon, 602 inputs went at 190 GFLOP/s in one stretch and at 240 in five.
  template <int count>
  KOKKOS_FORCEINLINE_FUNCTION void run_tile(int pack, std::int64_t first, std::int64_t last) const {
    constexpr int longest = 8192 / simd_bytes;
    const int inputs = task.step.inputs;
    const int stretch = ((inputs - 1) / ((inputs - 1) / longest + 1) / batch + 1) * batch;
    Pack kept[most_rows][count];
    for (std::int64_t begin = 0; begin < inputs; begin += stretch) {
      const std::int64_t end = smaller<std::int64_t>(begin + stretch, inputs);
      for (std::int64_t row = first; row < last; row += height) {
        Pack block[height][count];
        for (int down = 0; down < height; ++down) {
          for (int at = 0; at < count; ++at) block[down][at] = begin == 0 ? Pack::all(0) : kept[row - first + down][at];
        }
        add_stretch(block, row, last, pack, begin, end);
        if (end == inputs) {
          finish_from<0>(row, last, pack * Pack::width, block);
          continue;
        }
        for (int down = 0; down < height; ++down) {
          for (int at = 0; at < count; ++at) kept[row - first + down][at] = block[down][at];
        }
      }
    }
  }

  // Meanwhile the panels share out the fetching of the same block of the next tile.
  template <int count>
  KOKKOS_FORCEINLINE_FUNCTION void add_stretch(Pack (&block)[height][count], std::int64_t row, std::int64_t last,
                                               int pack, std::int64_t begin, std::int64_t end) const {
    constexpr int line = cache_line_bytes / sizeof(Scalar);
    const Tile& tile = task.tile;
    const std::int64_t next = row + (tile.last - tile.first);
    const std::int64_t bound = task.step.input.place == Place::tile ? 0 : smaller(next + height, tile.end);
    const Scalar* coming[height];
    int fetched = 0;
    for (std::int64_t at = next + pack / panel; at < bound; at += (task.packs() + panel - 1) / panel)
      coming[fetched++] = task.input.at(at);
    const Scalar* rows[height];
    for (int down = 0; down < height; ++down) rows[down] = task.input.at(smaller(row + down, last - 1));
    const Scalar* weights = task.step.weights + place(begin, pack, task.step.inputs, task.packs());
    for (std::int64_t input = begin; input < end; input += line) {
      for (int at = 0; at < fetched; ++at) prefetch(coming[at] + input);
      add_inputs(block, rows, input, smaller(input + line, end), weights, Pack::width);
    }
  }

  template <int count>
  KOKKOS_FORCEINLINE_FUNCTION static void add_inputs(Pack (&block)[height][count], const Scalar* const (&rows)[height],
                                                     std::int64_t input, std::int64_t end, const Scalar*& weights,
                                                     int apart) {
    for (; input + batch <= end; input += batch) {
      add_outer_product(block, rows, input, weights, apart);
      add_outer_product(block, rows, input + 1, weights, apart);
      add_outer_product(block, rows, input + 2, weights, apart);
      add_outer_product(block, rows, input + 3, weights, apart);
    }
    for (; input < end; ++input) add_outer_product(block, rows, input, weights, apart);
  }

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
};

}  // namespace heddle::detail::gnn
