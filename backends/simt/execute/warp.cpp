// The interpreter's loop: follows one path of a warp until it parks, ends or has used its turn, and then picks the
// next.
#include <algorithm>

#include "heddle/backends/simt/execute/fresh.hpp"
#include "heddle/backends/simt/execute/paths.hpp"

namespace heddle::simt {
namespace {

// Other warps get this many turns to end a spin before lanes of the same warp are let past their join to do it.
constexpr std::uint64_t stale_polls_before_relief = 3;
// A loop that polls and also works is not seen to spin; its warp gets the same relief every so many instructions.
constexpr std::uint64_t instructions_between_reliefs = 1 << 18;

void announce_block(Warp& warp, const Instruction& instruction, Mask lanes) {
  const Function& function = *warp.frame->function;
  const BasicBlockEvent event{warp.place, function, function.blocks[instruction.block], lanes};
  for (Observer* observer : warp.grid->machine.observers) observer->basic_block(event);
}

void announce_branch(Warp& warp, const Instruction& instruction, Mask lanes, Mask taken,
                     const std::uint32_t* targets = nullptr) {
  const BranchEvent event{warp.place, *warp.frame->function, instruction, lanes, taken, targets};
  for (Observer* observer : warp.grid->machine.observers) observer->branch(event);
}

void announce_guard(Warp& warp, const Instruction& instruction, Mask lanes, Mask enabled) {
  const BranchEvent event{warp.place, *warp.frame->function, instruction, lanes, enabled};
  for (Observer* observer : warp.grid->machine.observers) observer->guard(event);
}

void expect_after_branch(Warp& warp, Path& path) {
  const Function& function = *path.frame->function;
  const std::uint32_t block = function.blocks[path.next->block].reconvergence;
  if (block != nowhere) expect_at(warp, path, &function.code[function.blocks[block].first]);
}

void diverge(Warp& warp, Path& path, const Instruction* target, Mask taken) {
  expect_after_branch(warp, path);
  Path other{target, path.frame, path.join, taken};
  path.lanes &= ~taken;
  ++path.next;
  // Unless shuffling, the side that comes first in the code runs first.
  if (warp.grid->machine.seed != 0 ? warp.grid->random.below(2) == 0 : other.next < path.next) std::swap(path, other);
  warp.paths.push_back(other);
}

void branch_by_table(Warp& warp, Path& path) {
  const Instruction& instruction = *path.next;
  const Function& function = *path.frame->function;
  const std::vector<std::uint32_t>& table = function.branch_tables[instruction.target];
  expect_after_branch(warp, path);
  const std::size_t first_new = warp.paths.size();
  Mask taken = 0;
  std::array<std::uint32_t, warp_size> targets{};
  for (const int lane : lanes_of(path.lanes)) {
    const std::uint64_t index = warp.read(instruction.operands[0], lane);
    if (index >= table.size()) fail(warp, instruction, lane, "the index is beyond the list of branch targets");
    targets[lane] = table[index];
    const Instruction* target = &function.code[table[index]];
    if (target != path.next + 1) taken |= lane_bit(lane);
    std::size_t same = first_new;
    while (same < warp.paths.size() && warp.paths[same].next != target) ++same;
    if (same == warp.paths.size()) warp.paths.push_back({target, path.frame, path.join, 0});
    warp.paths[same].lanes |= lane_bit(lane);
  }
  if (warp.grid->observed) announce_branch(warp, instruction, path.lanes, taken, targets.data());
}

void end_threads(Warp& warp, const Path& path) {
  warp.live &= ~path.lanes;
  for (Frame* frame = path.frame; frame != nullptr; frame = frame->caller) frame->lanes &= ~path.lanes;
  withdraw(warp, path.lanes, path.join, nullptr);
}

// Every control instruction but a plain branch. Returns whether the path goes on running.
[[gnu::noinline]] bool transfer(Warp& warp, Path& path, Mask enabled) {
  const Instruction& instruction = *path.next;
  if (enabled != path.lanes) {
    const Control control = instruction.control;
    if (control == Control::call || control == Control::collective || control == Control::barrier) {
      expect_at(warp, path, path.next + 1);
    } else {
      expect_after_branch(warp, path);
    }
    warp.paths.push_back({path.next + 1, path.frame, path.join, path.lanes & ~enabled});
    path.lanes = enabled;
  }
  switch (instruction.control) {
    case Control::collective:
      return arrive_at_collective(warp, path);
    case Control::barrier:
      path.waiting = path.lanes;
      warp.paths.push_back(path);
      return false;
    case Control::call:
      return call(warp, path);
    case Control::leave:
      leave(warp, path);
      return true;
    case Control::branch_table:
      branch_by_table(warp, path);
      return false;
    case Control::stop:
      instruction.run(warp, instruction, enabled);
      [[fallthrough]];
    default:
      end_threads(warp, path);
      return false;
  }
}

// Returns true if the turn ended with the path still ready to run, and false once the path is out of its hands.
bool follow(Warp& warp, Path& path) {
  const bool observed = warp.grid->observed;
  warp.enter(*path.frame);
  const Instruction* next = path.next;
  for (;;) {
    const Instruction& instruction = *next;
    if (instruction.starts_block) {
      while (path.join != nullptr && path.join->at == next && path.join->frame == path.frame) {
        Join& join = *path.join;
        join.arrived |= path.lanes;
        if (join.arrived != join.expected) return false;
        path.lanes = join.expected;
        path.join = join.outer;
        join.expected = join.arrived = 0;
      }
    }
    // A shuffled turn may end anywhere, to split a read from its write; see end_turn for the others.
    if (warp.executed >= warp.turn_ends &&
        (instruction.starts_block || (warp.turn_ends != 0 && warp.grid->machine.seed != 0))) {
      path.next = next;
      return true;
    }
    ++warp.executed;
    if (observed && instruction.starts_block) announce_block(warp, instruction, path.lanes);
    const bool guarded = instruction.guard.bank != Operand::absent;
    const Mask enabled = guarded ? path.lanes & warp.predicate(instruction.guard) : path.lanes;
    if (__builtin_expect(!path.frame->suspects.empty(), 0)) follow_suspects(warp, instruction, path.lanes, enabled);

    if (instruction.control == Control::none) {
      if (enabled != 0) instruction.run(warp, instruction, enabled);
      ++next;
    } else if (instruction.control == Control::branch) {
      if (observed && guarded) announce_branch(warp, instruction, path.lanes, enabled);
      const Instruction* target = &path.frame->function->code[instruction.target];
      if (enabled == 0) {
        ++next;
      } else if (enabled == path.lanes) {
        next = target;
      } else {
        path.next = next;
        diverge(warp, path, target, enabled);
        next = path.next;
      }
    } else if (enabled == 0) {
      if (observed) announce_guard(warp, instruction, path.lanes, 0);
      ++next;
    } else {
      if (observed && guarded) announce_guard(warp, instruction, path.lanes, enabled);
      path.next = next;
      if (!transfer(warp, path, enabled)) return false;
      warp.enter(*path.frame);
      next = path.next;
    }
  }
}

bool unblock(Warp& warp) { return serve_collectives(warp) || split_served_paths(warp) || release_a_join(warp); }

void end_turn(Warp& warp, const Path& path) {
  const bool just_spun = warp.turn_ends == 0;
  const bool overdue = warp.has_polled && warp.executed - warp.last_relief > instructions_between_reliefs;
  // Another path may take over only between basic blocks, where transient registers hold nothing.
  if (!path.next->starts_block || (!just_spun && !overdue)) return warp.paths.push_back(path);
  warp.paths.insert(warp.paths.begin(), path);
  if (overdue || warp.stale_polls >= stale_polls_before_relief) unblock(warp);
  if (overdue) warp.last_relief = warp.executed;
}

}  // namespace

void start_warp(Warp& warp, Block& block, Grid& grid, int number) {
  const std::uint64_t threads = grid.shape.block.count() - std::uint64_t{warp_size} * number;
  warp.grid = &grid;
  warp.block = &block;
  warp.place = {block.place, number};
  warp.live = threads >= warp_size ? all_lanes : lane_bit(static_cast<int>(threads)) - 1;
  warp.last_relief = warp.executed;
  warp.has_polled = false;
  ++warp.work;  // so that nothing which an earlier block polled counts as seen before
  Frame& frame = push_frame(warp, grid.kernel.entry(), nullptr, warp.live);
  warp.paths.push_back({frame.function->code.data(), &frame, nullptr, warp.live});
}

void run_warp(Warp& warp, std::uint64_t budget) {
  warp.turn_ends = warp.executed + budget;
  while (!warp.at_barrier) {
    const auto ready =
        std::find_if(warp.paths.rbegin(), warp.paths.rend(), [](const Path& path) { return path.waiting == 0; });
    if (ready != warp.paths.rend()) {
      Path path = *ready;
      warp.paths.erase(std::next(ready).base());
      if (follow(warp, path)) return end_turn(warp, path);
    } else if (warp.live == 0) {
      --warp.block->live_warps;
      return complete_barriers(*warp.block);
    } else if (!unblock(warp)) {
      // The turn ends even if this completes the barrier, so that warps leave it in order.
      return arrive_at_barrier(warp);
    }
  }
}

void note_poll(Warp& warp, const Instruction& instruction, Mask lanes, std::uint64_t digest) {
  constexpr std::uint64_t odd = 0x9e3779b97f4a7c15;
  const std::uint64_t site = (&instruction - warp.frame->function->code.data()) * odd + lanes;
  std::uint64_t& earlier = warp.poll_signatures[site * odd >> 58];
  const std::uint64_t signature = ((site * odd + digest) * odd + warp.work) * odd;
  ++warp.grid->polls;
  warp.has_polled = true;
  warp.last_poll = &instruction;
  warp.last_poll_function = warp.frame->function;
  warp.last_poll_lane = first_lane(lanes);
  if (signature == earlier) {
    ++warp.stale_polls;
    ++warp.grid->stale_polls;
    warp.work_when_stale = warp.work;
    warp.turn_ends = 0;
  } else {
    warp.stale_polls = 0;
  }
  earlier = signature;
}

}  // namespace heddle::simt
