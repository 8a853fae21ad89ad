// Lanes that wait for others. At a collective (a shuffle, a vote, __syncwarp) each lane leaves its value and its member
// mask with the warp, and gets its result when every member that has not exited waits at the same kind of instruction
// with the same mask. At a barrier a warp counts as arrived once all its remaining lanes are there.
#include "heddle/backends/simt/execute/paths.hpp"
#include "heddle/backends/simt/fault.hpp"
#include "heddle/backends/simt/instructions/lanes.hpp"

namespace heddle::simt {
namespace {

BarrierKind kind_of(const Instruction& barrier) { return static_cast<BarrierKind>(barrier.mode & ~aligned_barrier); }

Mask lanes_waiting_at_the_like(const Warp& warp, const Instruction& instruction) {
  Mask lanes = 0;
  for (const Path& path : warp.paths) {
    if (path.next->run == instruction.run && path.next->mode == instruction.mode) lanes |= path.waiting;
  }
  return lanes;
}

Mask missing_members(const Warp& warp, int lane, Mask present) {
  const Mask members = warp.members[lane] & warp.live;
  Mask missing = members & ~present;
  for (const int member : lanes_of(members & present)) {
    if ((warp.members[member] & warp.live) != members) missing |= lane_bit(member);
  }
  return missing;
}

std::string whereabouts(Warp& warp, const Path& path) {
  const Function& function = *path.frame->function;
  return concatenate("\n  lanes ", hexadecimal(path.waiting), " of warp ", warp.place.warp, " wait at '",
                     function.describe(*path.next).text, "', ", source_of(function, *path.next));
}

[[noreturn]] void fail_in_warp(Warp& warp, const Path& stuck, const std::string& problem) {
  std::string message = explain(warp, *stuck.frame->function, *stuck.next, first_lane(stuck.waiting), problem);
  for (const Path& path : warp.paths) message += whereabouts(warp, path);
  throw Fault(message);
}

void resume(Warp& warp, const Barrier& barrier) {
  for (Path& path : warp.paths) {
    const BarrierKind kind = kind_of(*path.next);
    if (kind != BarrierKind::wait && kind != BarrierKind::arrive) {
      const std::uint32_t result = kind == BarrierKind::all ? barrier.votes == barrier.voters : barrier.votes;
      warp.enter(*path.frame);
      for (const int lane : lanes_of(path.lanes)) warp.write(path.next->operands[3], lane, result);
    }
    path.waiting = 0;
    ++path.next;
  }
  warp.at_barrier = false;
  merge_paths(warp);
}

// Hardware only counts arrivals, so this completes there too; but CUDA leaves it undefined and it is seldom meant.
void warn_of_mismatch(Warp& warp, const Path& path, const Barrier& barrier) {
  const Function& function = *path.frame->function;
  warp.grid->machine.warn(concatenate("threads of one block meet at different __syncthreads() calls in ",
                                      warp.grid->shape.name, ": ", source_of(function, *path.next), " and ",
                                      source_of(*barrier.function, *barrier.instruction)));
}

}  // namespace

bool arrive_at_collective(Warp& warp, Path& path) {
  const Instruction& instruction = *path.next;
  const Mask lanes = path.lanes;
  const Operand& value = instruction.operands[1];
  const Mask* masks = warp.values<Mask>(instruction.operands[0]);
  Mask needed = 0;
  Mask strangers = 0;
  if ((instruction.mode & without_members) != 0) {
    for (const int lane : lanes_of(lanes)) warp.members[lane] = lanes;
  } else if (instruction.operands[0].bank == Operand::constants && masks[0] == lanes && lanes == all_lanes) {
    warp.members.fill(all_lanes);
  } else {
    HEDDLE_INDEPENDENT_LANES
    for (int lane = 0; lane < warp_size; ++lane) {
      const Mask here = lane_select(lanes, lane);
      warp.members[lane] = (masks[lane] & here) | (warp.members[lane] & ~here);
      needed |= masks[lane] & here;
      strangers |= ~masks[lane] & lanes & lane_bits[lane];
    }
  }
  if (strangers != 0) {
    fail(warp, instruction, first_lane(strangers),
         concatenate("lane ", first_lane(strangers), " is not in its own member mask, ",
                     hexadecimal(masks[first_lane(strangers)])));
  }
  if (value.lane_bytes == 4 && lanes == all_lanes) {
    const std::uint32_t* values = warp.values<std::uint32_t>(value);
    HEDDLE_INDEPENDENT_LANES
    for (int lane = 0; lane < warp_size; ++lane) warp.offered[lane] = values[lane];
  } else {
    for (const int lane : lanes_of(lanes)) warp.offered[lane] = warp.read(value, lane);
  }
  if ((needed & warp.live & ~lanes) == 0) {
    instruction.run(warp, instruction, lanes);
    ++path.next;
    return true;
  }
  path.waiting = lanes;
  warp.paths.push_back(path);
  return false;
}

bool serve_collectives(Warp& warp) {
  Mask served = 0;
  for (const Path& path : warp.paths) {
    if (path.waiting == 0 || path.next->control != Control::collective) continue;
    const Mask present = lanes_waiting_at_the_like(warp, *path.next);
    for (Mask rest = path.waiting & ~served; rest != 0;) {
      const int lane = first_lane(rest);
      const bool complete = missing_members(warp, lane, present) == 0;
      if (complete) served |= warp.members[lane] & warp.live;
      rest &= complete ? ~served : ~lane_bit(lane);
    }
  }
  if (served == 0) return false;
  for (Path& path : warp.paths) {
    if ((path.waiting & served) == 0) continue;
    warp.enter(*path.frame);
    path.next->run(warp, *path.next, path.waiting & served);
    path.waiting &= ~served;
    if (path.waiting == 0) ++path.next;
  }
  merge_paths(warp);
  return true;
}

bool split_served_paths(Warp& warp) {
  for (Path& path : warp.paths) {
    if (path.waiting == 0 || path.waiting == path.lanes) continue;
    const Path served{path.next + 1, path.frame, path.join, path.lanes & ~path.waiting};
    path.lanes = path.waiting;
    warp.paths.push_back(served);
    return true;
  }
  return false;
}

void arrive_at_barrier(Warp& warp) {
  for (const Path& path : warp.paths) {
    if (path.next->control != Control::collective) continue;
    const int lane = first_lane(path.waiting);
    const Mask missing = missing_members(warp, lane, lanes_waiting_at_the_like(warp, *path.next));
    fail_in_warp(warp, path,
                 concatenate("a warp-level barrier cannot complete: lanes ", hexadecimal(missing), " of its mask ",
                             hexadecimal(warp.members[lane]), " never come to it"));
  }
  Block& block = *warp.block;
  Barrier* barrier = nullptr;
  bool waits = false;
  for (const Path& path : warp.paths) {
    const Instruction& instruction = *path.next;
    warp.enter(*path.frame);
    const std::uint64_t number = warp.read(instruction.operands[0], first_lane(path.lanes));
    const std::uint64_t threads = warp.read(instruction.operands[1], first_lane(path.lanes));
    if (number >= block.barriers.size() || threads % warp_size != 0) {
      fail_in_warp(warp, path, concatenate("there is no barrier ", number, " for ", threads, " threads"));
    }
    if (barrier != nullptr && barrier != &block.barriers[number]) {
      fail_in_warp(warp, path, "a barrier cannot complete: lanes of one warp wait at different barriers");
    }
    barrier = &block.barriers[number];
    if (barrier->instruction == nullptr) {
      barrier->instruction = &instruction;
      barrier->function = path.frame->function;
    } else if (barrier->instruction != &instruction && threads == 0 && (instruction.mode & aligned_barrier) != 0) {
      warn_of_mismatch(warp, path, *barrier);
    }
    barrier->expected_threads = threads == block.warps.size() * warp_size ? 0 : threads;
    barrier->voters += count_lanes(path.lanes);
    barrier->votes += count_lanes(warp.predicate(instruction.operands[2]) & path.lanes);
    waits = waits || kind_of(instruction) != BarrierKind::arrive;
  }
  ++barrier->arrived_warps;
  if (waits) {
    barrier->waiting_warps |= lane_bit(warp.place.warp);
    warp.at_barrier = true;
  } else {
    resume(warp, *barrier);
  }
  block.used_barriers |= lane_bit(static_cast<int>(barrier - block.barriers.data()));
  complete_barriers(block);
}

void complete_barriers(Block& block) {
  for (const int number : lanes_of(block.used_barriers)) {
    Barrier& barrier = block.barriers[number];
    const std::uint32_t needed =
        barrier.expected_threads == 0 ? block.live_warps : barrier.expected_threads / warp_size;
    if (barrier.arrived_warps < needed) continue;
    for (const int warp : lanes_of(barrier.waiting_warps)) resume(block.warps[warp], barrier);
    barrier = Barrier();
    block.used_barriers &= ~lane_bit(number);
  }
}

void fail_at_barrier(Block& block) {
  std::string message;
  const Instruction* previous = nullptr;
  for (const int number : lanes_of(block.used_barriers)) {
    const Barrier& barrier = block.barriers[number];
    for (const int waiting : lanes_of(barrier.waiting_warps)) {
      Warp& warp = block.warps[waiting];
      const Path& path = warp.paths.front();
      if (message.empty()) {
        const std::uint32_t needed =
            barrier.expected_threads == 0 ? block.live_warps : barrier.expected_threads / warp_size;
        message = explain(warp, *path.frame->function, *path.next, first_lane(path.lanes),
                          concatenate("a barrier cannot complete: barrier ", number, " needs ", needed,
                                      " warps, and only ", barrier.arrived_warps, " can come to it"));
      }
      if (path.next != previous) message += whereabouts(warp, path);
      previous = path.next;
    }
  }
  throw Fault(message);
}

}  // namespace heddle::simt
