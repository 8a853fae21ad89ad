// Hints to the compiler on loops and branches. None changes a result.
#pragma once

/// The condition, with the code for when it holds laid out of the way.
#define HEDDLE_RARELY(condition) __builtin_expect((condition), 0)

/// Goes before a loop that each lane runs a few times, and a different few. Unrolled, it would be a loop and a
/// remainder, and the lanes in either would wait for those in the other.
#ifdef __CUDA_ARCH__
#define HEDDLE_KEEP_LANES_IN_ONE_LOOP _Pragma("unroll 1")
#else
#define HEDDLE_KEEP_LANES_IN_ONE_LOOP
#endif
