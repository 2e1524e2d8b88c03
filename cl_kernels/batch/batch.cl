// The skeleton of a batch: an element of the pass is a task, with a record of inputs and one of
// outputs. Beside what runtime/codegen/kernel_writer.hpp lists, the host defines
// SCFREE_INPUT_BYTES and SCFREE_OUTPUT_BYTES, and SCFREE_CALL for a block function. Rows are in
// scfree_input and scfree_output.

// Where a task's table is in the cache; runtime/patterns/batch/kind.hpp has the same layout.
typedef struct {
  long offset;
  long rows;
} ScfreeTablePlace;

#define SCFREE_TABLE_PLACE(offset) (*(const __global ScfreeTablePlace*)(scfree_input + (offset)))

#if SCFREE_DECLARES_GROUP_SIZE
__attribute__((reqd_work_group_size(SCFREE_GROUP_SIZE, 1, 1)))
#endif
__kernel void
scfree_loop(SCFREE_MAILBOX_PARAMETERS SCFREE_KERNEL_PARAMETERS) {
  __local ScfreeSlot scfree_slot;
  SCFREE_DECLARE
  // The launch that warms a new kernel up has no arrays and no work.
  if (scfree_work_budget == 0) return;
  scfree_check_in(&scfree_slot, scfree_outboxes, scfree_work_budget, scfree_poll_budget);

  for (;;) {
    const ScfreeTask scfree_task = scfree_next_task(&scfree_slot, scfree_inboxes, scfree_outboxes);
    if (scfree_task.begin == scfree_task.end) break;
#ifdef SCFREE_CALL
    for (long scfree_row = scfree_task.begin; scfree_row < scfree_task.end; ++scfree_row) {
#else
    SCFREE_FOR_ITEMS(long, scfree_row, scfree_task.begin, scfree_task.end, SCFREE_GROUP_SIZE) {
#endif
      const __global char* scfree_input = scfree_inputs + scfree_row * SCFREE_INPUT_BYTES;
      __global char* scfree_output = scfree_outputs + scfree_row * SCFREE_OUTPUT_BYTES;
#ifdef SCFREE_CALL
      SCFREE_RUN_BLOCK(0, 1)
#else
      SCFREE_RUN_ELEMENT(0)
#endif
      // Now, since the rows of its tables are the task's own.
      SCFREE_REPORT_CHECKS
#ifdef SCFREE_CALL
      barrier(CLK_LOCAL_MEM_FENCE);
#endif
    }
  }
  scfree_retire(&scfree_slot, scfree_outboxes);
}
