// What a device checks as a function runs; include/scfree/detail/checks.hpp has the twins. An item
// notes a failure in its registers, without a branch, and goes on with values that are safe. Where
// the compiler sees that no check can fail, all of this falls away. The host defines
// SCFREE_LIMIT_OF(code), the bound of each check.

typedef struct {
  bool is_live;     // False while the function runs on what lies beside the data.
  bool has_failed;  // Live or not.
  uint code;        // Of the latest live failure, or 0.
  int low;          // Its value is low + 2^32 high, so that `high` costs nothing for an `int`.
  int high;
} ScfreeChecks;

SCFREE_INLINE void scfree_check(ScfreeChecks* checks, bool holds, uint code, long value) {
  const bool counts = !holds && checks->is_live;
  checks->has_failed |= !holds;
  checks->code = counts ? code : checks->code;
  checks->low = counts ? (int)value : checks->low;
  checks->high = counts ? (int)(((ulong)value - (int)value) >> 32) : checks->high;
}

// `index`, if it is below `count`.
SCFREE_INLINE uint scfree_index(ScfreeChecks* checks, uint code, long index, uint count) {
  const bool holds = (ulong)index < count;
  scfree_check(checks, holds, code, index);
  return holds ? (uint)index : 0;
}

// `offset`, if it is within `limit` either way.
SCFREE_INLINE int scfree_offset(ScfreeChecks* checks, uint code, int offset, int limit) {
  const bool holds = offset >= -limit && offset <= limit;
  scfree_check(checks, holds, code, offset);
  return holds ? offset : 0;
}

// What ends a loop that waits for a value. A function has `scfree_checks`, and a helper
// `scfree_has_failed`; each hides one of these, which serve all other code.
__constant const ScfreeChecks scfree_checks[1] = {{true}};
__constant const bool scfree_has_failed = false;
#define SCFREE_HAS_FAILED (scfree_has_failed || scfree_checks->has_failed)

#define SCFREE_REPORT_CHECKS                                                                \
  if (scfree_checks.code != 0) {                                                            \
    const ScfreeFailure failure = {scfree_checks.code, SCFREE_LIMIT_OF(scfree_checks.code), \
                                   ((ulong)scfree_checks.high << 32) + scfree_checks.low};  \
    scfree_report_failure(&scfree_slot, failure);                                           \
  }
