#pragma once

#include <algorithm>

#include "schedule/policy.hpp"

namespace scfree::detail {

/// First come, first served: every free place in an inbox gets the next `chunk` elements.
class DynamicPolicy final : public Policy {
 public:
  explicit DynamicPolicy(Index chunk) : chunk_(chunk) {}

  /// Enough tasks to balance a GPU's slots, and few enough that dispatch costs nothing.
  static Index default_chunk(Index count) { return round_up(count / 4096 + 1, grain_of(count)); }

  Index unit() const override { return chunk_; }

  Index claim(const SchedulerState& pass, std::size_t worker) const override {
    const WorkerState& state = pass.workers[worker];
    const Index tasks = state.room - ceil_div(state.queued, chunk_);
    return std::clamp<Index>(tasks, 0, ceil_div(pass.unclaimed, chunk_)) * chunk_;
  }

  Index task(const SchedulerState& /*pass*/, std::size_t /*worker*/) const override {
    return chunk_;
  }

 private:
  Index chunk_;
};

}  // namespace scfree::detail
