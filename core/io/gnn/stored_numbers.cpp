#include "heddle/core/io/gnn/stored_numbers.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <vector>

namespace heddle::detail {
namespace {

template <class Real, class Bits>
double real_of(Bits bits) {
  Real value;
  std::memcpy(&value, &bits, sizeof value);
  return value;
}

double half_of(std::uint64_t bits) {
  const auto exponent = static_cast<int>(bits >> 10 & 31);
  const auto fraction = static_cast<double>(bits & 1023);
  const double special = fraction == 0 ? HUGE_VAL : std::nan("");
  const double size = exponent == 31  ? special
                      : exponent == 0 ? std::ldexp(fraction, -24)
                                      : std::ldexp(1024 + fraction, exponent - 25);
  return bits >> 15 != 0 ? -size : size;
}

template <int bytes>
void decode_numbers(NumberType type, const char* stored, std::size_t count, double* numbers) {
  constexpr int spare = 64 - 8 * bytes;
  for (std::size_t index = 0; index < count; ++index) {
    const std::uint64_t bits = stored_bits(stored + index * bytes, bytes, type.big_endian);
    if (type.kind == 'f') {
      numbers[index] = bytes == 2   ? half_of(bits)
                       : bytes == 4 ? real_of<float>(static_cast<std::uint32_t>(bits))
                                    : real_of<double>(bits);
    } else if (type.kind == 'B') {
      numbers[index] = real_of<float>(static_cast<std::uint32_t>(bits << 16));
    } else if (type.kind == 'i') {
      numbers[index] = static_cast<double>(static_cast<std::int64_t>(bits << spare) >> spare);
    } else {
      numbers[index] = static_cast<double>(bits);
    }
  }
}

}  // namespace

std::uint64_t stored_bits(const char* stored, int bytes, bool big_endian) {
  std::uint64_t bits = 0;
  for (int byte = 0; byte < bytes; ++byte) bits |= std::uint64_t{static_cast<unsigned char>(stored[byte])} << 8 * byte;
  return big_endian ? __builtin_bswap64(bits) >> (64 - 8 * bytes) : bits;
}

std::uint64_t read_numbers(InputFile& file, NumberType type, std::uint64_t count,
                           const std::function<void(const double*, std::size_t)>& take) {
  const auto decode = type.bytes == 1   ? decode_numbers<1>
                      : type.bytes == 2 ? decode_numbers<2>
                      : type.bytes == 4 ? decode_numbers<4>
                                        : decode_numbers<8>;
  std::vector<double> numbers(std::min<std::uint64_t>(count, 1 << 13));
  std::vector<char> stored(numbers.size() * type.bytes);
  std::uint64_t done = 0;
  while (done < count) {
    const std::size_t wanted = std::min<std::uint64_t>(numbers.size(), count - done);
    const std::size_t found = file.read(stored.data(), wanted * type.bytes) / type.bytes;
    decode(type, stored.data(), found, numbers.data());
    take(numbers.data(), found);
    done += found;
    if (found < wanted) break;
  }
  return done;
}

bool has_ended(InputFile& file) {
  char extra = 0;
  return file.read(&extra, 1) == 0;
}

}  // namespace heddle::detail
