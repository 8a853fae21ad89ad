// A symmetric matrix folded along its diagonal, for a CPU, whose time is that of reading it. A node is 1, 2 or 3 rows
// with the same columns, and an entry is the square of values between two nodes. An entry below the diagonal also
// serves as its mirror, if both nodes belong to one thread and lie within 16 bits of each other. So threads never write
// to the same row, and the rows written stay in cache. Any other entry is far, and is stored on both sides.
//
// A window of nodes has its values, and its 16-bit words, in the order of their use:
//
//   values  each node's square on the diagonal; then the folded entries; then the far ones
//   words   for the folded entries and then for the far ones, runs that end with a 0. A run is a length, a count, and
//           that many nodes of that length: the node's number, and each entry's column
//
// Runs of one length keep the branches predictable. Numbers count from the window's base, except that a far column is
// two words and counts from 0.
#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>

#include "heddle/backends/pack.hpp"
#include "heddle/backends/short_vector.hpp"

namespace heddle::detail {

template <class Scalar>
struct FoldedWindow {
  const Scalar* values;
  const std::uint16_t* words;
  std::int64_t base;  ///< a node
};

/// Calls use(constant) with a std::integral_constant for `value`, which is from `least` to `most`.
template <int least, int most, class Use>
void with_constant(int value, const Use& use) {
  if constexpr (least < most) {
    if (value > least) return with_constant<least + 1, most>(value, use);
  }
  use(std::integral_constant<int, least>());
}

/// Sets a window's rows of y, and adds to earlier rows.
template <class Scalar, int size>
class FoldedProduct {
 public:
  static void multiply(FoldedWindow<Scalar> window, std::int64_t begin, std::int64_t end, const Scalar* x, Scalar* y) {
    const Scalar* values = window.values;
    for (std::int64_t first = begin; first < end; first += size, values += size * size) {
      if constexpr (size > 1) prefetch(values, ahead);
      Scalar sums[size] = {};
      for (int row = 0; row < size; ++row) {
        for (int column = 0; column < size; ++column) sums[row] += values[row * size + column] * x[first + column];
      }
      for (int row = 0; row < size; ++row) y[first + row] = sums[row];
    }
    const std::uint16_t* words = window.words;
    const Scalar* const near_x = x + window.base * size;
    Scalar* const near_y = y + window.base * size;
    for (int length; (length = *words++) != 0;) {
      const int count = *words++;
      if constexpr (size == 1) {
        with_constant<0, unrolled - 1>(length % unrolled, [&](auto rest) {
          add_numbers<decltype(rest)::value>(values, words, count, length / unrolled, near_x, near_y);
        });
      } else {
        add_squares(values, words, count, length, near_x, near_y);
      }
      values += std::int64_t{count} * length * size * size;
      words += std::int64_t{count} * (length + 1);
    }
    for (int length; (length = *words++) != 0;) {
      const int count = *words++;
      add_far(values, words, count, length, x, near_y);
      values += std::int64_t{count} * length * size * size;
      words += std::int64_t{count} * (2 * length + 1);
    }
  }

 private:
  static constexpr int ahead = 3072;  // bytes
  static constexpr int unrolled = 8;  // a loop over single numbers is a third slower, on two Ice Lake cores

  // A run of nodes of one row, each with `wholes` times `unrolled` entries and `rest` more.
  template <int rest>
  [[gnu::noinline]] static void add_numbers(const Scalar* values, const std::uint16_t* words, int count, int wholes,
                                            const Scalar* x, Scalar* y) {
    for (; count > 0; --count) {
      const std::size_t node = *words++;
      const Scalar own = x[node];
      Scalar sum = y[node];
      for (int whole = 0; whole < wholes; ++whole) sum += add_some<unrolled>(values, words, own, x, y);
      if constexpr (rest > 0) sum += add_some<rest>(values, words, own, x, y);
      y[node] = sum;
    }
  }

  template <int length>
  [[gnu::always_inline]] static Scalar add_some(const Scalar*& values, const std::uint16_t*& words, Scalar own,
                                                const Scalar* x, Scalar* y) {
    prefetch(values, ahead);
    std::size_t others[length];
    for (int entry = 0; entry < length; ++entry) others[entry] = words[entry];
    Scalar sum = 0;
    for (int entry = 0; entry < length; ++entry) {
      const Scalar value = values[entry];
      sum = entry == 0 ? value * x[others[entry]] : sum + value * x[others[entry]];
      y[others[entry]] += value * own;
    }
    values += length;
    words += length;
    return sum;
  }

  // A load of three values reads a fourth. In x that is at most the node's own first, and the values have a spare one.
  [[gnu::noinline]] static void add_squares(const Scalar* values, const std::uint16_t* words, int count, int length,
                                            const Scalar* x, Scalar* y) {
    using Row = ShortVector<Scalar, size>;
    for (; count > 0; --count) {
      const std::size_t node = *words++;
      Row own[size];
      Row sums[size];
      for (int row = 0; row < size; ++row) {
        own[row].fill(x[node * size + row]);
        sums[row].clear();
      }
      for (const std::uint16_t* const end = words + length; words != end; values += size * size) {
        prefetch(values, ahead);
        if constexpr (size * size * sizeof(Scalar) > cache_line_bytes) prefetch(values, ahead + cache_line_bytes / 2);
        const std::size_t at = std::size_t{*words++} * size;
        Row factor;
        Row mirrored;
        factor.load(x + at);
        mirrored.clear();
        for (int row = 0; row < size; ++row) {
          Row part;
          part.load(values + row * size);
          sums[row].add_product(part, factor);
          mirrored.add_product(part, own[row]);
        }
        mirrored.add_to(y + at);
      }
      for (int row = 0; row < size; ++row) y[node * size + row] += sums[row].total();
    }
  }

  // Here x starts at row 0.
  static void add_far(const Scalar* values, const std::uint16_t* words, int count, int length, const Scalar* x,
                      Scalar* y) {
    for (; count > 0; --count) {
      const std::size_t node = *words++;
      Scalar sums[size] = {};
      for (int entry = 0; entry < length; ++entry, values += size * size, words += 2) {
        prefetch(values, ahead);
        std::uint32_t other;
        std::memcpy(&other, words, sizeof other);
        for (int row = 0; row < size; ++row) {
          for (int column = 0; column < size; ++column)
            sums[row] += values[row * size + column] * x[std::size_t{other} * size + column];
        }
      }
      for (int row = 0; row < size; ++row) y[node * size + row] += sums[row];
    }
  }
};

}  // namespace heddle::detail
