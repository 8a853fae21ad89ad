// A request's sequences: their loading, and the options for that.
#pragma once

#include <string>

#include "heddle/core/host_sequence.hpp"
#include "heddle/perf/protocol.hpp"

namespace heddle::perf {

/// Adds the two inputs, --bytes, --format and the generators.
void add_sequence_inputs(WorkloadInfo& info);

/// The file or generator `input`, as the request's options and seed say.
HostSequence load_sequence(const Request& request, const std::string& input);

/// Such as "16569 (FASTA) by 16499 (FASTA) symbols".
std::string describe_sequences(const HostSequence& first, const HostSequence& second);

/// Writes the generated sequence that the request names, as FASTA.
void write_generated_sequence(const Request& request);

}  // namespace heddle::perf
