// Numbers as binary files hold them.
#pragma once

#include <cstdint>
#include <functional>

#include "heddle/core/io/input_file.hpp"

namespace heddle::detail {

struct NumberType {
  char kind;  ///< as NumPy's f, i and u, or B for bfloat16
  int bytes;  ///< 1, 2, 4 or 8; not 1 for f, and 2 for B
  bool big_endian = false;
};

/// The bits of a whole number of `bytes` bytes.
std::uint64_t stored_bits(const char* stored, int bytes, bool big_endian = false);

/// Reads up to `count` numbers, calling take(numbers, how many) for each few thousand. Returns how many the file had.
std::uint64_t read_numbers(InputFile& file, NumberType type, std::uint64_t count,
                           const std::function<void(const double*, std::size_t)>& take);

/// Whether nothing is left to read, which also makes a compressed file check its sum.
bool has_ended(InputFile& file);

}  // namespace heddle::detail
