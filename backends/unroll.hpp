// Control of the compiler's unrolling, on a GPU alone.
#pragma once

/// Goes before a loop that each lane runs a few times, and a different few. Unrolled, it would be a loop and a
/// remainder, and the lanes in either would wait for those in the other.
#ifdef __CUDA_ARCH__
#define HEDDLE_KEEP_LANES_IN_ONE_LOOP _Pragma("unroll 1")
#else
#define HEDDLE_KEEP_LANES_IN_ONE_LOOP
#endif
