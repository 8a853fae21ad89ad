// Joins form a tree, each path pointing at the innermost that expects it. A call is a join too, at the instruction
// after it, so lanes that return at different times go on together.
#include "heddle/backends/simt/execute/paths.hpp"

#include <algorithm>

#include "heddle/backends/simt/fault.hpp"
#include "heddle/backends/simt/program.hpp"

namespace heddle::simt {
namespace {

// Far deeper than a GPU's default stack of 1 KiB allows; it is here to stop endless recursion.
constexpr int deepest_call = 1024;
constexpr std::uint32_t largest_stack = 512 * 1024;
constexpr std::uint32_t frame_alignment = 64;

template <class Item, class IsSpare>
Item& spare_or_new(std::vector<std::unique_ptr<Item>>& pool, IsSpare is_spare) {
  for (const std::unique_ptr<Item>& item : pool) {
    if (is_spare(*item)) return *item;
  }
  return *pool.emplace_back(std::make_unique<Item>());
}

void let_go(Warp& warp, Join& join) {
  warp.paths.push_back({join.at, join.frame, join.outer, join.arrived});
  join.expected &= ~join.arrived;
  join.arrived = 0;
}

Join* common_join(Join* left, const Join* right) {
  for (; left != nullptr; left = left->outer) {
    for (const Join* other = right; other != nullptr; other = other->outer) {
      if (other == left) return left;
    }
  }
  return nullptr;
}

void grow_local_memory(Warp& warp, std::uint32_t bytes) {
  if (bytes <= warp.local_stride) return;
  const std::uint32_t stride = std::max(bytes, 2 * warp.local_stride);
  std::vector<std::uint32_t> larger(std::size_t{stride} / 4 * warp_size);
  for (int lane = 0; lane < warp_size && warp.local_stride != 0; ++lane) {
    std::memcpy(&larger[std::size_t{stride} / 4 * lane], warp.local(lane), warp.local_stride);
  }
  warp.local_memory = std::move(larger);
  warp.local_stride = stride;
}

bool same_sizes(const std::vector<Extent>& left, const std::vector<Extent>& right) {
  return std::equal(left.begin(), left.end(), right.begin(), right.end(),
                    [](Extent one, Extent other) { return one.size == other.size; });
}

void pass(Warp& warp, Mask lanes, const Frame& from, const std::vector<Extent>& sources, const Frame& to,
          const std::vector<Extent>& destinations) {
  for (const int lane : lanes_of(lanes)) {
    for (std::size_t index = 0; index < std::min(sources.size(), destinations.size()); ++index) {
      std::copy_n(warp.local(lane) + from.local_base + sources[index].offset, sources[index].size,
                  warp.local(lane) + to.local_base + destinations[index].offset);
    }
  }
}

Path enter_callee(Warp& warp, const Path& path, const Function& callee, Mask lanes) {
  const Instruction& instruction = *path.next;
  const Call& details = path.frame->function->calls[instruction.target];
  if (!same_sizes(details.arguments, callee.parameters) ||
      (!details.results.empty() && !same_sizes(details.results, callee.results))) {
    fail(warp, instruction, first_lane(lanes), concatenate("the call does not match ", demangle(callee.name)));
  }
  if (path.frame->depth >= deepest_call || path.frame->local_base > largest_stack) {
    fail(warp, instruction, first_lane(lanes), concatenate("stack overflow, ", path.frame->depth, " calls deep"));
  }
  Frame& frame = push_frame(warp, callee, path.frame, lanes);
  frame.call = &instruction;
  pass(warp, lanes, *path.frame, details.arguments, frame, callee.parameters);
  return {callee.code.data(), &frame, path.join, lanes};
}

}  // namespace

void expect_at(Warp& warp, Path& path, const Instruction* at) {
  if (path.join != nullptr && path.join->at == at && path.join->frame == path.frame) return;
  Join& join = spare_or_new(warp.joins, [](const Join& candidate) { return candidate.expected == 0; });
  join = {at, path.frame, path.join, path.lanes};
  path.join = &join;
}

void withdraw(Warp& warp, Mask lanes, Join* join, const Join* kept) {
  for (; join != kept; join = join->outer) {
    join->expected &= ~lanes;
    if (join->arrived != 0 && join->arrived == join->expected) let_go(warp, *join);
  }
}

bool release_a_join(Warp& warp) {
  Mask wanted = 0;
  for (const Path& path : warp.paths) {
    if (path.next->control != Control::collective) continue;
    for (const int lane : lanes_of(path.waiting)) wanted |= warp.members[lane];
  }
  // Best is one that holds lanes which a collective needs, and of those the innermost, which expects the fewest.
  const auto cost = [wanted](const Join& join) {
    return count_lanes(join.expected) + ((join.arrived & wanted) == 0 ? warp_size : 0);
  };
  Join* best = nullptr;
  for (const std::unique_ptr<Join>& join : warp.joins) {
    if (join->arrived != 0 && (best == nullptr || cost(*join) < cost(*best))) best = join.get();
  }
  if (best != nullptr) let_go(warp, *best);
  return best != nullptr;
}

void merge_paths(Warp& warp) {
  for (std::size_t kept = 0; kept < warp.paths.size(); ++kept) {
    for (std::size_t other = warp.paths.size(); --other > kept;) {
      const Path left = warp.paths[kept];
      const Path right = warp.paths[other];
      if (left.next != right.next || left.frame != right.frame || (left.waiting | right.waiting) != 0) continue;
      Join* join = common_join(left.join, right.join);
      warp.paths[kept] = {left.next, left.frame, join, left.lanes | right.lanes};
      warp.paths.erase(warp.paths.begin() + other);
      withdraw(warp, left.lanes, left.join, join);
      withdraw(warp, right.lanes, right.join, join);
    }
  }
}

Frame& push_frame(Warp& warp, const Function& function, Frame* caller, Mask lanes) {
  Frame& frame = spare_or_new(warp.frames, [](const Frame& candidate) { return candidate.lanes == 0; });
  frame.function = &function;
  frame.caller = caller;
  frame.lanes = lanes;
  frame.depth = caller == nullptr ? 0 : caller->depth + 1;
  frame.local_base =
      caller == nullptr ? 0 : round_up(caller->local_base + caller->function->frame_bytes, frame_alignment);
  frame.suspects.clear();
  const std::size_t lines = round_up(function.register_bytes, sizeof(Line)) / sizeof(Line);
  if (frame.registers.size() < lines) frame.registers.resize(lines);
  grow_local_memory(warp, frame.local_base + function.frame_bytes);
  if (function.local_bytes != 0) {
    for (const int lane : lanes_of(lanes)) fill_fresh(warp.local(lane) + frame.local_base, function.frame_bytes);
  }
  return frame;
}

bool call(Warp& warp, Path& path) {
  const Instruction& instruction = *path.next;
  expect_at(warp, path, path.next + 1);
  if (const Function* callee = path.frame->function->calls[instruction.target].callee) {
    path = enter_callee(warp, path, *callee, path.lanes);
    return true;
  }
  Kernel& kernel = warp.grid->kernel;
  for (Mask rest = path.lanes; rest != 0;) {
    const std::uint64_t address = warp.read(instruction.operands[0], first_lane(rest));
    Mask alike = 0;
    for (const int lane : lanes_of(rest))
      alike |= warp.read(instruction.operands[0], lane) == address ? lane_bit(lane) : 0;
    const Function* callee = kernel.program->function_at(kernel, address);
    if (callee == nullptr) {
      fail(warp, instruction, first_lane(rest),
           concatenate("call through ", hexadecimal(address), ", which is not the address of a device function"));
    }
    if (kernel.shared_bytes > warp.grid->dynamic_shared_offset) {
      fail(warp, instruction, first_lane(rest),
           "shared variables that a kernel reaches only through a function pointer are not supported");
    }
    warp.paths.push_back(enter_callee(warp, path, *callee, alike));
    rest &= ~alike;
  }
  return false;
}

void leave(Warp& warp, Path& path) {
  Frame& frame = *path.frame;
  Join* outer = path.join;
  while (outer != nullptr && outer->frame == &frame) outer = outer->outer;
  withdraw(warp, path.lanes, path.join, outer);
  pass(warp, path.lanes, frame, frame.function->results, *frame.caller,
       frame.caller->function->calls[frame.call->target].results);
  frame.lanes &= ~path.lanes;
  path = {frame.call + 1, frame.caller, outer, path.lanes};
}

}  // namespace heddle::simt
