// Matrices and vectors to files, in the shortest digits that read back exactly. A name that ends in .gz, .bz2, .xz or
// .zst is compressed. These write in place and throw Error on failure: to replace a file safely, write beside it and
// rename.
#pragma once

#include <string>

#include "heddle/core/csr_matrix.hpp"

namespace heddle {

/// Matrix Market, as coordinate real general.
void write_matrix_market(const std::string& path, const HostMatrix& matrix);

/// A number a line.
void write_vector(const std::string& path, const HostArray<const double>& vector);

}  // namespace heddle
