// Matrices and vectors from files. These need Kokkos to be initialized, and use its host threads.
#pragma once

#include <cstdint>
#include <string>

#include "heddle/core/csr_matrix.hpp"

namespace heddle {

/// Reads a Matrix Market file: coordinate or array; real, integer or pattern; any symmetry; plain, compressed or in an
/// archive. Repeated entries are summed and stored zeros kept. Throws InputError with the file, the line and the cause.
HostMatrix read_matrix_market(const std::string& path);

/// Reads `size` numbers, given one to a line or as a Matrix Market row or column. Throws InputError.
HostArray<double> read_vector(const std::string& path, std::int32_t size);

/// The same, however many numbers there are. A gap such as n/a is refused, even where a heading could be.
HostArray<double> read_vector(const std::string& path);

}  // namespace heddle
