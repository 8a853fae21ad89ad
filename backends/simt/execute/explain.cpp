// Words the place where a thread went wrong: kernel, thread, block, instruction and source line.
#include "heddle/backends/simt/execute/warp.hpp"
#include "heddle/backends/simt/fault.hpp"
#include "heddle/backends/simt/ptx/one_line.hpp"

namespace heddle::simt {
namespace {

std::string triple(const Dimensions& index) { return concatenate("(", index.x, ", ", index.y, ", ", index.z, ")"); }

}  // namespace

Dimensions thread_index(const Warp& warp, int lane) {
  const Dimensions& extent = warp.grid->shape.block;
  const unsigned thread = warp.place.warp * warp_size + lane;
  return {thread % extent.x, thread / extent.x % extent.y, thread / extent.x / extent.y};
}

std::string source_of(const Function& function, const Instruction& instruction) {
  // The compiler gives line 0 to what it cannot place; the nearest line before is the best guess.
  int source = function.describe(instruction).source;
  while (source > 0 && function.sources[source].line == 0) --source;
  if (source < 0) return "line unknown (compile with -lineinfo)";
  std::string text;
  for (; source >= 0; source = function.sources[source].inlined_at) {
    const SourceLine& line = function.sources[source];
    text += concatenate(text.empty() ? "" : "\n    inlined at ", line.file, ":", line.line);
  }
  return text;
}

std::string explain(const Warp& warp, const Function& function, const Instruction& instruction, int lane,
                    const std::string& problem) {
  std::string text = concatenate(
      problem, "\n  kernel: ", warp.grid->shape.name, "\n  thread: ", triple(thread_index(warp, lane)), " of block ",
      triple(warp.block->index), "\n  instruction: ", on_one_line(function.describe(instruction).text));
  if (&function != &warp.grid->kernel.entry()) text += concatenate("\n  function: ", demangle(function.name));
  // The math library has no lines however the program was compiled.
  const bool in_library = function.sources.empty() && !warp.grid->kernel.entry().sources.empty();
  return text + "\n  source: " + (in_library ? "line unknown" : source_of(function, instruction));
}

void fail(const Warp& warp, const Instruction& instruction, int lane, const std::string& problem) {
  constexpr int most_callers = 8;
  std::string text = explain(warp, *warp.frame->function, instruction, lane, problem);
  const Frame* frame = warp.frame;
  for (int shown = 0; frame->caller != nullptr && shown < most_callers; frame = frame->caller, ++shown) {
    const Function& caller = *frame->caller->function;
    if (!caller.sources.empty()) text += "\n    called at " + source_of(caller, *frame->call);
  }
  throw Fault(text);
}

}  // namespace heddle::simt
