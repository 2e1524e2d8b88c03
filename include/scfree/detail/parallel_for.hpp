#pragma once

#include <algorithm>
#include <functional>

#include <scfree/detail/export.hpp>
#include <scfree/range.hpp>

namespace scfree::detail {

/// Calls `work`, which throws nothing, on up to `threads` threads at once, and waits for them. The
/// caller's thread is one.
using ForkJoin = std::function<void(int threads, const std::function<void()>& work)>;

/// Calls `body` on 0 to `count`, in parts of `grain`, from up to `threads` threads. Those are new,
/// unless `fork_join` supplies them. It rethrows from the first part that fails, so an error is the
/// same on any number of threads.
SCFREE_API void parallel_for(Index count, Index grain, int threads,
                             const std::function<void(Range)>& body,
                             const ForkJoin& fork_join = {});

/// The same with one part for each thread.
inline void parallel_for(Index count, int threads, const std::function<void(Range)>& body) {
  parallel_for(count, (count - 1) / std::max(threads, 1) + 1, threads, body);
}

}  // namespace scfree::detail
