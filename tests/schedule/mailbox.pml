/* One worker's pass under the mailbox protocol: the master of runtime/schedule/worker_queue.cpp, and the
 * slots of runtime/schedule/mailbox.hpp and cl_kernels/common/mailbox.cl.
 *
 * Spin checks that every task runs exactly once, that every launch runs a task, and that nobody
 * waits for ever. Memory is sequentially consistent here; ThreadSanitizer checks the CPU's order.
 * A loop that polls is a blocking guard, so that polling for ever is an invalid end state. The
 * protocol never looks inside a task, so a task is one bit: whether it is the one being watched,
 * which may be any.
 *
 * Each FAULT_ switch breaks one rule of the protocol, and Spin must then find an error.
 */

#define SLOTS 2
#define DEPTH 2
#define TASKS 5

mtype = { threads, live_groups, launched_groups };
mtype = { stop_never, stop_when_drained, stop_now };
mtype = { idle, running, stopping };

typedef Inbox { byte posted; mtype stop; bool tasks[DEPTH] };
typedef Outbox { bool checked_in; byte taken; byte finished; bool retired };

Inbox inbox[SLOTS];
Outbox outbox[SLOTS];

/* The worker. */
mtype kind;
byte free_places;    /* OpenCL need not run all groups at once. */
bool due[SLOTS];     /* Launched, and not yet started. */
byte unended;        /* The launch's event: slots that have not returned. */

bool news;           /* Another sweep may do something that the last did not. */
byte runs;           /* Of the watched task. */

/* The master's own state. */
mtype phase = idle;
byte ready = TASKS;  /* Tasks not yet posted. */
bool watched_is_ready = true;
byte launched;
bool seen_in[SLOTS];
byte seen_taken[SLOTS];
byte finished_in_all;
bool any_retired;
byte i;

#define waiting(s) (inbox[s].posted - seen_taken[s])

inline publish(word, value) { word = value; news = true }

proctype Slot(byte me) {
  byte taken;
  bool task;
  mtype stop;
end:
  atomic {
    due[me] && free_places > 0;
    due[me] = false;
    free_places--;
    publish(outbox[me].checked_in, true)
  };
  do
  :: atomic {
       if
       :: inbox[me].stop != stop_never || inbox[me].posted != taken -> stop = inbox[me].stop
       :: kind != threads && taken > 0 -> break                 /* No work or budget is left. */
       :: kind != threads && inbox[me].posted == taken -> break /* The poll budget is spent. */
       fi
     };
     atomic {
       if
       :: stop == stop_now || inbox[me].posted == taken -> break
       :: else -> stop = 0
       fi;
#ifdef FAULT_TAKEN_BEFORE_COPY
       publish(outbox[me].taken, taken + 1)
     };
     atomic {
       task = inbox[me].tasks[taken % DEPTH];
#else
       task = inbox[me].tasks[taken % DEPTH];
       publish(outbox[me].taken, taken + 1);
#endif
       taken++
     };
     atomic {
       runs = runs + task;
       assert(runs <= 1);
       task = false;
       publish(outbox[me].finished, taken)
     }
  od;
  atomic { taken = 0; stop = 0; publish(outbox[me].retired, true) };
  atomic { free_places++; publish(unended, unended - 1); goto end }
}

inline post(s) {
  if
  :: watched_is_ready -> inbox[s].tasks[inbox[s].posted % DEPTH] = true; watched_is_ready = false
  :: ready > watched_is_ready -> inbox[s].tasks[inbox[s].posted % DEPTH] = false
  fi;
  ready--;
  publish(inbox[s].posted, inbox[s].posted + 1)
}

/* Visits the launched slots, which may act between one visit and the next. */
#define for_each_slot(visit) \
  do :: atomic { i < launched -> visit; i++ } :: atomic { i == launched -> i = 0; break } od

inline stop_slot(when) {
#ifdef FAULT_STOP_SKIPS_LATE_SLOTS
  if :: seen_in[i] -> inbox[i].stop = when :: else fi;
#else
  inbox[i].stop = when;
#endif
  phase = stopping
}

inline collect() {
  if
  :: outbox[i].checked_in ->
     seen_in[i] = true;
     seen_taken[i] = outbox[i].taken;
     any_retired = any_retired || outbox[i].retired
  :: else
  fi
}

inline refill() {
  if
  :: seen_in[i] && waiting(i) < DEPTH && ready > 0 -> post(i)
  :: else
  fi
}

/* Takes back what lies beyond each final `taken`, and resets the mailboxes. */
inline wind_up() {
  assert(outbox[0].taken + outbox[1].taken > 0);
  for (i : 0 .. SLOTS - 1) {
    collect();
    finished_in_all = finished_in_all + outbox[i].finished;
#ifndef FAULT_NO_TAKE_BACK
    do
    :: waiting(i) > 0 ->
       watched_is_ready = watched_is_ready || inbox[i].tasks[seen_taken[i] % DEPTH];
       ready++;
       seen_taken[i]++
    :: else -> break
    od;
#endif
    inbox[i].posted = 0; inbox[i].stop = stop_never;
    inbox[i].tasks[0] = false; inbox[i].tasks[1] = false;
    outbox[i].checked_in = false; outbox[i].retired = false;
    outbox[i].taken = 0; outbox[i].finished = 0;
    seen_in[i] = false; seen_taken[i] = 0
  };
  i = 0; any_retired = false; phase = idle
}

inline launch() {
#ifndef FAULT_LAUNCH_BEFORE_FILLING
  do
  :: i < SLOTS * DEPTH && ready > 0 -> post(i % SLOTS); i++
  :: i == SLOTS && kind != launched_groups -> break  /* A lookahead of one task. */
  :: i == SLOTS * DEPTH || ready == 0 -> break
  od;
#endif
  launched = (ready == 0 && i < SLOTS -> i : SLOTS);
  phase = running;
  for (i : 0 .. launched - 1) {
    if :: kind == launched_groups || ready == 0 -> stop_slot(stop_when_drained) :: else fi;
    due[i] = true
  };
  i = 0;
  publish(unended, launched)
}

#ifdef FAULT_TAKE_BACK_BEFORE_THE_END
#define launch_ended (any_retired || unended == 0)
#else
#define launch_ended (unended == 0)
#endif

init {
  atomic {
    if
    :: kind = threads
    :: kind = live_groups
    :: kind = launched_groups
    fi;
    if
    :: free_places = SLOTS
    :: kind != threads -> free_places = 1
    fi;
    for (i : 0 .. SLOTS - 1) { inbox[i].stop = stop_never; run Slot(i) };
    i = 0
  };

  do
  :: atomic { phase == idle && ready == 0 -> assert(runs == 1 && finished_in_all == TASKS); break }
  :: atomic { phase == idle && ready > 0 -> launch() }
  :: atomic { phase == running && news -> news = false };
     for_each_slot(collect());
     if
     :: any_retired
     :: else -> for_each_slot(refill())
     fi;
     if
     :: any_retired || ready == 0 -> for_each_slot(stop_slot(stop_when_drained))
     :: else
     fi
  :: atomic { phase != idle && launch_ended -> wind_up() }
  :: phase != idle && kind != launched_groups && news ->  /* The pass fails, and is abandoned. */
     for_each_slot(stop_slot(stop_now));
     unended == 0;
     break
  od
}
