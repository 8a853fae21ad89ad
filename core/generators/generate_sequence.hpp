// Seeded test sequences, named as on the command line: "dna:100000", "dna:100000:99", "protein:5000:0".
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "heddle/core/generators/generate.hpp"
#include "heddle/core/host_sequence.hpp"

namespace heddle {

std::vector<GeneratorUsage> sequence_generators();

/// KIND:LENGTH is uniformly random. KIND:LENGTH:PERCENT is a copy of it in which each symbol is kept with that chance,
/// and otherwise replaced, dropped or given a new one before it; with 0 it is unrelated. The same spec and seed give
/// the same sequence on any machine. Throws InputError for a malformed spec, or one too large for memory.
HostSequence generate_sequence(const std::string& spec, std::uint64_t seed = 1);

}  // namespace heddle
