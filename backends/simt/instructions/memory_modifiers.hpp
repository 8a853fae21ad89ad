// What the families of memory instructions share: modifiers that make no difference where one thread runs at a time.
#pragma once

#include "heddle/backends/simt/instructions/lanes.hpp"

namespace heddle::simt {

// Takes a memory ordering and its scope, and returns whether there was one.
inline bool take_ordering(Decoder& decoder) {
  decoder.take_all_of({"cta", "cluster", "gpu", "sys", "mmio"});
  return decoder.take_one_of({"relaxed", "acquire", "release", "acq_rel", "sc"}) >= 0;
}

// Returns whether the instruction has a cache policy as its last operand.
inline bool take_cache_hints(Decoder& decoder) {
  const bool has_policy = decoder.take("L2::cache_hint");
  decoder.take_all_beginning("L1::");
  decoder.take_all_beginning("L2::");
  return has_policy;
}

// Folds a value into the digest of a poll.
inline uint64_t mix(uint64_t digest, uint64_t value) { return (digest ^ digest >> 29 ^ value) * 0x9e3779b97f4a7c15; }

}  // namespace heddle::simt
