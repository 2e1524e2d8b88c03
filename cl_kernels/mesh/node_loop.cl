// The skeleton of a loop over a mesh's nodes, after mesh_rows.cl. A task is a range of nodes.

#define SCFREE_DECLARE_ROW(id, type, columns) type scfree_private_##id[1][columns] = {0};
#define SCFREE_READ_ROW(id, type, columns) \
  SCFREE_LOAD_ROW(scfree_private_##id[0], id, columns, node)
#define SCFREE_WRITE_ROW(id, type, columns) \
  SCFREE_STORE_ROW(scfree_private_##id[0], id, columns, node)

__attribute__((reqd_work_group_size(SCFREE_GROUP_SIZE, 1, 1))) __kernel void scfree_loop(
    SCFREE_MAILBOX_PARAMETERS SCFREE_KERNEL_PARAMETERS) {
  __local ScfreeSlot scfree_slot;
  SCFREE_DECLARE
  // The launch that warms a new kernel up has no arrays and no work.
  if (scfree_work_budget == 0) return;
  SCFREE_BEGIN_SERVING

  for (;;) {
    const ScfreeTask task = scfree_next_task(&scfree_slot, scfree_inboxes, scfree_outboxes);
    if (task.begin == task.end) break;
    SCFREE_FOR_ITEMS(long, node, task.begin, task.end, SCFREE_GROUP_SIZE) {
      const int entry = 0;
      SCFREE_EACH_OWN(SCFREE_DECLARE_ROW)
      SCFREE_EACH_READ(SCFREE_READ_ROW)
      SCFREE_CALL(SCFREE_NUMBER(node), true);
      SCFREE_EACH_WRITTEN(SCFREE_WRITE_ROW)
    }
  }

  SCFREE_END_SERVING
}
