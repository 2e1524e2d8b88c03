// The two ends of one mailbox.
#include <doctest/doctest.h>

#include <thread>
#include <vector>

#include "base/clock.hpp"
#include "schedule/mailbox.hpp"

using namespace scfree;
using namespace scfree::detail;

namespace {

struct Boxes {
  Inbox inbox{};
  Outbox outbox{};
  Mailbox master{inbox, outbox};
};

/// Tasks differ in size, so that a count of elements shows which of them it holds.
Range task_number(Index number) { return {16 * number, 16 * number + number % 11 + 1}; }

}  // namespace

TEST_CASE_FIXTURE(Boxes, "a task is taken before it is finished, which frees its place") {
  master.post({10, 17});
  CHECK_FALSE(master.checked_in());
  SlotEnd slot(inbox, outbox);
  CHECK(master.checked_in());
  CHECK(master.waiting() == 1);

  CHECK(slot.try_take() == Range{10, 17});
  CHECK(master.collect().tasks == 0);
  CHECK(master.waiting() == 0);
  CHECK_FALSE(master.idle());

  slot.finish();
  CHECK(master.collect().elements == 7);
  CHECK(master.idle());
  CHECK(master.collect().elements == 0);
  CHECK_FALSE(slot.try_take());
  CHECK_FALSE(slot.stopped());
}

TEST_CASE_FIXTURE(Boxes, "a full inbox and the task in hand are all counted at their own sizes") {
  SlotEnd slot(inbox, outbox);
  for (Index first = 0; first < 50; first += inbox_depth + 1) {
    master.post(task_number(first));
    CHECK(slot.try_take() == task_number(first));
    master.collect();
    Index elements = task_number(first).size();
    for (Index n = first + 1; n <= first + inbox_depth; ++n) {
      master.post(task_number(n));
      elements += task_number(n).size();
    }
    slot.finish();
    for (Index n = first + 1; n <= first + inbox_depth; ++n) {
      CHECK(slot.try_take() == task_number(n));
      slot.finish();
    }
    const Mailbox::Progress progress = master.collect();
    CHECK(progress.tasks == inbox_depth + 1);
    CHECK(progress.elements == elements);
  }
}

TEST_CASE_FIXTURE(Boxes, "a slot that checks in after the stop still drains its inbox") {
  master.post({0, 1});
  master.stop(Stop::when_drained);
  SlotEnd slot(inbox, outbox);
  CHECK(slot.try_take() == Range{0, 1});
  CHECK_FALSE(slot.try_take());
  CHECK(slot.stopped());
}

TEST_CASE_FIXTURE(Boxes, "what a stopped slot left is taken back, and a reset forgets the launch") {
  SlotEnd slot(inbox, outbox);
  for (Index n = 0; n < 3; ++n) {
    master.post(task_number(n));
    slot.try_take();
    slot.finish();
  }
  master.collect();
  // These two lie on either side of the ring's end.
  master.post(task_number(3));
  master.post(task_number(4));
  master.stop(Stop::now);
  CHECK_FALSE(slot.try_take());
  CHECK(slot.stopped());
  slot.retire();
  CHECK(master.retired());
  master.collect();
  CHECK(master.take_back() == std::vector{task_number(3), task_number(4)});

  master.reset();
  CHECK_FALSE(master.checked_in());
  CHECK_FALSE(master.retired());
  CHECK(master.collect().tasks == 0);
  CHECK(master.take_back().empty());
  SlotEnd next(inbox, outbox);
  CHECK_FALSE(next.try_take());
  CHECK_FALSE(next.stopped());
}

TEST_CASE_FIXTURE(Boxes, "under contention, tasks arrive whole and in order, and so do results") {
  constexpr Index tasks = 20'000;
  std::vector<Range> received(tasks);
  std::jthread thread([&] {
    SlotEnd slot(inbox, outbox);
    Backoff backoff(0);
    for (std::size_t n = 0;;) {
      if (const std::optional<Range> task = slot.try_take()) {
        received.at(n++) = *task;
        slot.finish();
        backoff.reset();
      } else if (slot.stopped()) {
        return slot.retire();
      } else {
        backoff.wait();
      }
    }
  });

  Index posted = 0;
  Index finished = 0;
  Index wrong = 0;
  Index uncounted = 0;
  Backoff backoff(0);
  for (bool retired = false; !retired;) {
    retired = master.retired();
    const Mailbox::Progress progress = master.collect();
    uncounted -= progress.elements;
    // The slot's results are read while it runs, on the strength of `finished` alone.
    for (std::uint32_t n = 0; n < progress.tasks; ++n, ++finished)
      wrong += received[finished] == task_number(finished) ? 0 : 1;
    for (; posted < tasks && master.waiting() < inbox_depth; ++posted) {
      master.post(task_number(posted));
      uncounted += task_number(posted).size();
    }
    if (posted == tasks) master.stop(Stop::when_drained);
    progress.tasks > 0 ? backoff.reset() : backoff.wait();
  }
  CHECK(finished == tasks);
  CHECK(wrong == 0);
  CHECK(uncounted == 0);
}
