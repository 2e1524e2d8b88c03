// What a device checks as a function runs; include/scfree/detail/checks.hpp has the twins. A call
// notes its first failure in private memory, and goes on with values that are safe. Where the
// compiler sees that no check can fail, all of this falls away.

SCFREE_INLINE void scfree_fail(ScfreeFailure* failure, uint code, long value, int limit) {
  if (failure->code != 0) return;
  failure->code = code;
  failure->limit = limit;
  failure->value = value;
}

// `index`, if it is below `count`.
SCFREE_INLINE int scfree_index(ScfreeFailure* failure, uint code, long index, int count) {
  if (index >= 0 && index < count) return index;
  scfree_fail(failure, code, index, count);
  return 0;
}

// `offset`, if it is within `limit` either way.
SCFREE_INLINE int scfree_offset(ScfreeFailure* failure, uint code, int offset, int limit) {
  if (offset >= -limit && offset <= limit) return offset;
  scfree_fail(failure, code, offset, limit);
  return 0;
}

// Makes `call`, which takes `&scfree_failure`. That matters only if the call `is_live`, and not
// made on whatever lies beside the data.
#define SCFREE_CHECKING(slot, is_live, call)                                                \
  {                                                                                         \
    ScfreeFailure scfree_failure = {0};                                                     \
    call;                                                                                   \
    if (scfree_failure.code != 0 && (is_live)) scfree_report_failure(slot, scfree_failure); \
  }
