// suld.b and sust.b, which load and store an array's bytes as they are. Their operands are the surface, the values, and
// the coordinates with any layer last; x counts bytes. Each is a request to global memory.
#include "heddle/backends/simt/instructions/surface.hpp"

#include <algorithm>

#include "heddle/backends/simt/execute/access.hpp"
#include "heddle/backends/simt/instructions/lanes.hpp"

namespace heddle::simt {
namespace {

// Instruction::mode says what happens beyond the surface.
enum SurfaceEdge : uint32_t { traps, clamps, gives_zero };

std::optional<uint64_t> place_on_surface(Warp& warp, const Instruction& instruction, int lane, unsigned bytes) {
  const auto& surfaces = warp.grid->machine.textures;
  const auto found = surfaces.find(address_of(warp, instruction, lane));
  if (found == surfaces.end()) fail(warp, instruction, lane, "access to a surface that was never created");
  const Image& image = found->second.image;
  const std::array<int64_t, 3> last{static_cast<int64_t>(image.pitch) - bytes, static_cast<int64_t>(image.size[1]) - 1,
                                    static_cast<int64_t>(image.size[2]) - 1};
  std::array<int64_t, 3> at{};
  for (std::size_t axis = 0; axis < at.size(); ++axis) {
    const auto given = static_cast<int32_t>(warp.read(instruction.operands[1 + instruction.elements + axis], lane));
    at[axis] = std::max<int64_t>(0, std::min<int64_t>(given, last[axis]));
    if (at[axis] == given || instruction.mode == clamps) continue;
    if (instruction.mode == traps) fail(warp, instruction, lane, "access beyond the edge of a surface");
    return std::nullopt;
  }
  return image.address + (at[2] * image.size[1] + at[1]) * image.pitch + at[0];
}

void access_surface(Warp& warp, const Instruction& instruction, Mask mask) {
  const unsigned size = instruction.type.bytes, bytes = size * instruction.elements;
  std::array<uint64_t, warp_size> addresses{};
  Mask within = 0;
  ++warp.work;
  for (const int lane : lanes_of(mask)) {
    std::array<std::byte, 4 * sizeof(uint64_t)> nothing{};
    std::byte* place = nothing.data();
    if (const std::optional<uint64_t> address = place_on_surface(warp, instruction, lane, bytes)) {
      place = locate_range(warp, instruction, lane, Space::global, instruction.access, *address, bytes, bytes);
      addresses[lane] = *address;
      within |= lane_bit(lane);
    }
    for (unsigned element = 0; element < instruction.elements; ++element, place += size) {
      const Operand& operand = instruction.operands[1 + element];
      uint64_t value = 0;
      if (operand.written) {
        std::memcpy(&value, place, size);
        warp.write(operand, lane, value);
      } else {
        value = warp.read(operand, lane);
        std::memcpy(place, &value, size);
      }
    }
  }
  if (warp.grid->observed && within != 0)
    announce_request(warp, instruction, Space::global, instruction.access, bytes, within, addresses.data());
}

std::vector<ptx::Argument> items_of(const ptx::Argument& given) {
  return given.kind == ptx::Argument::Kind::list ? given.items : std::vector{given};
}

}  // namespace

bool decode_surface(Decoder& decoder) {
  if (!decoder.is_one_of({"suld", "sust"})) return false;
  Instruction& instruction = decoder.instruction;
  const bool stores = decoder.is("sust");
  const int geometry = decoder.take_one_of({"1d", "2d", "3d", "a1d", "a2d"});
  decoder.require(geometry >= 0 && decoder.take("b"));
  decoder.take_all_of({"ca", "cg", "cs", "cv", "wb", "wt"});
  instruction.mode = std::max(0, decoder.take_one_of({"trap", "clamp", "zero"}));
  instruction.elements = 1 << (1 + decoder.take_one_of({"v2", "v4"}));
  instruction.type = decoder.take_type();
  instruction.access = stores ? Access::store : Access::load;
  instruction.space = Space::global;
  instruction.run = access_surface;

  decoder.expect_arguments(2);
  ptx::Argument surface = decoder.argument(stores ? 0 : 1);
  const std::vector<ptx::Argument> values = items_of(decoder.argument(stores ? 1 : 0));
  decoder.require(surface.items.size() == 1 && values.size() == instruction.elements);
  const std::vector<ptx::Argument> coordinates = items_of(surface.items[0]);
  surface.items.clear();
  instruction.displacement = decoder.address(surface);
  for (const ptx::Argument& value : values)
    stores ? decoder.source(value, instruction.type, true) : decoder.result(value, instruction.type, true);
  // Which of the coordinates is x, y and z, for each geometry.
  constexpr int axes[5][3] = {{0, -1, -1}, {0, 1, -1}, {0, 1, 2}, {1, -1, 0}, {1, 2, 0}};
  for (const int index : axes[geometry]) {
    decoder.require(index < static_cast<int>(coordinates.size()));
    if (index < 0) {
      decoder.constant(0, b32);
    } else {
      decoder.source(coordinates[index], b32);
    }
  }
  return true;
}

}  // namespace heddle::simt
