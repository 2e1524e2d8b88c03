// A work-group's end of the mailbox protocol of runtime/schedule/mailbox.hpp, for every transport.
// The host reads a device's results only after the launch, so the outbox publishes no data.

#define SCFREE_INBOX_DEPTH 4
#define SCFREE_STOP_NEVER 0
#define SCFREE_STOP_NOW 2

typedef struct {
  long begin;
  long end;
} ScfreeTask;

typedef struct {
  uint posted;
  uint stop;
  uint unused[2];
  ScfreeTask tasks[SCFREE_INBOX_DEPTH];
  uint padding[12];
} ScfreeInbox;

// A check that has failed in the user's function.
typedef struct {
  uint code;  // 0 if none has.
  int limit;
  long value;
} ScfreeFailure;

typedef struct {
  uint checked_in;
  uint taken;
  uint finished;
  uint retired;
  ScfreeFailure failure;
  uint padding[8];
} ScfreeOutbox;

// It lives in local memory, to leave the registers to the task. Only the group's leader uses it,
// but for `failure`.
typedef struct {
  ScfreeTask task;  // The leader's message to the group; empty tells it to retire.
  long work_left;
  uint polls_left;
  uint taken;
  ScfreeFailure failure;
} ScfreeSlot;

// The first parameters of every kernel that serves mailboxes.
#define SCFREE_MAILBOX_PARAMETERS                                               \
  __global ScfreeInbox *scfree_inboxes, __global ScfreeOutbox *scfree_outboxes, \
      long scfree_work_budget, uint scfree_poll_budget

SCFREE_INLINE bool scfree_is_leader(void) { return get_local_id(0) == 0; }

SCFREE_INLINE void scfree_check_in(__local ScfreeSlot* slot, __global ScfreeOutbox* outboxes,
                                   long work_budget, uint poll_budget) {
  if (!scfree_is_leader()) return;
  __global ScfreeOutbox* outbox = outboxes + get_group_id(0);
  slot->work_left = work_budget;
  slot->polls_left = poll_budget;
  slot->taken = 0;
  slot->failure.code = 0;
#if !SCFREE_LIVE
  // The master's reset does not reach the device's copy.
  outbox->taken = 0;
  outbox->finished = 0;
  outbox->failure.code = 0;
#endif
  scfree_signal(&outbox->checked_in, 1);
}

// Whether the inbox has a task for this slot. The budgets bound the life of the whole launch.
SCFREE_INLINE bool scfree_await_task(__local ScfreeSlot* slot, __global ScfreeInbox* inbox) {
  if (slot->work_left <= 0) return false;
  const uint taken = slot->taken;
  const uint polls_left = slot->polls_left;
  for (uint waited = 0; waited < polls_left; waited += scfree_pause(waited)) {
    // Whatever was posted before `stop` is seen with it.
    const uint2 seen = scfree_load_pair(&inbox->posted);
    const uint waiting = seen.x - taken;
    const uint stop = seen.y;
    if (stop == SCFREE_STOP_NOW) break;
    if (waiting > 0) {
      slot->polls_left = polls_left - waited;
      // After the last task there is nothing to look for.
      if (stop != SCFREE_STOP_NEVER && waiting == 1) slot->work_left = 0;
      return true;
    }
    if (stop != SCFREE_STOP_NEVER) break;
  }
  return false;
}

// Reports the last task finished, and returns the next, or an empty one. Every item calls it.
SCFREE_INLINE ScfreeTask scfree_next_task(__local ScfreeSlot* slot, __global ScfreeInbox* inboxes,
                                          __global ScfreeOutbox* outboxes) {
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  if (scfree_is_leader()) {
    __global ScfreeInbox* inbox = inboxes + get_group_id(0);
    __global ScfreeOutbox* outbox = outboxes + get_group_id(0);
    if (slot->taken > 0) scfree_signal(&outbox->finished, slot->taken);
    long2 task = (long2)(0, 0);
    if (scfree_await_task(slot, inbox)) {
      task = *(volatile __global long2*)&inbox->tasks[slot->taken % SCFREE_INBOX_DEPTH];
      slot->work_left -= task.y - task.x;
      // Taken before it runs, so that the master refills the inbox meanwhile. No task is empty; the
      // test keeps the signal behind the read.
      if (task.x != task.y) scfree_signal(&outbox->taken, ++slot->taken);
    }
    slot->task.begin = task.x;
    slot->task.end = task.y;
  }
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  return slot->task;
}

// The group keeps its first.
SCFREE_INLINE void scfree_report_failure(__local ScfreeSlot* slot, const ScfreeFailure failure) {
  if (atomic_cmpxchg(&slot->failure.code, 0, failure.code) != 0) return;
  slot->failure.limit = failure.limit;
  slot->failure.value = failure.value;
}

// Every item calls it, after it has flushed its results.
SCFREE_INLINE void scfree_retire(__local ScfreeSlot* slot, __global ScfreeOutbox* outboxes) {
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  if (!scfree_is_leader()) return;
  __global ScfreeOutbox* outbox = outboxes + get_group_id(0);
  if (slot->failure.code != 0) outbox->failure = slot->failure;
  scfree_signal(&outbox->retired, 1);
}

// What a kernel with totals does before its first task and after its last. The host defines the
// steps in capitals, as runtime/codegen/kernel_writer.hpp lists them.
#define SCFREE_BEGIN_SERVING \
  SCFREE_OPEN                \
  scfree_check_in(&scfree_slot, scfree_outboxes, scfree_work_budget, scfree_poll_budget);
#define SCFREE_END_SERVING      \
  SCFREE_REPORT_CHECKS          \
  SCFREE_FLUSH                  \
  barrier(CLK_LOCAL_MEM_FENCE); \
  SCFREE_CLOSE                  \
  scfree_retire(&scfree_slot, scfree_outboxes);
