// The program's signal handlers, while code that installs its own is running.
#include <doctest/doctest.h>

#include "device/signal_handlers.hpp"
#include "patterns/mesh/metis_call.hpp"
#include "reliability/processes.hpp"

namespace scfree::detail {
namespace {

volatile std::sig_atomic_t latest_signal = 0;

void programs_handler(int signal) { latest_signal = signal; }

bool is_programs(int signal) {
  struct sigaction action {};
  sigaction(signal, nullptr, &action);
  return action.sa_handler == programs_handler;
}

TEST_CASE("the program has SIGTERM back while METIS still runs") {
  const SavedHandler at_first(SIGTERM);
  (void)std::signal(SIGTERM, programs_handler);
  const auto like_metis = [] {
    (void)std::signal(SIGTERM, [](int /*signal*/) { latest_signal = -1; });
    if (!test::eventually([] { return is_programs(SIGTERM); })) return 0;
    kill(getpid(), SIGTERM);
    return test::eventually([] { return latest_signal != 0; }) ? 1 : 0;
  };
  CHECK(call_metis(like_metis) == 1);
  CHECK(latest_signal == SIGTERM);
  at_first.restore();
}

TEST_CASE("a handler that the program installs while a driver starts is kept") {
  const SavedHandler at_first(SIGUSR1);
  {
    const DriverSignalGuard guard;
    (void)std::signal(SIGUSR1, programs_handler);
  }
  CHECK(is_programs(SIGUSR1));
  at_first.restore();
}

}  // namespace
}  // namespace scfree::detail
