// Exact sums of floats in local memory, as 64-bit integers. A GPU adds an integer there in one
// step, but a float only in a loop that every other item with the same key makes longer.
//
// The first value that a group meets sets its scale. Values from 2^-16 to 2^13 times as large are
// then whole numbers of at most 52 bits; the caller adds any others some other way.

typedef struct {
  uint low;
  int high;
} ScfreeFixed;

// `count` units, as two floats whose sum is exact.
SCFREE_INLINE float2 scfree_split(long count, float unit) {
  const float leading = count;
  return (float2)(leading, (float)(count - (long)leading)) * unit;
}

// The bits of the power of two that brings `value` near 2^39.
SCFREE_INLINE uint scfree_scale_for(float value) {
  const int bias = 127;
  const int wanted = 39 - ((int)(as_uint(fabs(value)) >> 23) - bias);
  // Within these bounds, any total over the scale is a normal float.
  const int exponent = wanted < -60 ? -60 : wanted > 100 ? 100 : wanted;
  return (exponent + bias) << 23;
}

// What the low and the high word count. Unlike a division, this is exact on every device.
SCFREE_INLINE float scfree_low_unit(float scale) {
  return as_float(as_uint(1.0f) * 2 - as_uint(scale));
}
SCFREE_INLINE float scfree_high_unit(float scale) { return scfree_low_unit(scale) * 0x1p32f; }

// Returns what is left for the caller to add, as two floats: mostly nothing.
SCFREE_INLINE float2 scfree_add_fixed(volatile __local ScfreeFixed* total,
                                      volatile __local uint* group_scale, float value) {
  // The volatile load stands for an atomic one, as in atomic_combine.cl.
#ifdef SCFREE_DETECTS_RACES
  const float scale = as_float(atomic_or(group_scale, 0));
#else
  const float scale = as_float(*group_scale);
#endif
  const float scaled = value * scale;
  if (!(fabs(scaled) >= 0x1p23f && fabs(scaled) < 0x1p52f)) {
    if (scale == 0 && value != 0) atomic_cmpxchg(group_scale, 0, scfree_scale_for(value));
    return (float2)(value, 0);
  }

  const long units = scaled;
  const uint low = units;
  const int carry = atomic_add(&total->low, low) > ~low;
  const int high = atomic_add(&total->high, (int)(units >> 32) + carry);
  // Emptied this early, the word has room for a value more from each of 1024 items.
  const int nearly_full = 1 << 29;
  if (-nearly_full < high && high < nearly_full) return 0;
  return scfree_split(atomic_xchg(&total->high, 0), scfree_high_unit(scale));
}
