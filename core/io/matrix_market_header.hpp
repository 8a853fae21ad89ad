// The banner and the size line of a Matrix Market file.
#pragma once

#include <cstdint>

#include "heddle/core/assemble.hpp"
#include "heddle/core/io/text_source.hpp"

namespace heddle::detail {

struct MatrixMarketHeader {
  bool array = false;
  bool pattern = false;
  bool complex = false;
  bool hermitian = false;  ///< whether a mirrored entry is also conjugated
  Mirror mirror = Mirror::none;
  std::int32_t rows = 0;
  std::int32_t columns = 0;
  std::int64_t entries = 0;  ///< the data lines that should follow

  /// An array goes down each column, from the diagonal (or below it, if skew) where the rest is mirrored.
  std::int32_t top_row(std::int32_t column) const {
    return mirror == Mirror::none ? 0 : column + (mirror == Mirror::negated ? 1 : 0);
  }
};

/// Moves past comments and titles to the banner, and returns true, or to the first line of numbers or the end.
/// `see_skipped` is shown each line that is passed over.
bool find_banner(TextSource& source, const std::function<void(Fields)>& see_skipped = {});

/// The same, but a file without one is refused.
void require_banner(TextSource& source);

/// Why these rows and columns, and the entries of a coordinate file, cannot be taken, if they cannot.
using SizeCheck = std::function<std::optional<std::string>(const MatrixMarketHeader&, std::int64_t, std::int64_t)>;

/// Reads from the banner to the size line. Unless `check` is given, it refuses a matrix that cannot fit in memory.
MatrixMarketHeader read_header(TextSource& source, const SizeCheck& check = {}, bool allow_complex = false);

/// Reads the entries that follow the header of a real matrix.
HostMatrix read_matrix_body(TextSource& source, const MatrixMarketHeader& header);

}  // namespace heddle::detail
