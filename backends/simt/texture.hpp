// What a texture reads, and how. A CUDA array is device memory like any other here, row after row.
#pragma once

#include <array>
#include <cstdint>

namespace heddle::simt {

// cudaChannelFormatDesc.
struct ChannelFormat {
  enum Kind : int { signed_integer, unsigned_integer, real };
  std::array<int, 4> bits;
  Kind kind;

  unsigned bytes() const { return (bits[0] + bits[1] + bits[2] + bits[3]) / 8; }
};

struct Image {
  std::uint64_t address = 0;
  ChannelFormat format{};
  std::array<std::uint64_t, 3> size{1, 1, 1};  // in texels; layers lie along the last axis
  std::uint64_t pitch = 0;
};

// The start of textureReference.
struct Sampling {
  enum Edge : int { wrap, clamp, mirror, border };
  int normalized_coordinates = 0;
  int interpolates = 0;
  std::array<Edge, 3> edges{};
};

struct Texture {
  Image image;
  Sampling sampling;
  const Sampling* reference = nullptr;  // the program's own, which it may change after binding, in place of `sampling`
  bool normalized_values = false;
  std::array<std::uint32_t, 4> border_color{};
};

}  // namespace heddle::simt
