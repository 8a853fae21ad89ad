#include "heddle/algorithms/sparse/vectors.hpp"

#include <algorithm>
#include <string>

#include "heddle/core/error.hpp"

namespace heddle::detail {
namespace {

using Bytes = Vectors<const char>;

std::int64_t address_of(const Bytes& vectors) { return reinterpret_cast<std::intptr_t>(vectors.data); }

std::int64_t span_of(const Bytes& vectors, std::int64_t element_bytes) {
  return (vectors.size - 1) * vectors.stride + (vectors.count - 1) * vectors.vector_stride + element_bytes;
}

// Some columns of an array times others of the same array are interleaved but apart. That is worked out exactly where
// the strides agree, and otherwise taken for an overlap.
bool overlap(const Bytes& x, const Bytes& y, std::int64_t element_bytes) {
  if (x.size == 0 || y.size == 0 || x.count == 0) return false;
  const std::int64_t distance = address_of(y) - address_of(x);
  if (distance >= span_of(x, element_bytes) || -distance >= span_of(y, element_bytes)) return false;
  if (x.stride != y.stride || x.stride == 0 || (x.count > 1 && x.vector_stride != y.vector_stride)) return true;
  if (distance % element_bytes != 0) return true;
  for (std::int64_t apart = 1 - x.count; apart < x.count; ++apart) {
    const std::int64_t rest = distance - apart * x.vector_stride;
    if (rest % x.stride == 0 && rest / x.stride < x.size && -rest / x.stride < y.size) return true;
  }
  return false;
}

bool overlaps_itself(const Bytes& y) {
  if (y.size == 0 || y.count == 0) return false;
  if (y.stride == 0) return y.size > 1 || (y.count > 1 && y.vector_stride == 0);
  for (std::int64_t apart = 1; apart < y.count; ++apart) {
    const std::int64_t distance = apart * y.vector_stride;
    if (distance % y.stride == 0 && distance / y.stride < y.size) return true;
  }
  return false;
}

}  // namespace

void check_vectors(std::int32_t rows, std::int32_t columns, bool transposed, const Bytes& x, const Bytes& y,
                   std::int64_t element_bytes) {
  using std::to_string;
  if (x.size != columns || y.size != rows) {
    throw OperandError(std::string(transposed ? "the transpose" : "the matrix") + " has " + to_string(rows) +
                       " rows and " + to_string(columns) + " columns, but y has " + to_string(y.size) +
                       " elements and x has " + to_string(x.size));
  }
  if (x.count != y.count)
    throw OperandError("x has " + to_string(x.count) + " vectors, but y has " + to_string(y.count));
  if (overlap(x, y, element_bytes)) throw OperandError("x and y overlap");
  if (overlaps_itself(y)) throw OperandError("the strides of y put two of its elements in one place");
}

}  // namespace heddle::detail
