// Any product's operands on the host, and the check of its result. Values are plain doubles, a complex one being two,
// so that this is compiled once for all types.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "heddle/algorithms/sparse/spmv_options.hpp"
#include "heddle/core/complex_matrix.hpp"

namespace heddle::perf {

using AnyMatrix = std::variant<HostMatrix, ComplexHostMatrix>;

struct HostProduct {
  /// With no file, element j of vector k is 1 + (j + k) mod 7. Throws InputError.
  HostProduct(const AnyMatrix& any, SpmvOperation applied, int count, const std::optional<std::string>& x_file);

  /// The first element of y that is wrong by more than rounding in f32 or f64 explains, in words.
  std::optional<std::string> first_mismatch(const std::vector<double>& y, bool single) const;

  /// A line for each row of y.
  void write(const std::string& path, const std::vector<double>& y) const;

  std::string describe() const;
  std::int64_t entries() const { return static_cast<std::int64_t>(indices.size()); }
  std::int64_t x_size() const { return operation == SpmvOperation::plain ? columns : rows; }
  std::int64_t y_size() const { return operation == SpmvOperation::plain ? rows : columns; }

  AnyMatrix matrix;
  SpmvOperation operation;
  int vectors;
  int parts;  ///< 2 if complex
  std::int32_t rows = 0;
  std::int32_t columns = 0;
  HostArray<const std::int64_t> offsets;
  HostArray<const std::int32_t> indices;
  HostArray<const double> values;
  std::vector<double> x;  ///< like y, by element, then by vector, then by part
};

}  // namespace heddle::perf
