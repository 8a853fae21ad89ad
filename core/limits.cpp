#include "heddle/core/limits.hpp"

#include "heddle/backends/host_machine.hpp"
#include "heddle/core/text.hpp"

namespace heddle::detail {

std::optional<std::string> why_too_large(double rows, double columns, double entries, int peak_bytes_per_entry) {
  const std::string shape = "a matrix of " + fixed(rows, 0) + " rows and " + fixed(columns, 0) + " columns";
  if (rows > max_dimension || columns > max_dimension) {
    return shape + " is past the limit of " + std::to_string(max_dimension) + " each way";
  }
  constexpr double bytes_per_row = 32;     // offsets in two widths, y, and a plan's share
  constexpr double bytes_per_column = 16;  // x in two precisions, and a plan's share
  const double needed = rows * bytes_per_row + columns * bytes_per_column + entries * peak_bytes_per_entry;
  const auto available = static_cast<double>(host_memory_bytes());
  if (needed <= available) return std::nullopt;
  return shape + " with " + fixed(entries, 0) + " entries needs about " + fixed(needed / 1e9, 1) +
         " GB of memory, and there are " + fixed(available / 1e9, 1);
}

}  // namespace heddle::detail
