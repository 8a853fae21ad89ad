#include "heddle/algorithms/wavefront/tile.hpp"

#include <charconv>

#include "heddle/core/error.hpp"

namespace heddle {

Tile parse_tile(std::string_view text) {
  const auto read_side = [](std::string_view digits, int& side) {
    const char* const end = digits.data() + digits.size();
    return std::from_chars(digits.data(), end, side).ptr == end && side > 0;
  };
  Tile tile;
  const std::size_t cross = text.find_first_of("xX");
  if (cross == std::string_view::npos || !read_side(text.substr(0, cross), tile.width) ||
      !read_side(text.substr(cross + 1), tile.height))
    throw InputError(std::string(text), "expected WIDTHxHEIGHT, two whole numbers from 1 to 2147483647, as in 256x64");
  return tile;
}

std::string to_string(Tile tile) { return std::to_string(tile.width) + "x" + std::to_string(tile.height); }

}  // namespace heddle
