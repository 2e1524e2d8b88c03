#include "device/thread_pool.hpp"

#include <sched.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <string>
#include <system_error>

#include <scfree/error.hpp>

#include "base/clock.hpp"
#include "device/placement.hpp"

namespace scfree::detail {
namespace {

/// A waiting thread stays awake this long: the next pass of an iteration then needs no system call.
constexpr double awake_seconds = 1e-3;
/// Reading the machine's topology takes milliseconds, which a short program need not pay.
constexpr std::chrono::milliseconds placement_delay{30};

}  // namespace

ThreadPool::~ThreadPool() {
  placer_ = {};
  for (int slot = 0; slot < std::ssize(threads_); ++slot) {
    threads_[slot].request_stop();
    ring(slot);
  }
}

void ThreadPool::launch(int slots, Index /*work_budget*/) {
  try {
    if (std::ssize(threads_) < slots) start_threads(static_cast<int>(mailboxes().size()));
  } catch (const std::system_error& error) {
    throw Error(std::string("cannot start a thread: ")
                    .append(error.what())
                    .append("; lower `cpu_threads`, or raise the limit on memory or processes"));
  }
  begin_launch(slots);
  launched_at_ = now();
  for (int slot = 0; slot < slots; ++slot) ring(slot);
}

double ThreadPool::self_timed_rate() const {
  const std::span launched = std::span(bells_).first(launched_slots());
  return std::ranges::max_element(launched, {}, &Doorbell::first_rate)->first_rate;
}

bool ThreadPool::is_awake(double time) const { return time - launched_at_ < awake_seconds; }

void ThreadPool::forget_threads() {
  // Their handles can be neither joined nor detached, so they are overwritten.
  for (std::jthread& thread : threads_) std::construct_at(&thread);
  std::construct_at(&placer_);
  threads_.clear();
  for (Doorbell& bell : bells_) bell.launches = 0;
}

void ThreadPool::start_threads(int count) {
  for (auto slot = static_cast<int>(threads_.size()); slot < count; ++slot) {
    threads_.emplace_back([this, slot](const std::stop_token& closing) { serve(slot, closing); });
  }
  std::vector<std::thread::native_handle_type> handles;
  handles.reserve(threads_.size());
  for (std::jthread& thread : threads_) handles.push_back(thread.native_handle());
  placer_ = std::jthread([handles, share = share_,
                          master_processor = sched_getcpu()](const std::stop_token& closing) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(lock, closing, placement_delay, [] { return false; });
    if (!closing.stop_requested()) place_threads(handles, master_processor, share);
  });
}

void ThreadPool::ring(int slot) {
  std::atomic<std::uint32_t>& launches = bells_[slot].launches;
  // Sequentially consistent: the notification must not look for sleepers before this is visible.
  launches.store(launches.load(std::memory_order_relaxed) + 1);
  launches.notify_one();
}

void ThreadPool::serve(int slot, const std::stop_token& closing) {
  const std::atomic<std::uint32_t>& launches = bells_[slot].launches;
  Backoff backoff(awake_seconds);
  for (std::uint32_t served = 0;; ++served) {
    for (backoff.reset(); launches.load(std::memory_order_acquire) == served;) {
      backoff.drowsy() ? launches.wait(served) : backoff.wait();
    }
    if (closing.stop_requested()) return;

    backoff.reset();
    SlotEnd end = check_in(slot);
    double& first_rate = bells_[slot].first_rate = 0;
    for (Outcome outcome = try_run_task(slot, end, &first_rate); outcome != Outcome::retired;
         outcome = try_run_task(slot, end)) {
      outcome == Outcome::worked ? backoff.reset() : backoff.wait();
    }
  }
}

}  // namespace scfree::detail
