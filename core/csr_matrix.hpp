// A sparse matrix in compressed rows, as three Kokkos views.
#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <string>
#include <type_traits>

#include "heddle/backends/host_threads.hpp"
#include "heddle/backends/memory.hpp"
#include "heddle/core/error.hpp"
#include "heddle/core/limits.hpp"

namespace heddle {

/// Row i holds the entries from row_offsets[i] up to row_offsets[i + 1]. Columns may come in any order, and a repeated
/// one counts each time. The matrix shares ownership of its views and copies nothing.
template <class MemorySpace, class Scalar, class Offset>
class CsrMatrix {
  static_assert(Kokkos::is_memory_space<MemorySpace>::value, "the first argument is a memory space");

 public:
  /// Throws OperandError unless the sizes agree. A plan checks the contents. `owner` is kept alive with the matrix, for
  /// views that do not own their memory.
  CsrMatrix(std::int32_t rows, std::int32_t columns, const Array<const Offset, MemorySpace>& row_offsets,
            const Array<const std::int32_t, MemorySpace>& column_indices,
            const Array<const Scalar, MemorySpace>& values, std::shared_ptr<const void> owner = {})
      : rows_(rows),
        columns_(columns),
        row_offsets_(row_offsets),
        column_indices_(column_indices),
        values_(values),
        owner_(std::move(owner)) {
    using std::to_string;
    if (rows < 0 || columns < 0 || rows > max_dimension || columns > max_dimension) {
      throw OperandError("a matrix cannot have " + to_string(rows) + " rows and " + to_string(columns) + " columns");
    }
    if (row_offsets.size() != rows + std::size_t{1}) {
      throw OperandError("row_offsets has " + to_string(row_offsets.size()) + " elements, but a matrix of " +
                         to_string(rows) + " rows needs " + to_string(rows + 1));
    }
    if (column_indices.size() != values.size()) {
      throw OperandError("column_indices has " + to_string(column_indices.size()) + " elements, but values has " +
                         to_string(values.size()));
    }
  }

  std::int32_t rows() const { return rows_; }
  std::int32_t columns() const { return columns_; }
  std::int64_t entries() const { return static_cast<std::int64_t>(values_.size()); }
  const Array<const Offset, MemorySpace>& row_offsets() const { return row_offsets_; }
  const Array<const std::int32_t, MemorySpace>& column_indices() const { return column_indices_; }
  const Array<const Scalar, MemorySpace>& values() const { return values_; }

  /// The same pattern with other values.
  CsrMatrix with_values(const Array<const Scalar, MemorySpace>& values) const {
    return {rows_, columns_, row_offsets_, column_indices_, values, owner_};
  }

  /// The size of the three arrays.
  std::size_t bytes() const { return detail::bytes_of(row_offsets_, column_indices_, values_); }

 private:
  std::int32_t rows_;
  std::int32_t columns_;
  Array<const Offset, MemorySpace> row_offsets_;
  Array<const std::int32_t, MemorySpace> column_indices_;
  Array<const Scalar, MemorySpace> values_;
  std::shared_ptr<const void> owner_;
};

/// What readers and generators return: columns rise within each row, and none is repeated.
using HostMatrix = CsrMatrix<Kokkos::HostSpace, double, std::int64_t>;

namespace detail {

template <class To, class View>
HostArray<const To> converted(const View& array) {
  HostArray<const To> result;
  if constexpr (std::is_same_v<To, typename View::non_const_value_type>) {
    result = array;
  } else {
    const HostArray<To> copy = allocate<To>("heddle::converted", array.size());
    HostThreads().run_ranges("heddle::convert", array.size(), [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t index = begin; index < end; ++index) copy[index] = static_cast<To>(array[index]);
    });
    result = copy;
  }
  return result;
}

}  // namespace detail

/// The matrix in the memory of `space`, with other types. Arrays that need no change are shared, not copied.
template <class Scalar, class Offset, class Space>
CsrMatrix<typename Space::memory_space, Scalar, Offset> convert(const Space& space, const HostMatrix& matrix) {
  if (matrix.entries() > std::numeric_limits<Offset>::max()) {
    throw OperandError("a matrix of " + std::to_string(matrix.entries()) + " entries needs 64-bit offsets");
  }
  return {matrix.rows(), matrix.columns(), detail::to_device(space, detail::converted<Offset>(matrix.row_offsets())),
          detail::to_device(space, matrix.column_indices()),
          detail::to_device(space, detail::converted<Scalar>(matrix.values()))};
}

}  // namespace heddle
