#pragma once

#include <atomic>
#include <cstdint>
#include <thread>
#include <vector>

#include "base/node_share.hpp"
#include "device/cpu_worker.hpp"

namespace scfree::detail {

/// CPU slots on threads of their own, started at the first launch that needs them.
class ThreadPool final : public CpuWorker {
 public:
  /// The threads keep to their `share` of the affinity mask.
  explicit ThreadPool(int threads, Share share = {})
      : CpuWorker(threads, 1), share_(share), bells_(threads) {}
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool() override;

  void launch(int slots, Index work_budget) override;
  double self_timed_rate() const override;
  /// Whether a launch at `time` would need no system call to wake them.
  bool is_awake(double time) const;
  /// In the child of a fork, which has none of the threads: the next launch starts new ones.
  void forget_threads();

 private:
  struct alignas(64) Doorbell {
    std::atomic<std::uint32_t> launches = 0;  ///< The master alone writes this.
    double first_rate = 0;  ///< Of the launch's first task, if it had one. The thread writes this.
  };

  void start_threads(int count);
  void ring(int slot);
  void serve(int slot, const std::stop_token& closing);

  Share share_;
  double launched_at_ = 0;
  std::vector<Doorbell> bells_;
  std::vector<std::jthread> threads_;
  std::jthread placer_;
};

}  // namespace scfree::detail
