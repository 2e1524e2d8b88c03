#include <atomic>
#include <future>
#include <mutex>
#include <vector>

#include <scfree/detail/parallel_for.hpp>

#include "base/ranges.hpp"

namespace scfree::detail {
namespace {

/// The work of a thread that cannot be had is left to the others.
void on_new_threads(int threads, const std::function<void()>& work) {
  std::vector<std::future<void>> others(threads - 1);
  for (std::future<void>& other : others)
    other = std::async(std::launch::async | std::launch::deferred, std::cref(work));
  work();
}

}  // namespace

void parallel_for(Index count, Index grain, int threads, const std::function<void(Range)>& body,
                  const ForkJoin& fork_join) {
  if (count <= 0) return;
  const Index parts = ceil_div(count, grain);
  std::atomic<Index> next = 0;
  std::mutex mutex;
  Index first_failed = parts;
  std::exception_ptr error;
  const auto work = [&] {
    for (Index part = next++; part < parts; part = next++) {
      try {
        body({part * grain, std::min(count, (part + 1) * grain)});
      } catch (...) {
        next = parts;
        const std::scoped_lock lock(mutex);
        if (part < first_failed) error = std::current_exception();
        first_failed = std::min(first_failed, part);
      }
    }
  };
  threads = static_cast<int>(std::min<Index>(threads, parts));
  threads <= 1 ? work() : fork_join ? fork_join(threads, work) : on_new_threads(threads, work);
  if (error) std::rethrow_exception(error);
}

}  // namespace scfree::detail
