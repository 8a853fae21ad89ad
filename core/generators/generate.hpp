// Seeded test matrices, named as on the command line: "stencil27:100", "rmat:20:16", "stencil7:50:constant".
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "heddle/core/csr_matrix.hpp"

namespace heddle {

struct GeneratorUsage {
  std::string form;
  std::string summary;
};

std::vector<GeneratorUsage> matrix_generators();

/// Whether `spec` starts with a generator's name.
bool is_generator(const std::string& spec);

/// The same spec and seed give the same matrix on any machine and with any number of threads. Throws InputError for a
/// malformed spec, or one too large for memory.
HostMatrix generate_matrix(const std::string& spec, std::uint64_t seed = 1);

}  // namespace heddle
