// Sequences from files. This needs Kokkos to be initialized.
#pragma once

#include <string>

#include "heddle/core/host_sequence.hpp"

namespace heddle {

enum class SequenceFormat { automatic, fasta, fastq, text };

struct SequenceReadOptions {
  SequenceFormat format = SequenceFormat::automatic;
  bool bytes = false;  ///< whether the symbols of a text are its bytes, so that it need not be UTF-8
};

/// The first record of FASTA or FASTQ, in upper case. Of any other file, the code points of its UTF-8 text, less a
/// byte-order mark and one final line end. The file may be empty, compressed or in an archive. Throws InputError with
/// the file, the line and the cause.
HostSequence read_sequence(const std::string& path, const SequenceReadOptions& options = {});

}  // namespace heddle
