// exp and log for reproducible mode, operation for operation as in
// include/scfree/detail/elementary.hpp. The host includes this file for each floating type, with
// that type as T and its size as BYTES.

#if BYTES == 4
#define WORD uint
#define AS_T as_float
#define AS_WORD as_uint
#define NUMBER(single, twice) single##f
#define BY_SIZE(single, twice) single
#else
#define WORD ulong
#define AS_T as_double
#define AS_WORD as_ulong
#define NUMBER(single, twice) twice
#define BY_SIZE(single, twice) twice
#endif
#define FRACTION_BITS BY_SIZE(23, 52)
#define BIAS BY_SIZE(127, 1023)
#define INTEGERS NUMBER(0x1p23, 0x1p52)
#define LN2_HIGH NUMBER(0x1.62e4p-1, 0x1.62e42feep-1)
#define LN2_LOW NUMBER(0x1.7f7d1cp-20, 0x1.a39ef35793c76p-33)
#define WHOLE(x) (((x) + 1.5f * INTEGERS) - 1.5f * INTEGERS)
#define POWER_OF_TWO(exponent) AS_T(AS_WORD((exponent) + (INTEGERS + BIAS)) << FRACTION_BITS)

SCFREE_INLINE __attribute__((overloadable)) T scfree_exp(T given) {
  const T farthest = BY_SIZE(105, 750);
  const T x = given < -farthest ? -farthest : farthest < given ? farthest : given;
  const T doublings = WHOLE(x * NUMBER(1.4426950408889634, 1.4426950408889634));
  const T r = (x - doublings * LN2_HIGH) - doublings * LN2_LOW;
  long factorial = BY_SIZE(5040, 6227020800L);
  T series = 1 / (T)factorial;
#pragma unroll
  for (int n = BY_SIZE(7, 13); n > 2; --n) series = 1 / (T)(factorial /= n) + r * series;
  const T near_one = 1 + (r + r * r * series);
  const T part = WHOLE(doublings * 0.5f);
  return near_one * POWER_OF_TWO(part) * POWER_OF_TWO(doublings - part);
}

SCFREE_INLINE __attribute__((overloadable)) T scfree_log(T x) {
  const WORD root_half = AS_WORD(NUMBER(0.7071067811865476, 0.7071067811865476));
  const bool subnormal = x < NUMBER(0x1p-126, 0x1p-1022);
  const WORD moved = AS_WORD(subnormal ? x * INTEGERS : x) + (AS_WORD((T)1) - root_half);
  const T e = (int)(moved >> FRACTION_BITS) - BIAS - (subnormal ? FRACTION_BITS : 0);
  const T f = AS_T((moved & (((WORD)1 << FRACTION_BITS) - 1)) + root_half) - 1;

  const T s = f / (2 + f);
  const T half_square = 0.5f * f * f;
  T series = 2 / (T)BY_SIZE(11, 23);
#pragma unroll
  for (int n = BY_SIZE(9, 21); n >= 3; n -= 2) series = 2 / (T)n + s * s * series;
  const T rest = s * (half_square + s * s * series) + e * LN2_LOW;
  const T result = e * LN2_HIGH + (f - (half_square - rest));
  return !(x < INFINITY) ? x : x > 0 ? result : x < 0 ? NAN : -INFINITY;
}

#undef WORD
#undef AS_T
#undef AS_WORD
#undef NUMBER
#undef BY_SIZE
#undef FRACTION_BITS
#undef BIAS
#undef INTEGERS
#undef LN2_HIGH
#undef LN2_LOW
#undef WHOLE
#undef POWER_OF_TWO
