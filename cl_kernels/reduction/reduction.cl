// The reduction skeleton: a work-group serves its mailbox until it retires. The host defines what
// runtime/codegen/kernel_writer.hpp lists, and SCFREE_CALL for a block function.

#if SCFREE_DECLARES_GROUP_SIZE
__attribute__((reqd_work_group_size(SCFREE_GROUP_SIZE, 1, 1)))
#endif
__kernel void
scfree_loop(SCFREE_MAILBOX_PARAMETERS SCFREE_KERNEL_PARAMETERS) {
  __local ScfreeSlot scfree_slot;
  SCFREE_DECLARE
  // The launch that warms a new kernel up has no arrays and no work.
  if (scfree_work_budget == 0) return;
  SCFREE_BEGIN_SERVING

  for (;;) {
    const ScfreeTask task = scfree_next_task(&scfree_slot, scfree_inboxes, scfree_outboxes);
    if (task.begin == task.end) break;
#ifdef SCFREE_CALL
    const long scfree_row = task.begin;
    SCFREE_RUN_BLOCK(scfree_row, task.end - scfree_row)
    // PoCL 3.1 loses what one item emits in a branch that ends the loop's body.
    barrier(CLK_LOCAL_MEM_FENCE);
#else
    SCFREE_FOR_ITEMS(long, scfree_row, task.begin, task.end, SCFREE_GROUP_SIZE) {
      SCFREE_RUN_ELEMENT(scfree_row)
    }
#endif
  }

  SCFREE_END_SERVING
}
