// From entries in any order to compressed rows.
#pragma once

#include <cstdint>
#include <vector>

#include "heddle/core/csr_matrix.hpp"

namespace heddle::detail {

struct Triplet {
  std::int32_t row;
  std::int32_t column;
  double value;
};

/// What else an entry off the diagonal stands for.
enum class Mirror { none, same, negated };

/// The memory that assembly needs for each entry of the result, its input included.
constexpr int assembly_bytes_per_entry = 32;

/// Sorts the entries and sums repeated ones in the order given, so the result is the same for any number of threads.
/// With `once`, it keeps the first of them instead.
HostMatrix assemble(std::int32_t rows, std::int32_t columns, std::vector<std::vector<Triplet>> batches, Mirror mirror,
                    bool once = false);

}  // namespace heddle::detail
