// Branches, calls and the ends of threads. These only describe the transfer; the executor carries it out.
#include "heddle/backends/simt/decode/symbols.hpp"
#include "heddle/backends/simt/fault.hpp"
#include "heddle/backends/simt/instructions/lanes.hpp"
#include "heddle/backends/simt/instructions/system_calls.hpp"
#include "heddle/backends/simt/program.hpp"

namespace heddle::simt {
namespace {

std::vector<Extent> take_list(Decoder& decoder, std::size_t& index) {
  std::vector<Extent> extents;
  if (index >= decoder.argument_count() || decoder.argument(index).kind != ptx::Argument::Kind::list) return extents;
  for (const ptx::Argument& item : decoder.argument(index++).items) {
    const std::optional<Place> place = decoder.symbols.find_place(item.name);
    decoder.require(place && place->in_frame);
    extents.push_back({static_cast<uint32_t>(place->address), static_cast<uint32_t>(place->size)});
  }
  return extents;
}

void decode_call(Decoder& decoder) {
  Instruction& instruction = decoder.instruction;
  Kernel& kernel = decoder.symbols.kernel;
  Function& function = decoder.symbols.function;
  Call call;
  std::size_t index = 0;
  call.results = take_list(decoder, index);
  const ptx::Argument& target = decoder.argument(index++);
  call.arguments = take_list(decoder, index);

  instruction.control = Control::call;
  if (decoder.symbols.find_register(target.name)) {
    decoder.source(target, b64);
  } else if (const auto routine = kernel.program->find_routine(function.module, target.name);
             routine && !routine.declaration->body.empty() && !routine.declaration->is_kernel) {
    call.callee = &Program::require(kernel, routine);
  } else if (const SystemCall* system = find_system_call(target.name, call)) {
    instruction.control = system->returns ? Control::none : Control::stop;
    instruction.run = system->run;
  } else {
    throw Fault(
        concatenate("the device function ", demangle(target.name), " is not supported: no embedded PTX defines it"));
  }
  instruction.target = function.calls.size();
  function.calls.push_back(std::move(call));
}

}  // namespace

bool decode_control(Decoder& decoder) {
  if (!decoder.is_one_of({"bra", "brx", "call", "ret", "exit", "trap", "brkpt"})) return false;
  Instruction& instruction = decoder.instruction;
  Function& function = decoder.symbols.function;
  decoder.take("uni");
  if (decoder.is("bra")) {
    instruction.control = Control::branch;
    instruction.target = decoder.symbols.label(decoder.argument(0).name);
  } else if (decoder.is("brx")) {
    decoder.take("idx");
    decoder.source(decoder.argument(0), b32);
    instruction.control = Control::branch_table;
    instruction.target = function.branch_tables.size();
    function.branch_tables.push_back(decoder.symbols.branch_table(decoder.argument(1).name));
  } else if (decoder.is("call")) {
    decode_call(decoder);
  } else if (decoder.is_one_of({"ret", "exit"})) {
    instruction.control = decoder.is("exit") || function.routine->is_kernel ? Control::exit : Control::leave;
  } else {
    instruction.control = Control::stop;
    instruction.run = [](Warp& warp, const Instruction& self, Mask mask) {
      fail(warp, self, first_lane(mask), "the kernel trapped");
    };
  }
  return true;
}

}  // namespace heddle::simt
