#include "patterns/mesh/metis_call.hpp"

#include <pthread.h>

#include <chrono>
#include <future>

#include "base/clock.hpp"
#include "device/scratch_random_state.hpp"
#include "device/signal_handlers.hpp"

namespace scfree::detail {
namespace {

/// Keeps a signal from this thread during its life, and from threads that it starts meanwhile.
class BlockedSignal {
 public:
  explicit BlockedSignal(int signal) {
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, signal);
    pthread_sigmask(SIG_BLOCK, &only, &saved_);
  }
  BlockedSignal(const BlockedSignal&) = delete;
  BlockedSignal& operator=(const BlockedSignal&) = delete;
  ~BlockedSignal() { pthread_sigmask(SIG_SETMASK, &saved_, nullptr); }

 private:
  sigset_t saved_{};
};

}  // namespace

/// METIS may run for minutes, so `SIGTERM` is taken back as soon as METIS has taken it. METIS keeps
/// `SIGABRT`, by which it returns when memory runs out. At its end it puts back both functions, but
/// not their flags.
int call_metis(const std::function<int()>& call) {
  const ScratchRandomState random_state;  // Which also keeps two calls from swapping handlers.
  const SavedHandler termination(SIGTERM);
  const SavedHandler abortion(SIGABRT);
  const auto call_and_restore = [&] {
    const int status = call();
    termination.restore();
    abortion.restore();
    return status;
  };
  std::future<int> status;
  {
    const BlockedSignal blocked(SIGTERM);
    // If no thread can be had, `get` makes the call.
    status = std::async(std::launch::async | std::launch::deferred, call_and_restore);
    for (Backoff backoff(1e-3);
         termination.replacement() == nullptr &&
         status.wait_for(std::chrono::seconds(0)) == std::future_status::timeout;)
      backoff.wait();
    termination.restore();
  }
  return status.get();
}

}  // namespace scfree::detail
