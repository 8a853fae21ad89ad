// Complex matrices, and sets of real or complex vectors, from files. Each throws InputError with the file, the line and
// the cause, and reads the forms that read_matrix_market does.
#pragma once

#include <cstdint>
#include <string>
#include <variant>

#include "heddle/core/complex_matrix.hpp"

namespace heddle {

/// A Matrix Market file as what it is, real or complex. A hermitian file's mirrored entries are conjugated.
std::variant<HostMatrix, ComplexHostMatrix> read_any_matrix_market(const std::string& path);

/// The same, with a real file's imaginary parts zero.
ComplexHostMatrix read_complex_matrix_market(const std::string& path);

/// `count` vectors of `size` elements, from the columns of a Matrix Market file or from lines of `count` numbers.
/// Element i of vector k is at i * count + k.
HostArray<double> read_vectors(const std::string& path, std::int32_t size, int count);

/// The same, where a line may also have a real and an imaginary part for each vector.
HostArray<Kokkos::complex<double>> read_complex_vectors(const std::string& path, std::int32_t size, int count);

}  // namespace heddle
