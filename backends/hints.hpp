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

/// Goes before a loop that is inlined for lengths of up to four, which GCC does not unroll by itself around atomics.
#if defined(__CUDACC__) || defined(__clang__)
#define HEDDLE_UNROLL_SHORT_LISTS
#else
#define HEDDLE_UNROLL_SHORT_LISTS _Pragma("GCC unroll 4")
#endif
