// Comes before Highway's headers, which compile a file once for each instruction set.
#pragma once

// Vectors whose size is unknown when compiling cannot be kept in arrays, and SSSE3 is not worth its
// time in the build.
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV | HWY_SSSE3)

/// Keeps the arrays that the next loop indexes in registers.
#define SCFREE_UNROLL _Pragma("GCC unroll 32")
