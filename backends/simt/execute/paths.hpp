// How paths part, wait and meet again; shared by the files that step a warp.
#pragma once

#include "heddle/backends/simt/execute/warp.hpp"

namespace heddle::simt {

// Instruction::mode of a barrier. Its operands are its number, the thread count, a vote and the result.
enum class BarrierKind : std::uint32_t { wait, arrive, count, all, any };
inline constexpr std::uint32_t aligned_barrier = 0x100;

// A collective's operands are the member mask, the value offered, its two results, and two more sources. With this
// bit in its mode it is one of the old forms that have no mask and take whichever lanes are there.
inline constexpr std::uint32_t without_members = 0x100;

// Makes the path's lanes meet again at an instruction of its frame.
void expect_at(Warp& warp, Path& path, const Instruction* at);
// Takes lanes out of the joins from `join` outwards, up to but without `kept`.
void withdraw(Warp& warp, Mask lanes, Join* join, const Join* kept);
// Lets the lanes that wait at one join go on without the rest. False if none wait.
bool release_a_join(Warp& warp);
// Unites paths that are ready to run the same instruction.
void merge_paths(Warp& warp);

// These return whether the path goes on running. If not, its lanes have been parked or handed to other paths.
bool call(Warp& warp, Path& path);
void leave(Warp& warp, Path& path);
bool arrive_at_collective(Warp& warp, Path& path);

Frame& push_frame(Warp& warp, const Function& function, Frame* caller, Mask lanes);

// Completes the collectives whose members have all come. False if that frees no lane.
bool serve_collectives(Warp& warp);
// Lets lanes whose collective is complete go on without others of their path that still wait.
bool split_served_paths(Warp& warp);
// For a warp whose lanes all wait: counts it in at the block's barrier, or fails if it can never get there.
void arrive_at_barrier(Warp& warp);
void complete_barriers(Block& block);
// For a block whose warps all wait at barriers.
[[noreturn]] void fail_at_barrier(Block& block);

}  // namespace heddle::simt
