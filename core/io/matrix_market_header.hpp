// The banner and the size line of a Matrix Market file.
#pragma once

#include <cstdint>

#include "heddle/core/assemble.hpp"
#include "heddle/core/io/text_source.hpp"

namespace heddle::detail {

struct MatrixMarketHeader {
  bool array = false;
  bool pattern = false;
  Mirror mirror = Mirror::none;
  std::int32_t rows = 0;
  std::int32_t columns = 0;
  std::int64_t entries = 0;  ///< the data lines that should follow
};

/// Moves past comments and titles to the banner, and returns true, or to the first line of numbers or the end.
bool find_banner(TextSource& source);

/// Reads from the banner to the size line. Sizes that cannot fit in memory are refused here.
MatrixMarketHeader read_header(TextSource& source);

}  // namespace heddle::detail
