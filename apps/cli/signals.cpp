#include "cli/signals.hpp"

#include <pthread.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "io/file/atomic_file.hpp"

namespace scfree::cli {
namespace {

bool is_ignored(int signal) {
  struct sigaction action {};
  return sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_IGN;
}

/// A shell ends a script only if its command died of the signal, so an exit status will not do.
[[noreturn]] void die_of(int signal) {
  (void)std::signal(signal, SIG_DFL);
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, signal);
  pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
  (void)std::raise(signal);
  // The first process of a container survives that.
  constexpr int status_of_signals = 128;
  _exit(status_of_signals + signal);
}

}  // namespace

// OpenCL compilers install handlers of their own at any time. Those never run for a signal that
// every thread blocks, and threads inherit this one's mask.
void watch_signals() {
  sigset_t blocked;
  sigset_t awaited;
  sigemptyset(&blocked);
  sigemptyset(&awaited);
  sigaddset(&blocked, SIGXFSZ);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    sigaddset(&blocked, signal);
    if (!is_ignored(signal)) sigaddset(&awaited, signal);
  }
  pthread_sigmask(SIG_BLOCK, &blocked, nullptr);

  // Nothing is unwound, since a build or a read may take long. The system releases the devices,
  // and no kernel outlives its budget of polls.
  std::thread([awaited] {
    int signal = 0;
    sigwait(&awaited, &signal);
    io::AtomicFile::abandon_all();
    die_of(signal);
  }).detach();
}

}  // namespace scfree::cli
