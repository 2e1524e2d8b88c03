#pragma once

#include <chrono>
#include <thread>

namespace scfree::detail {

/// Seconds on a steady clock.
inline double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

/// Waits a little longer at each call: it spins, then yields its core, then sleeps.
class Backoff {
 public:
  /// A thread with a core to itself keeps it for `awake_seconds` before it first sleeps.
  explicit Backoff(double awake_seconds) : awake_seconds_(awake_seconds) {}

  void reset() { waits_ = 0; }
  bool drowsy() const { return waits_ > spins && now() - since_ > awake_seconds_; }

  static void sleep() { std::this_thread::sleep_for(std::chrono::microseconds(50)); }

  void wait() {
    if (waits_ == spins) since_ = now();
    if (waits_++ < spins) {
#if defined(__x86_64__)
      __builtin_ia32_pause();
#endif
    } else if (drowsy()) {
      sleep();
    } else {
      std::this_thread::yield();
    }
  }

 private:
  static constexpr long spins = 64;

  double awake_seconds_;
  double since_ = 0;
  long waits_ = 0;
};

}  // namespace scfree::detail
