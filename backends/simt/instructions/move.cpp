// Instructions that move values between registers: mov in all its forms, special registers, selection, and conversion
// between generic addresses and those of one space.
#include "heddle/backends/simt/decode/symbols.hpp"
#include "heddle/backends/simt/instructions/lanes.hpp"

namespace heddle::simt {
namespace {

using ArgumentKind = ptx::Argument::Kind;

unsigned component(const Dimensions& dimensions, unsigned axis) {
  return axis == 0 ? dimensions.x : axis == 1 ? dimensions.y : dimensions.z;
}

// A special register that is the same in all lanes. The axis is 0, 1 or 2 for a name that ends in .x, .y or .z.
struct Uniform {
  std::string_view name;
  uint64_t (*value)(const Warp&, unsigned axis);
};

// Clocks count the warp's instructions, so that a run can be repeated exactly.
uint64_t clock_of(const Warp& warp, unsigned) { return warp.grid->machine.warp_instructions + warp.executed; }
uint64_t zero(const Warp&, unsigned) { return 0; }
uint64_t one(const Warp&, unsigned) { return 1; }
uint64_t block_index(const Warp& warp, unsigned axis) { return component(warp.block->index, axis); }
uint64_t grid_extent(const Warp& warp, unsigned axis) { return component(warp.grid->shape.grid, axis); }

constexpr Uniform uniforms[] = {
    {"%ntid", [](const Warp& warp, unsigned axis) -> uint64_t { return component(warp.grid->shape.block, axis); }},
    {"%ctaid", block_index},
    {"%nctaid", grid_extent},
    {"%warpid", [](const Warp& warp, unsigned) -> uint64_t { return warp.place.warp; }},
    {"%nwarpid",
     [](const Warp& warp, unsigned) -> uint64_t { return warp.grid->shape.device.warps_per_multiprocessor; }},
    {"%smid", [](const Warp& warp, unsigned) -> uint64_t { return warp.place.block.multiprocessor; }},
    {"%nsmid", [](const Warp& warp, unsigned) -> uint64_t { return warp.grid->shape.device.multiprocessors; }},
    {"%gridid", [](const Warp& warp, unsigned) { return warp.grid->machine.launches; }},
    {"%clock", clock_of},
    {"%clock64", clock_of},
    {"%globaltimer", clock_of},
    {"%globaltimer_lo", clock_of},
    {"%dynamic_smem_size", [](const Warp& warp, unsigned) { return warp.grid->shape.dynamic_shared_bytes; }},
    {"%total_smem_size",
     [](const Warp& warp, unsigned) {
       return warp.grid->dynamic_shared_offset + warp.grid->shape.dynamic_shared_bytes;
     }},
    // Cooperative groups find their workspaces in these three.
    {"%reserved_smem_offset_1", [](const Warp&, unsigned) -> uint64_t { return reserved_shared.offset; }},
    {"%envreg1", [](const Warp& warp, unsigned) { return warp.grid->workspace >> 32; }},
    {"%envreg2", [](const Warp& warp, unsigned) { return warp.grid->workspace; }},
    // Each block is a cluster of its own.
    {"%clusterid", block_index},
    {"%nclusterid", grid_extent},
    {"%cluster_ctaid", zero},
    {"%cluster_ctarank", zero},
    {"%cluster_nctaid", one},
    {"%cluster_nctarank", one},
};

template <class T>
void read_uniform(Warp& warp, const Instruction& instruction, Mask mask) {
  const T value = uniforms[instruction.target].value(warp, instruction.mode);
  assign<T>(warp, instruction.operands[0], mask, [value](int) { return value; });
}

void read_thread_index(Warp& warp, const Instruction& instruction, Mask mask) {
  const Dimensions& extent = warp.grid->shape.block;
  Dimensions index = thread_index(warp, 0);
  const unsigned axis = instruction.mode;
  const Operand& result = instruction.operands[0];
  if (index.x + warp_size <= extent.x) {
    const unsigned first = component(index, axis);
    const unsigned step = axis == 0 ? ~0U : 0;
    return assign<uint32_t>(warp, result, mask, [=](int lane) { return first + (lane & step); });
  }
  uint32_t values[warp_size];
  for (uint32_t& value : values) {
    value = component(index, axis);
    if (++index.x < extent.x) continue;
    index.x = 0;
    if (++index.y < extent.y) continue;
    index.y = 0;
    ++index.z;
  }
  blend(warp, result, values, mask);
}

constexpr std::string_view lane_registers[] = {"%laneid",      "%lanemask_eq", "%lanemask_lt",
                                               "%lanemask_le", "%lanemask_ge", "%lanemask_gt"};

void read_lane_register(Warp& warp, const Instruction& instruction, Mask mask) {
  for (const int lane : lanes_of(mask)) {
    const Mask own = lane_bit(lane);
    const Mask below = own - 1;
    const Mask values[] = {static_cast<Mask>(lane), own, below, below | own, ~below, ~(below | own)};
    warp.values<Mask>(instruction.operands[0])[lane] = values[instruction.mode];
  }
}

bool decode_special_register(Decoder& decoder, std::string_view name, Type type) {
  Instruction& instruction = decoder.instruction;
  if (name.size() > 2 && name[name.size() - 2] == '.' && name.back() >= 'x' && name.back() <= 'z') {
    instruction.mode = name.back() - 'x';
    name.remove_suffix(2);
  }
  if (name == "%tid") instruction.run = read_thread_index;
  for (const std::string_view& known : lane_registers) {
    if (known != name) continue;
    instruction.mode = &known - lane_registers;
    instruction.run = read_lane_register;
  }
  decoder.require(instruction.run == nullptr || type.bytes <= 4);
  for (const Uniform& known : uniforms) {
    if (known.name != name) continue;
    instruction.target = &known - uniforms;
    instruction.run = type.bytes == 8 ? read_uniform<uint64_t> : read_uniform<uint32_t>;
  }
  if (instruction.run != nullptr) decoder.result(decoder.argument(0), type);
  return instruction.run != nullptr;
}

template <class T>
void take_frame_address(Warp& warp, const Instruction& instruction, Mask mask) {
  const T address = instruction.displacement + warp.frame->local_base;
  assign<T>(warp, instruction.operands[0], mask, [address](int) { return address; });
}

// Where the source names a local variable or a call's parameter, whose address depends on the depth of calls.
bool decode_frame_address(Decoder& decoder, Type type, uint64_t window) {
  const ptx::Argument& source = decoder.argument(1);
  const std::optional<Place> place =
      source.kind == ArgumentKind::name ? decoder.symbols.find_place(source.name) : std::nullopt;
  if (!place || !place->in_frame) return false;
  decoder.result(decoder.argument(0), type);
  decoder.instruction.displacement = window + place->address + source.value;
  decoder.instruction.run = type.bytes == 8 ? take_frame_address<uint64_t> : take_frame_address<uint32_t>;
  return true;
}

// The whole is the first operand, and the parts follow.
void unpack(Warp& warp, const Instruction& instruction, Mask mask) {
  const unsigned width = instruction.type.width() / instruction.elements;
  for (unsigned part = 0; part < instruction.elements; ++part) {
    const Operand& result = instruction.operands[1 + part];
    const unsigned shift = part * width;
    if (instruction.type.bytes == 8) {
      const Source<uint64_t> whole(warp, instruction.operands[0]);
      assign<uint32_t>(warp, result, mask, [=](int lane) { return whole[lane] >> shift; });
    } else {
      const Source<uint32_t> whole(warp, instruction.operands[0]);
      assign<uint32_t>(warp, result, mask, [=](int lane) { return whole[lane] >> shift; });
    }
  }
}

uint64_t pack(const Instruction& instruction, const uint64_t* parts) {
  const unsigned width = instruction.type.width() / instruction.elements;
  uint64_t whole = 0;
  for (unsigned part = 0; part < instruction.elements; ++part) whole |= (parts[part] & low_bits(width)) << part * width;
  return whole;
}

void decode_vector_move(Decoder& decoder, Type type, bool unpacks) {
  const std::vector<ptx::Argument>& parts = decoder.argument(unpacks ? 0 : 1).items;
  decoder.require((parts.size() == 2 || parts.size() == 4) && type.bytes >= parts.size());
  decoder.instruction.elements = parts.size();
  const Type part_type{Type::bits, static_cast<uint8_t>(type.bytes / parts.size())};
  if (unpacks) {
    decoder.source(decoder.argument(1), type);
    for (const ptx::Argument& part : parts) decoder.result(part, part_type);
    decoder.instruction.run = unpack;
    return;
  }
  decoder.result(decoder.argument(0), type);
  for (const ptx::Argument& part : parts) decoder.source(part, part_type);
  if (part_type.bytes != 4) return decoder.lane_by_lane(pack);
  decoder.instruction.run =
      vectorized<uint64_t, uint32_t, uint32_t>([](uint32_t low, uint32_t high) { return uint64_t{high} << 32 | low; });
}

void decode_mov(Decoder& decoder) {
  const Type type = decoder.instruction.type = decoder.take_type();
  decoder.expect_arguments(2);
  const ptx::Argument& source = decoder.argument(1);
  const bool unpacks = decoder.argument(0).items.size() > 1;
  if (unpacks || source.items.size() > 1) return decode_vector_move(decoder, type, unpacks);
  if (type.is_predicate()) {
    compute<bool, bool>(decoder, [](bool value) { return value; });
    return;
  }
  if (!decoder.symbols.find_register(source.name) &&
      (decode_special_register(decoder, source.name, type) || decode_frame_address(decoder, type, 0))) {
    return;
  }
  decoder.bind(type, {type});
  const auto same = [](auto value) { return value; };
  decoder.instruction.run =
      type.bytes == 8 ? vectorized<uint64_t, uint64_t>(same) : vectorized<uint32_t, uint32_t>(same);
}

uint64_t window_of(Space space) {
  return space == Space::shared      ? shared_window
         : space == Space::local     ? local_window
         : space == Space::parameter ? parameter_window
                                     : 0;
}

void decode_cvta(Decoder& decoder) {
  const bool from_generic = decoder.take("to");
  const Space space = decoder.take_space();
  decoder.require(space != Space::generic && decoder.take_type().bytes == 8);
  if (!from_generic && decode_frame_address(decoder, b64, local_window)) return;
  decoder.bind(b64, {b64});
  decoder.constant(from_generic ? 0 - window_of(space) : window_of(space), b64);
  decoder.instruction.run =
      vectorized<uint64_t, uint64_t, uint64_t>([](uint64_t address, uint64_t shift) { return address + shift; });
}

void test_space(Warp& warp, const Instruction& instruction, Mask mask) {
  for (const int lane : lanes_of(mask)) {
    const uint64_t address = warp.read(instruction.operands[1], lane);
    const Allocation* allocation = warp.grid->machine.memory.find(address);
    Space space = allocation != nullptr && allocation->kind == MemoryKind::constant ? Space::constant : Space::global;
    for (const Space windowed : {Space::shared, Space::local, Space::parameter}) {
      if (address - window_of(windowed) < window_bytes) space = windowed;
    }
    // PTX has the parameter window lie within the global one.
    warp.write(instruction.operands[0], lane,
               space == instruction.space || (space == Space::parameter && instruction.space == Space::global));
  }
}

template <class T>
void select(Warp& warp, const Instruction& instruction, Mask mask) {
  const Source<T> chosen(warp, instruction.operands[1]);
  const Source<T> otherwise(warp, instruction.operands[2]);
  const Mask condition = warp.predicate(instruction.operands[3]);
  alignas(64) T selectors[warp_size];
  expand(condition, selectors);
  assign<T>(warp, instruction.operands[0], mask, [=, &selectors](int lane) {
    const T holds = selectors[lane];
    return (chosen[lane] & holds) | (otherwise[lane] & ~holds);
  });
}

}  // namespace

bool decode_move(Decoder& decoder) {
  Instruction& instruction = decoder.instruction;
  if (decoder.is("mov")) {
    decode_mov(decoder);
  } else if (decoder.is("cvta")) {
    decode_cvta(decoder);
  } else if (decoder.is("isspacep")) {
    instruction.space = decoder.take_space();
    decoder.bind(predicate_type, {b64});
    instruction.run = test_space;
  } else if (decoder.is("selp")) {
    const Type type = decoder.take_type();
    decoder.require(!type.is_predicate());
    decoder.bind(type, {type, type, predicate_type});
    instruction.run = type.bytes == 8 ? select<uint64_t> : select<uint32_t>;
  } else if (decoder.is("slct")) {
    const Type type = decoder.take_type();
    instruction.source_type = decoder.take_type();
    decoder.lane_by_lane(type, {type, type, instruction.source_type}, [](const Instruction& self, const uint64_t* in) {
      return (self.source_type.is_real() ? from_bits<float>(in[2]) >= 0 : from_bits<int32_t>(in[2]) >= 0) ? in[0]
                                                                                                          : in[1];
    });
  } else {
    return false;
  }
  return true;
}

}  // namespace heddle::simt
