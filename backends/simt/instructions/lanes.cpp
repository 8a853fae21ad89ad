// The parts of lanes.hpp that handlers share rather than each holding a copy.
#include "heddle/backends/simt/instructions/lanes.hpp"

namespace heddle::simt {

void expand(Mask mask, uint64_t* selectors) {
  using Four = std::array<uint64_t, 4>;
  alignas(64) static constexpr std::array<Four, 16> patterns = [] {
    std::array<Four, 16> all{};
    for (unsigned bits = 0; bits < 16; ++bits) {
      for (unsigned lane = 0; lane < 4; ++lane) all[bits][lane] = 0 - uint64_t{bits >> lane & 1};
    }
    return all;
  }();
#pragma GCC unroll 8
  for (int lane = 0; lane < warp_size; lane += 4)
    std::memcpy(selectors + lane, &patterns[mask >> lane & 15], sizeof(Four));
}

void blend(Warp& warp, const Operand& result, const uint32_t* __restrict values, Mask mask) {
  uint32_t* __restrict kept = warp.values<uint32_t>(result);
  for (int lane = 0; lane < warp_size; ++lane) kept[lane] ^= (kept[lane] ^ values[lane]) & lane_select(mask, lane);
}

void blend(Warp& warp, const Operand& result, const uint64_t* __restrict values, Mask mask) {
  const uint64_t* active = wide_selectors(warp, mask);
  uint64_t* kept = warp.values<uint64_t>(result);
  HEDDLE_INDEPENDENT_LANES
  for (int lane = 0; lane < warp_size; ++lane) kept[lane] ^= (kept[lane] ^ values[lane]) & active[lane];
}

}  // namespace heddle::simt
