// One exact sum as a work-item sees it, in the place of totals.cl. A total has a run of words for
// each sign, as in include/scfree/detail/exact_sum.hpp. Beside KEYS, PLACE, POSITION,
// WORKSPACE_OFFSET, OWN and VALUE the host gives:
//   SIDE_WORDS       the 32-bit words for one sign, of which the last marks an infinity
//   LEAST_EXPONENT   that of the lowest bit

// A few keys would have every item contend for the same words. Each item then keeps its sum as two
// doubles, and passes on only what those cannot hold.
#define KEEPS_PAIRS (SCFREE_F64 && KEYS <= 4)

#if PLACE == SCFREE_IN_GLOBAL
#define SPACE __global
#define WORDS_OF(object) (object)->device_words
#else
#define SPACE __local
#define WORDS_OF(object) (object)->group_words
#endif

typedef struct {
  uint words[2 * SIDE_WORDS];
} OWN(Exact);

typedef struct {
  __global ScfreeWorkspace* workspace;
  __global uint* device_words;
  __local uint* group_words;
#if KEEPS_PAIRS
  double2 pairs[KEYS];
#endif
} OWN(Totals);

SCFREE_INLINE void OWN(open)(OWN(Totals) * object, __global ScfreeWorkspace* workspace,
                             __local OWN(Exact) * group_totals) {
  object->workspace = workspace;
  object->device_words = (__global uint*)((__global char*)workspace + WORKSPACE_OFFSET);
  object->group_words = (__local uint*)group_totals;
#if KEEPS_PAIRS
#pragma unroll
  for (int key = 0; key < KEYS; ++key) object->pairs[key] = 0;
#endif
#if PLACE != SCFREE_IN_GLOBAL
  for (int i = get_local_id(0); i < KEYS * 2 * SIDE_WORDS; i += SCFREE_GROUP_SIZE)
    object->group_words[i] = 0;
#endif
}

// Adds `rest`, and every carry that this causes, to the words from `word` on.
#define ADD_TO_WORDS(word, rest)                          \
  for (; rest != 0; ++word) {                             \
    const uint low = rest;                                \
    rest = (rest >> 32) + (atomic_add(word, low) > ~low); \
  }

// Adds the number with these fields of a floating value, whose lowest bit has `min_exponent`.
SCFREE_INLINE void OWN(add_fields)(OWN(Totals) * object, long key, int sign, int exponent,
                                   ulong digits, const int fraction_bits, const int special,
                                   const int min_exponent) {
  volatile SPACE uint* sides = WORDS_OF(object) + key * 2 * SIDE_WORDS;
  if (exponent == special) {
    atomic_or(sides + (sign + 1) * SIDE_WORDS - 1, 1);
    atomic_or(sides + (2 - sign) * SIDE_WORDS - 1, digits != 0);
    return;
  }
  digits |= (ulong)(exponent != 0) << fraction_bits;
  int place = max(exponent, 1) - 1 + min_exponent - LEAST_EXPONENT;
  if (place < 0) {
    digits >>= min(-place, 63);
    place = 0;
  }
  volatile SPACE uint* word = sides + sign * SIDE_WORDS + place / 32;
  const uint first = (uint)digits << place % 32;
  ulong rest = digits >> (32 - place % 32);
  if (first != 0) rest += atomic_add(word, first) > ~first;
  ++word;
  ADD_TO_WORDS(word, rest)
}

SCFREE_INLINE void OWN(add_float)(OWN(Totals) * object, long key, float value) {
  const uint bits = as_uint(value);
  OWN(add_fields)(object, key, bits >> 31, bits >> 23 & 255, bits & 0x7fffff, 23, 255, -149);
}

#if SCFREE_F64
SCFREE_INLINE void OWN(add_double)(OWN(Totals) * object, long key, double value) {
  const ulong bits = as_ulong(value);
  OWN(add_fields)
  (object, key, bits >> 63, bits >> 52 & 2047, bits & 0xfffffffffffffUL, 52, 2047, -1074);
}

// Adds `value` to `sum`, and returns what rounding lost.
SCFREE_INLINE double OWN(add_rounded)(double* sum, double value) {
  const double before = *sum;
  *sum += value;
  const double taken = *sum - before;
  return (before - (*sum - taken)) + (value - taken);
}
#endif

SCFREE_INLINE void OWN(emit)(OWN(Totals) * object, long key, VALUE value) {
  if ((ulong)key >= KEYS) {
    scfree_report_fault(object->workspace, POSITION + 1, key);
    return;
  }
#if KEEPS_PAIRS
  // Below this, no number of values overflows a pair.
  const bool modest = fabs((double)value) < 0x1p950;
  double rest = value;
#pragma unroll
  for (int i = 0; i < KEYS; ++i) {
    if (i != (int)key || !modest) continue;
    double high = object->pairs[i].x;
    double low = object->pairs[i].y;
    rest = OWN(add_rounded)(&low, OWN(add_rounded)(&high, rest));
    object->pairs[i] = (double2)(high, low);
  }
  if (rest != 0) OWN(add_double)(object, key, rest);
#elif LEAST_EXPONENT == -149
  OWN(add_float)(object, key, value);
#else
  OWN(add_double)(object, key, value);
#endif
}

SCFREE_INLINE void OWN(flush)(OWN(Totals) * object) {
#if KEEPS_PAIRS
#pragma unroll
  for (int key = 0; key < KEYS; ++key) {
    OWN(add_double)(object, key, object->pairs[key].x);
    OWN(add_double)(object, key, object->pairs[key].y);
  }
#endif
}

SCFREE_INLINE void OWN(close)(OWN(Totals) * object) {
#if PLACE != SCFREE_IN_GLOBAL
  for (int i = get_local_id(0); i < KEYS * 2 * SIDE_WORDS; i += SCFREE_GROUP_SIZE) {
    volatile __global uint* word = object->device_words + i;
    ulong rest = object->group_words[i];
    if (rest != 0 && i % SIDE_WORDS == SIDE_WORDS - 1) {
      atomic_or(word, 1);
      rest = 0;
    }
    ADD_TO_WORDS(word, rest)
  }
#endif
}

#undef ADD_TO_WORDS
#undef KEEPS_PAIRS
#undef SPACE
#undef WORDS_OF
