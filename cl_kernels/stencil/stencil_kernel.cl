// A work-group serves its mailbox, whose elements are tiles, until it retires. The host defines
// what runtime/codegen/kernel_writer.hpp lists.

// It gets `sweep`, and for each field a pointer and the number of the cell that it points to.
#define SCFREE_SOURCE_ORIGIN(type, member) \
  grids.from_##member = from_##member - first_from_##member;
#define SCFREE_TARGET_ORIGIN(type, member) grids.to_##member = to_##member - first_to_##member;

#if SCFREE_DECLARES_GROUP_SIZE
__attribute__((reqd_work_group_size(SCFREE_GROUP_SIZE, 1, 1)))
#endif
__kernel void
scfree_loop(SCFREE_MAILBOX_PARAMETERS SCFREE_KERNEL_PARAMETERS) {
  __local ScfreeSlot scfree_slot;
  SCFREE_DECLARE
  SCFREE_DECLARE_SHARED
  // The launch that warms a new kernel up has no arrays and no work.
  if (scfree_work_budget == 0) return;
  ScfreeGrids grids;
  SCFREE_EACH_FIELD(SCFREE_SOURCE_ORIGIN)
  SCFREE_EACH_UPDATED(SCFREE_TARGET_ORIGIN)
  SCFREE_BEGIN_SERVING

  for (;;) {
    const ScfreeTask task = scfree_next_task(&scfree_slot, scfree_inboxes, scfree_outboxes);
    if (task.begin == task.end) break;
    for (uint tile = task.begin; tile < task.end; ++tile) {
      scfree_sweep_tile(sweep, grids, tile SCFREE_SHARED_ARGUMENTS, &scfree_checks SCFREE_PASSED);
      // PoCL 3.1 loses what one item emits in a branch that ends the loop's body.
      barrier(CLK_LOCAL_MEM_FENCE);
    }
  }

  SCFREE_END_SERVING
}
