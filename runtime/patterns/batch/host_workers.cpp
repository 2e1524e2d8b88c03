#include "patterns/batch/host_workers.hpp"

#include <algorithm>
#include <utility>

#include "base/clock.hpp"

namespace scfree::detail {

HostWorkers::HostWorkers(Context& context, SubmitQueue& submit_queue)
    : context_(&context),
      submit_queue_(&submit_queue),
      // Beside borrowed cores, one is left to the master and one to a driver.
      size_(context.cpu.slots() > 0 ? context.cpu.slots()
                                    : std::max(1, context.settings.cores - 2)),
      is_borrowed_(context.cpu.slots() == 0),
      threads_(&context.cpu.threads()),
      slots_(size_) {}

void HostWorkers::start() {
  const auto count = static_cast<int>(slots_.size());
  threads_->prepare(task_, count, {});
  for (Mailbox& mailbox : threads_->mailboxes()) mailbox.reset();
  threads_->launch(count, unlimited);
  started_ = true;
  if (is_borrowed_) return;
  WorkerStats& stats = context_->profiler.stats.cpu;
  stats.slots = std::max(stats.slots, size_);
  ++stats.launches;
}

void HostWorkers::stop() {
  if (!std::exchange(started_, false)) return;
  for (Mailbox& mailbox : threads_->mailboxes()) mailbox.stop(Stop::now);
  for (Backoff backoff(1e-3); !threads_->launch_ended();) backoff.wait();
  for (Slot& slot : slots_) {
    slot.places = {};
    slot.posted = slot.ended = slot.computing = 0;
  }
}

std::optional<int> HostWorkers::free_to_serve() const {
  std::optional<int> best;
  Index least = max_queued;
  // From the back, since the first slots are those that compute.
  for (int slot = size_ - 1; slot >= 0; --slot) {
    if (slots_[slot].computing > 0 || slots_[slot].load() >= least) continue;
    least = slots_[slot].load();
    best = slot;
  }
  return best;
}

std::optional<int> HostWorkers::free_to_compute(int slots, int limit) const {
  const std::span first = std::span(slots_).first(slots);
  const auto best = std::ranges::min_element(first, {}, &Slot::load);
  if (best == first.end() || best->load() >= limit) return std::nullopt;
  return static_cast<int>(best - first.begin());
}

double HostWorkers::seconds_in_stock() const {
  double least = infinite;
  for (const Slot& slot : std::span(slots_).first(size_)) {
    double seconds = 0;
    for (Index number = slot.ended + 1; number < slot.posted; ++number)
      seconds += slot.places[number % inbox_depth].host_task.expected_seconds;
    least = std::min(least, seconds);
  }
  return least;
}

void HostWorkers::post(int slot, HostTask host_task) {
  Slot& own = slots_[slot];
  own.computing += host_task.computes ? 1 : 0;
  own.places[own.posted % inbox_depth].host_task = std::move(host_task);
  threads_->mailboxes()[slot].post({own.posted, own.posted + 1});
  ++own.posted;
}

void HostWorkers::run(int slot, Index number) {
  Slot& own = slots_[slot];
  Place& place = own.places[number % inbox_depth];
  const double begin = now();
  try {
    const SubmitQueue::InTask mark(*submit_queue_);
    place.host_task.run(own.scratch);
  } catch (...) {
    submit_queue_->fail(std::current_exception());
  }
  place.seconds = now() - begin;
  if (Track* track = context_->cpu.track(); track != nullptr && !is_borrowed_)
    track->add(slot + 1,
               {place.host_task.name, begin, begin + place.seconds, place.host_task.tasks});
}

bool HostWorkers::collect(double time) {
  WorkerStats& stats = context_->profiler.stats.cpu;
  if (std::ranges::any_of(slots_, &Slot::computing) && !is_borrowed_)
    stats.add_busy_time(last_collected_, time);
  last_collected_ = time;

  bool any = false;
  for (std::size_t slot = 0; slot < slots_.size(); ++slot) {
    Slot& own = slots_[slot];
    if (own.load() == 0) continue;
    for (auto count = threads_->mailboxes()[slot].collect().tasks; count > 0; --count) {
      Place& place = own.places[own.ended++ % inbox_depth];
      const HostTask host_task = std::move(place.host_task);
      own.computing -= host_task.computes ? 1 : 0;
      if (host_task.computes && !is_borrowed_) {
        ++stats.tasks;
        stats.elements += host_task.tasks;
      }
      host_task.done(place.seconds);
      any = true;
    }
  }
  return any;
}

}  // namespace scfree::detail
