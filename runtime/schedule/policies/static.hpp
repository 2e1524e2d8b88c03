#pragma once

#include "schedule/policy.hpp"

namespace scfree::detail {

/// Splits a pass between the workers once, and never moves work from one to another. A worker's
/// slots share its part through their mailboxes, as under any policy.
class StaticPolicy : public Policy {
 public:
  explicit StaticPolicy(Index grain) : grain_(grain) {}

  Index unit() const final { return grain_; }
  Index claim(const SchedulerState& pass, std::size_t worker) const override;
  Index task(const SchedulerState& pass, std::size_t worker) const final;

 protected:
  /// Parts are in proportion to this. It does not change during a pass.
  virtual double weight(const SchedulerState& pass, const WorkerState& state) const = 0;

 private:
  Index grain_;
};

/// Half to the CPU's slots and half to the devices.
class StaticEvenPolicy final : public StaticPolicy {
 public:
  using StaticPolicy::StaticPolicy;

 private:
  double weight(const SchedulerState& pass, const WorkerState& state) const override;
};

/// By each worker's rate in the last pass, or on a sample if there was none of about this size.
class StaticProfiledPolicy final : public StaticPolicy {
 public:
  using StaticPolicy::StaticPolicy;

  Index claim(const SchedulerState& pass, std::size_t worker) const override;

 private:
  double weight(const SchedulerState& /*pass*/, const WorkerState& state) const override {
    return state.first_rate;
  }
};

}  // namespace scfree::detail
