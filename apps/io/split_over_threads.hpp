#pragma once

#include <algorithm>
#include <cstdint>
#include <future>
#include <vector>

namespace scfree::io {

/// Calls `body(begin, end)` on consecutive parts of [0, count), each on a thread of its own.
/// Rethrows from the first part that fails, so an error is the same on any number of threads.
template <class Body>
void split_over_threads(std::int64_t count, int threads, const Body& body) {
  const std::int64_t parts = std::max<std::int64_t>(1, std::min<std::int64_t>(threads, count));
  const auto run_part = [&](std::int64_t part) {
    body(count * part / parts, count * (part + 1) / parts);
  };
  // These futures wait for their threads when destroyed, so no part outlives an exception.
  std::vector<std::future<void>> others;
  for (std::int64_t part = 1; part < parts; ++part) {
    others.push_back(std::async(std::launch::async | std::launch::deferred, run_part, part));
  }
  run_part(0);
  for (std::future<void>& other : others) other.get();
}

}  // namespace scfree::io
