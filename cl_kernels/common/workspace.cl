// The start of the buffer that holds a device's totals; runtime/codegen/layout.hpp has
// the same layout. The host defines SCFREE_LOCK_TRIES, some seconds' worth.

#define SCFREE_LOCK_COUNT 60
#define SCFREE_LOCK_TIMED_OUT 0xffffffffu

typedef struct {
  uint fault;  // 0, or one more than the position of an object whose key was out of range.
  uint has_large_sums;
  long key;
  uint locks[SCFREE_LOCK_COUNT];
} ScfreeWorkspace;

// The first fault is the one reported.
SCFREE_INLINE void scfree_report_fault(__global ScfreeWorkspace* workspace, uint fault, long key) {
  if (atomic_cmpxchg(&workspace->fault, 0, fault) == 0) workspace->key = key;
}

// How an operation combines totals atomically.
#define SCFREE_BY_CARRY 1       // 64-bit integer sums, from two 32-bit additions.
#define SCFREE_BY_FLOAT_PAIR 2  // Floating sums on a device without doubles.
#define SCFREE_BY_F64_ADD 3
#define SCFREE_BY_SWAP 4  // Any total of 32 or 64 bits.
#define SCFREE_BY_LOCK 5  // Any total.

// Where a group keeps an object's totals until it retires.
#define SCFREE_IN_REGISTERS 1
#define SCFREE_IN_LOCAL 2
#define SCFREE_IN_GLOBAL 3
#define SCFREE_IN_FIXED_POINT 4  // Local totals, then a ScfreeFixed for each, then their scale.

// No number of floats below this overflows a pair. Others are summed apart, in units of this.
#define SCFREE_LARGE_VALUE 0x1p64f

// The sum of `a` and `b`, and what rounding it lost.
SCFREE_INLINE float2 scfree_two_sum(float a, float b) {
  const float sum = a + b;
  const float b_part = sum - a;
  return (float2)(sum, isfinite(sum) ? (a - (sum - b_part)) + (b - b_part) : 0.0f);
}

// The sum of two numbers that are each a high and a low float: about 46 bits.
SCFREE_INLINE float2 scfree_add_pairs(float2 a, float2 b) {
  const float2 high = scfree_two_sum(a.x, b.x);
  return scfree_two_sum(high.x, high.y + (a.y + b.y));
}

#define SCFREE_COPY_TO_LOCAL(to, from, count) \
  for (int i = get_local_id(0); i < (count); i += SCFREE_GROUP_SIZE) (to)[i] = (from)[i]

// Deals the indices out to the items. All of them take as many turns: where they do not, PoCL 3.1
// runs the body's inner loops for the items that are left over.
#define SCFREE_FOR_ITEMS(type, index, begin, end, stride)                                          \
  for (type turn = (begin), index; index = turn + get_local_id(0), turn < (end); turn += (stride)) \
    if (index < (end))
