// The rectangles into which a doubly nested loop is cut.
#pragma once

#include <string>
#include <string_view>

namespace heddle {

/// Without a width and a height, it leaves the choice to the model.
struct Tile {
  int width = 0;   ///< columns: steps of the inner loop
  int height = 0;  ///< rows: steps of the outer loop

  bool given() const { return width != 0 || height != 0; }
  friend bool operator==(Tile a, Tile b) { return a.width == b.width && a.height == b.height; }
  friend bool operator!=(Tile a, Tile b) { return !(a == b); }
};

/// Reads "WxH". Throws InputError.
Tile parse_tile(std::string_view text);

std::string to_string(Tile tile);

}  // namespace heddle
