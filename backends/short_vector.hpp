// Two or three neighbouring values in one of a CPU's SIMD registers, for the small blocks of a matrix. Host code only.
#pragma once

#include <cstring>

namespace heddle::detail {

// Spelt out for each type, since nvcc drops the attribute where it depends on a template's argument.
template <class Scalar, int lanes>
struct ShortRegister;
template <>
struct ShortRegister<float, 2> {
  using Values [[gnu::vector_size(8)]] = float;
};
template <>
struct ShortRegister<float, 4> {
  using Values [[gnu::vector_size(16)]] = float;
};
template <>
struct ShortRegister<double, 2> {
  using Values [[gnu::vector_size(16)]] = double;
};
template <>
struct ShortRegister<double, 4> {
  using Values [[gnu::vector_size(32)]] = double;
};

/// Three values take four lanes, of which the last holds anything.
template <class Scalar, int size>
class ShortVector {
  static_assert(size == 2 || size == 3);

 public:
  /// How many values `load` reads.
  static constexpr int lanes = size == 3 ? 4 : 2;

  [[gnu::always_inline]] void clear() { values_ = Values{}; }
  [[gnu::always_inline]] void fill(Scalar value) { values_ = value - Values{}; }
  [[gnu::always_inline]] void load(const Scalar* from) { std::memcpy(&values_, from, sizeof values_); }
  [[gnu::always_inline]] void add_product(const ShortVector& a, const ShortVector& b) {
    values_ += a.values_ * b.values_;
  }

  /// Touches `size` values only.
  [[gnu::always_inline]] void add_to(Scalar* to) const {
    Pair pair;
    std::memcpy(&pair, to, sizeof pair);
    pair += Pair{values_[0], values_[1]};
    std::memcpy(to, &pair, sizeof pair);
    if constexpr (size == 3) to[2] += values_[2];
  }

  [[gnu::always_inline]] Scalar total() const {
    Scalar sum = values_[0] + values_[1];
    if constexpr (size == 3) sum += values_[2];
    return sum;
  }

 private:
  using Values = typename ShortRegister<Scalar, lanes>::Values;
  using Pair = typename ShortRegister<Scalar, 2>::Values;

  Values values_;
};

}  // namespace heddle::detail
