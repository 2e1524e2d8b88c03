#pragma once

#include "schedule/policy.hpp"

namespace scfree::detail {

/// Aims for all workers to end together. Each claims a part of what it can finish by then, at its
/// measured rate, so that claims and tasks shrink toward the end and errors in the rates wash out.
class AdaptivePolicy final : public Policy {
 public:
  explicit AdaptivePolicy(Index grain) : grain_(grain) {}

  Index unit() const override { return grain_; }
  Index claim(const SchedulerState& pass, std::size_t worker) const override;
  Index task(const SchedulerState& pass, std::size_t worker) const override;

 private:
  Index grain_;
};

}  // namespace scfree::detail
