// Signals are the program's to handle, but code that this library calls installs handlers.
#pragma once

#include <csignal>
#include <vector>

namespace scfree::detail {

/// How a signal was handled when this was constructed.
class SavedHandler {
 public:
  explicit SavedHandler(int signal) : signal_(signal) { sigaction(signal, nullptr, &action_); }

  /// The function that has taken its place, or null.
  void* replacement() const;
  void restore() const { sigaction(signal_, &action_, nullptr); }

 private:
  int signal_;
  struct sigaction action_ {};
};

/// Takes back the handlers, and the thread's stack for them, that OpenCL drivers install during its
/// life. Those that the program installs meanwhile, on other threads, stay.
class DriverSignalGuard {
 public:
  DriverSignalGuard();
  DriverSignalGuard(const DriverSignalGuard&) = delete;
  DriverSignalGuard& operator=(const DriverSignalGuard&) = delete;
  ~DriverSignalGuard();

 private:
  std::vector<SavedHandler> handlers_;
  stack_t stack_{};
};

}  // namespace scfree::detail
