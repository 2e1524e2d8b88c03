// One reduction object as a work-item sees it. Values go from the item's registers, through the
// group's local memory, to the device's totals, skipping the places that the object is too large
// for. Beside the definitions of operation.cl the host gives:
//   KEYS, PLACE   the number of totals, and one of the SCFREE_IN_ constants
//   LOCAL_TOTALS  how many totals its local memory has room for
//   POSITION      the object's place among the function's parameters
//   WORKSPACE_OFFSET   where its device totals start
//   GROUP_STRIDE  how far apart the groups' own are, or 0 if they all share one set
//   LARGE_SUMS_OFFSET  how much further on those of large values are, if its totals are float pairs

#if KEYS <= INT_MAX
typedef int OWN(Key);
#else
typedef long OWN(Key);
#endif

// Sorted data would make every item contend for one total, so each combines a run of values for one
// key first. That costs more than it saves where local memory adds integers.
#define KEEPS_RUN \
  (PLACE == SCFREE_IN_GLOBAL || (PLACE == SCFREE_IN_LOCAL && METHOD != SCFREE_BY_CARRY))

typedef struct {
  __global ScfreeWorkspace* workspace;
  __global TOTAL* device_totals;
  __local TOTAL* group_totals;
#if PLACE == SCFREE_IN_REGISTERS
  TOTAL totals[KEYS];
#elif KEEPS_RUN
  TOTAL run;
  OWN(Key) run_key;
#endif
} OWN(Totals);

// A barrier must follow before the first emit.
SCFREE_INLINE void OWN(open)(OWN(Totals) * object, __global ScfreeWorkspace* workspace,
                             __local TOTAL* group_totals) {
  object->workspace = workspace;
  object->device_totals = (__global TOTAL*)((__global char*)workspace + WORKSPACE_OFFSET +
                                            get_group_id(0) * GROUP_STRIDE);
  object->group_totals = group_totals;
#if PLACE == SCFREE_IN_REGISTERS
#pragma unroll
  for (int key = 0; key < KEYS; ++key) object->totals[key] = OWN(identity)();
#elif KEEPS_RUN
  object->run = OWN(identity)();
  object->run_key = -1;
#endif
  for (int i = get_local_id(0); i < LOCAL_TOTALS; i += SCFREE_GROUP_SIZE)
    group_totals[i] = OWN(identity)();
}

SCFREE_INLINE void OWN(share)(OWN(Totals) * object, long key, TOTAL total) {
#if PLACE == SCFREE_IN_GLOBAL
  OWN(atomic_combine_in_global)(object->device_totals, key, total, object->workspace);
#else
  OWN(atomic_combine_in_local)(object->group_totals, key, total, object->workspace);
#endif
}

#if PLACE == SCFREE_IN_FIXED_POINT
SCFREE_INLINE __local ScfreeFixed* OWN(fixed)(OWN(Totals) * object) {
  return (__local ScfreeFixed*)(object->group_totals + KEYS);
}

SCFREE_INLINE __local uint* OWN(scale)(OWN(Totals) * object) {
  return (__local uint*)(object->group_totals + 2 * KEYS);
}

SCFREE_INLINE TOTAL OWN(join)(float2 pair) { return OWN(combine)(WIDEN(pair.x), WIDEN(pair.y)); }
#endif

SCFREE_INLINE void OWN(emit)(OWN(Totals) * object, long key, VALUE value) {
  if ((ulong)key >= KEYS) {
    scfree_report_fault(object->workspace, POSITION + 1, key);
    return;
  }
#if METHOD == SCFREE_BY_FLOAT_PAIR
  if (fabs(value) >= SCFREE_LARGE_VALUE) {
    atomic_or(&object->workspace->has_large_sums, 1);
    OWN(atomic_combine_in_global)
    (object->device_totals + LARGE_SUMS_OFFSET / sizeof(TOTAL), key,
     WIDEN(value * (1 / SCFREE_LARGE_VALUE)), object->workspace);
    return;
  }
#endif
#if PLACE == SCFREE_IN_REGISTERS
  // Registers cannot be indexed. With a constant key this folds to one operation.
#pragma unroll
  for (int i = 0; i < KEYS; ++i) {
    if (i == (int)key) object->totals[i] = OWN(combine)(object->totals[i], WIDEN(value));
  }
#elif KEEPS_RUN
  if ((OWN(Key))key != object->run_key) {
    if (object->run_key >= 0) OWN(share)(object, object->run_key, object->run);
    object->run = OWN(identity)();
    object->run_key = key;
  }
  object->run = OWN(combine)(object->run, WIDEN(value));
#elif PLACE == SCFREE_IN_FIXED_POINT
  const float2 rest = scfree_add_fixed(OWN(fixed)(object) + key, OWN(scale)(object), value);
  if (rest.x != 0) OWN(share)(object, key, OWN(join)(rest));
#else
  OWN(share)(object, key, WIDEN(value));
#endif
}

// Passes the item's totals on. A barrier must follow before `close`.
SCFREE_INLINE void OWN(flush)(OWN(Totals) * object) {
#if PLACE == SCFREE_IN_REGISTERS
  const int replica = get_local_id(0) % (LOCAL_TOTALS / KEYS) * KEYS;
#pragma unroll
  for (int key = 0; key < KEYS; ++key) {
    const TOTAL total = OWN(combine_warp)(object->totals[key]);
    if (!OWN(same_bits)(total, OWN(identity)())) OWN(share)(object, replica + key, total);
  }
#elif KEEPS_RUN
  if (object->run_key >= 0) OWN(share)(object, object->run_key, object->run);
#endif
}

// Passes the group's totals on.
SCFREE_INLINE void OWN(close)(OWN(Totals) * object) {
#if PLACE != SCFREE_IN_GLOBAL
  for (int key = get_local_id(0); key < KEYS; key += SCFREE_GROUP_SIZE) {
    TOTAL total = object->group_totals[key];
#if PLACE == SCFREE_IN_REGISTERS
    for (int i = key + KEYS; i < LOCAL_TOTALS; i += KEYS)
      total = OWN(combine)(total, object->group_totals[i]);
#elif PLACE == SCFREE_IN_FIXED_POINT
    const ScfreeFixed fixed = OWN(fixed)(object)[key];
    if (fixed.low != 0 || fixed.high != 0) {
      const float scale = as_float(*OWN(scale)(object));
      const TOTAL low = OWN(join)(scfree_split(fixed.low, scfree_low_unit(scale)));
      const TOTAL high = OWN(join)(scfree_split(fixed.high, scfree_high_unit(scale)));
      total = OWN(combine)(total, OWN(combine)(high, low));
    }
#endif
    if (OWN(same_bits)(total, OWN(identity)())) continue;
    OWN(atomic_combine_in_global)(object->device_totals, key, total, object->workspace);
  }
#endif
}

#undef KEEPS_RUN
