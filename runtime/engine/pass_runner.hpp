#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "engine/execution.hpp"

namespace scfree::detail {

/// Runs the passes of one attempt at a loop, in step with the ranks that share its recovery log.
class PassRunner {
 public:
  /// A replay runs all of its steps, and delivers nothing.
  PassRunner(Context& context, const Loop& loop, bool is_replay)
      : context_(&context),
        loop_(&loop),
        log_(&loop.domain->log_in(context.recovery)),
        is_replay_(is_replay) {}

  /// Calls `on_bound` once the arguments are checked, and runs `steps`. Returns how many it has
  /// run, which is fewer if the log wants a pause.
  Index run(Index steps, const std::function<void(Execution&)>& on_bound = {});

  /// After `run`.
  Execution& execution() const { return *execution_; }

 private:
  void agree_after(const std::function<void()>& step);
  std::span<const ReadyDevice> select_devices(double seconds, Range idle_rows);
  void partition();
  void run_pass(const Pass& pass);
  void serve(HaloExchange& halos, std::list<WorkerPipeline>& pipelines, Backoff backoff);

  Context* context_;
  const Loop* loop_;
  RecoveryLog* log_;
  bool is_replay_;
  std::unique_ptr<Execution> execution_;
  std::optional<DeviceSelector> selector_;
  Index steps_left_ = 0;
  Index max_steps_ = 1;           // This rank's, and after an agreement the least of any.
  double preparing_seconds_ = 0;  // For the next pass, whose time includes them.
  double pass_seconds_ = 0;
  double step_seconds_ = 0;
  bool pauses_ = false;
  std::vector<TimingSample> rank_samples_;
};

}  // namespace scfree::detail
