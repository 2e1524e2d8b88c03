#include "base/process.hpp"

#include <pthread.h>

namespace scfree::detail {
namespace {

int forks_so_far = 0;  // Written only while the process has one thread.
[[maybe_unused]] const int counts_forks = pthread_atfork(nullptr, nullptr, [] { ++forks_so_far; });

}  // namespace

int Process::current_fork_depth() noexcept { return forks_so_far; }

}  // namespace scfree::detail
