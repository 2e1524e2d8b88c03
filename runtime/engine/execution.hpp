#pragma once

#include <span>
#include <vector>

#include "engine/halo_exchange.hpp"
#include "engine/trial.hpp"
#include "engine/worker_pipeline.hpp"

namespace scfree::detail {

/// Some of a loop's steps, which the workers run between two exchanges of halos.
struct Pass {
  Index steps = 1;
  Index max_steps = 1;    ///< That every rank allows.
  Index passes_left = 0;  ///< After this one.
  bool delivers = true;   ///< Whether the caller gets its totals.
};

/// One attempt at a loop on this rank, with its arguments checked. A pattern derives from it to say
/// who computes what; a `PassRunner` calls these in their order, for each pass.
class Execution {
 public:
  Execution(const Execution&) = delete;
  Execution& operator=(const Execution&) = delete;
  virtual ~Execution() = default;

  const Kernel& kernel() const { return kernel_; }
  LoopTotals& totals() { return totals_; }

  virtual DeviceSelector::Constraints constraints() { return {&context_->recovery.shared}; }
  /// Whether ranks agree on the steps of each pass, and learn how long each took for it.
  virtual bool has_time_steps() const { return false; }
  /// The rows of its arrays that this rank computes, if the workers share those as a pool.
  virtual std::optional<Range> pool() const { return std::nullopt; }

  /// A little of its work, for a trial of `built`. Null if this rank has none that is small enough.
  virtual std::unique_ptr<Sample> sample(const CompiledKernel& built, SampleSite site) const = 0;

  /// Divides the data among the CPU and the ready devices, with work for about `seconds_left` to
  /// go. Returns the most steps that the next pass should have.
  virtual Index partition(const DeviceSelector& /*selector*/, double /*seconds_left*/) { return 1; }

  /// Follows an agreement, and is collective.
  virtual HaloPlan begin_pass(const Pass& pass) = 0;

  virtual std::vector<Assignment> assign(std::span<const ReadyDevice> ready,
                                         bool halos_arrived) = 0;

  /// This rank's workers have finished.
  virtual void end_pass(const LoadBalancer::TimedPass& timing) = 0;

  /// So have all ranks. If it `has_time_steps`, `ranks` has their seconds. Collective.
  virtual void commit_pass(std::span<TimingSample> /*ranks*/) {}

  /// After the last: whether a device may be alone in having some of its results.
  virtual bool may_leave_results() const { return context_->recovery.shared.is_recording(); }

  /// Gives every rank the outputs that each has computed. Returns their bytes.
  virtual Index share_outputs() { return 0; }
  /// The caller has its results, and data may move between ranks for the next loop. Collective.
  virtual void balance_ranks() {}

 protected:
  /// `count` is the elements that an array must have a row for.
  Execution(Context& context, const Loop& loop, Index count, std::span<const double> accesses = {},
            const BlockShape* block = nullptr, bool has_cpu_code = true)
      : context_(&context),
        parameters_(context, loop.source, loop.arguments, count, accesses),
        totals_(context, parameters_),
        kernel_(loop.source, loop.real, parameters_.all(), block, has_cpu_code) {}

  Context& context() const { return *context_; }
  const ParameterList& parameters() const { return parameters_; }
  Kernel& edit_kernel() { return kernel_; }

  /// What every stage does with the tables.
  std::vector<ArrayUse> table_uses() const {
    std::vector<ArrayUse> uses;
    for (std::size_t i = 0; i < kernel_.parameters.size(); ++i) {
      if (kernel_.parameters[i].role == Role::table)
        uses.push_back(reading_all(*kernel_.parameters[i].array, i));
    }
    return uses;
  }

 private:
  Context* context_;
  ParameterList parameters_;
  LoopTotals totals_;
  Kernel kernel_;
};

}  // namespace scfree::detail
