// tex, in one to three dimensions and in layers. Its operands are the texture, four results, and the coordinates with
// any layer first. Each texel that it reads is a load from global memory: one, or two for each interpolated axis.
#include "heddle/backends/simt/execute/access.hpp"
#include "heddle/backends/simt/instructions/rounding.hpp"

namespace heddle::simt {
namespace {

// Instruction::mode holds the number of axes in its low two bits.
constexpr uint32_t layered = 4;
constexpr std::size_t first_coordinate = 5;
constexpr int most_corners = 8;
constexpr int64_t outside = -1;

using Texel = std::array<uint32_t, 4>;

// The two texels round a coordinate, and the weight of the second.
struct Neighbours {
  std::array<int64_t, 2> places{};
  float weight = 0;
};

int64_t within(int64_t place, int64_t size, Sampling::Edge edge) {
  if (place >= 0 && place < size) return place;
  if (edge == Sampling::border) return outside;
  if (edge == Sampling::clamp) return place < 0 ? 0 : size - 1;
  const int64_t folded = (place % (2 * size) + 2 * size) % (2 * size);
  return folded < size ? folded : edge == Sampling::wrap ? folded - size : 2 * size - 1 - folded;
}

Neighbours neighbours_of(float coordinate, int64_t size, const Sampling& sampling, int axis) {
  constexpr float weight_steps = 256;  // the hardware's weights have eight bits after the point
  constexpr float farthest = 0x1p40F;
  Sampling::Edge edge = sampling.edges[axis];
  if (sampling.normalized_coordinates != 0) {
    coordinate *= static_cast<float>(size);
  } else if (edge != Sampling::border) {
    edge = Sampling::clamp;
  }
  coordinate = std::isnan(coordinate) ? 0 : std::clamp(coordinate, -farthest, farthest);
  if (sampling.interpolates != 0) coordinate -= 0.5F;
  const float below = std::floor(coordinate);
  const auto place = static_cast<int64_t>(below);
  return {{within(place, size, edge), within(place + 1, size, edge)},
          std::round((coordinate - below) * weight_steps) / weight_steps};
}

Texel unpack(const std::byte* bytes, const Texture& texture) {
  const ChannelFormat& format = texture.image.format;
  const int width = format.bits[0];
  Texel texel{};
  for (int channel = 0; channel < 4 && format.bits[channel] != 0; ++channel, bytes += width / 8) {
    uint32_t& value = texel[channel];
    std::memcpy(&value, bytes, width / 8);
    if (width == 32) continue;
    const bool has_sign = format.kind == ChannelFormat::signed_integer;
    if (has_sign) value = static_cast<int32_t>(value << (32 - width)) >> (32 - width);
    if (format.kind == ChannelFormat::real) {
      value = to_bits(static_cast<float>(widen(value, {Type::half, 2})));
    } else if (texture.normalized_values) {
      const auto largest = static_cast<float>((1 << (has_sign ? width - 1 : width)) - 1);
      value = to_bits(std::max(-1.0F, static_cast<float>(static_cast<int32_t>(value)) / largest));
    }
  }
  return texel;
}

// The texels that one instruction reads, corner by corner.
struct Requests {
  std::array<Mask, most_corners> lanes{};
  std::array<std::array<uint64_t, warp_size>, most_corners> addresses{};
};

Texel sample(Warp& warp, const Instruction& instruction, int lane, const Texture& texture, Requests& requests) {
  const Image& image = texture.image;
  const Sampling& sampling = texture.reference != nullptr ? *texture.reference : texture.sampling;
  const bool by_index = !instruction.source_type.is_real();
  const int axes = static_cast<int>(instruction.mode & 3);
  const Operand* coordinate = &instruction.operands[first_coordinate];
  std::array<Neighbours, 3> near{};
  if ((instruction.mode & layered) != 0)
    near[2].places[0] = static_cast<int64_t>(std::min(warp.read(*coordinate++, lane), image.size[2] - 1));
  for (int axis = 0; axis < axes; ++axis) {
    const uint64_t bits = warp.read(*coordinate++, lane);
    const auto size = static_cast<int64_t>(image.size[axis]);
    near[axis] = by_index ? Neighbours{{within(static_cast<int32_t>(bits), size, Sampling::border)}}
                          : neighbours_of(from_bits<float>(bits), size, sampling, axis);
  }
  const int corners = by_index || sampling.interpolates == 0 ? 1 : 1 << axes;
  std::array<float, 4> blend{};
  for (int corner = 0; corner < corners; ++corner) {
    std::array<int64_t, 3> at{};
    float weight = 1;
    for (int axis = 0; axis < 3; ++axis) {
      const int side = corner >> axis & 1;
      at[axis] = near[axis].places[side];
      weight *= side == 0 ? 1 - near[axis].weight : near[axis].weight;
    }
    Texel texel = by_index ? Texel{} : texture.border_color;
    if (std::count(at.begin(), at.end(), outside) == 0) {
      const unsigned bytes = image.format.bytes();
      const uint64_t address = image.address + (at[2] * image.size[1] + at[1]) * image.pitch + at[0] * bytes;
      texel =
          unpack(locate_range(warp, instruction, lane, Space::global, Access::load, address, bytes, bytes), texture);
      requests.lanes[corner] |= lane_bit(lane);
      requests.addresses[corner][lane] = address;
    }
    if (corners == 1) return texel;
    for (int channel = 0; channel < 4 && weight != 0; ++channel)
      blend[channel] += weight * from_bits<float>(texel[channel]);
  }
  Texel texel;
  std::memcpy(texel.data(), blend.data(), sizeof texel);
  return texel;
}

// Lanes may name different textures.
void fetch_texels(Warp& warp, const Instruction& instruction, Mask mask) {
  const auto& textures = warp.grid->machine.textures;
  ++warp.work;
  while (mask != 0) {
    const uint64_t handle = address_of(warp, instruction, first_lane(mask));
    const auto found = textures.find(handle);
    if (found == textures.end())
      fail(warp, instruction, first_lane(mask), "read of a texture that is not bound, or was never created");
    Requests requests;
    for (const int lane : lanes_of(mask)) {
      if (address_of(warp, instruction, lane) != handle) continue;
      const Texel texel = sample(warp, instruction, lane, found->second, requests);
      for (int channel = 0; channel < 4; ++channel) warp.write(instruction.operands[1 + channel], lane, texel[channel]);
      mask &= ~lane_bit(lane);
    }
    for (int corner = 0; corner < most_corners && warp.grid->observed; ++corner) {
      if (requests.lanes[corner] == 0) continue;
      announce_request(warp, instruction, Space::global, Access::load, found->second.image.format.bytes(),
                       requests.lanes[corner], requests.addresses[corner].data());
    }
  }
}

}  // namespace

bool decode_texture(Decoder& decoder) {
  if (!decoder.is("tex")) return false;
  Instruction& instruction = decoder.instruction;
  const int geometry = decoder.take_one_of({"1d", "2d", "3d", "a1d", "a2d"});
  decoder.require(geometry >= 0 && decoder.take("v4"));
  instruction.mode = geometry < 3 ? geometry + 1 : (geometry - 2) | layered;
  instruction.access = Access::load;
  instruction.space = Space::global;
  instruction.type = decoder.take_type();
  instruction.source_type = decoder.take_type();
  instruction.run = fetch_texels;
  decoder.expect_arguments(2);
  const ptx::Argument& results = decoder.argument(0);
  ptx::Argument texture = decoder.argument(1);
  decoder.require(instruction.type.bytes == 4 && results.items.size() == 4 && texture.items.size() == 1);
  const ptx::Argument given = std::move(texture.items[0]);
  texture.items.clear();
  instruction.displacement = decoder.address(texture);
  for (const ptx::Argument& result : results.items) decoder.result(result, b32);
  const std::vector<ptx::Argument> coordinates = given.items.empty() ? std::vector{given} : given.items;
  const std::size_t count = (instruction.mode & 3) + (geometry < 3 ? 0 : 1);
  decoder.require(coordinates.size() >= count);
  for (std::size_t index = 0; index < count; ++index)
    decoder.source(coordinates[index], index == 0 && geometry >= 3 ? b32 : instruction.source_type);
  return true;
}

}  // namespace heddle::simt
