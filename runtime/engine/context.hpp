#pragma once

#include <functional>
#include <memory>

#include <scfree/runtime.hpp>

#include "base/process.hpp"
#include "data/user_data.hpp"
#include "engine/kernel_cache.hpp"
#include "engine/row_division.hpp"
#include "memory/host_budget.hpp"

namespace scfree::detail {

/// What a `Runtime` and its data share. Members end in reverse order, so work in the background
/// ends before what it uses.
class Context {
  std::atomic<Process> process_;
  std::shared_ptr<Ranks> cluster_;

 public:
  Context(const Options& options, const std::shared_ptr<Ranks>& cluster);
  /// One in which a trial runs on this rank alone, with a twin of `original` if there is one.
  Context(const Settings& trial_settings, const Device* original);

  /// In the child of a fork, takes the context over, or throws `InputError` if it depends on what
  /// only the parent has. Every call of the user's begins with this.
  void follow_fork();

  [[nodiscard]] ExecutionLock::LoopGuard lock_for_loop() {
    follow_fork();
    return ExecutionLock::LoopGuard(lock);
  }

  Ranks& ranks;
  const Settings settings;
  const PolicyKind& policy;
  /// `settings.chunk`, if the policy takes one.
  const std::optional<Index> chunk;
  /// Borders between ranks move only as often as the policy of each allows.
  Rebalancing rank_rebalancing = Rebalancing::never;
  HostBudget host_budget;
  Profiler profiler;
  DevicePool devices;
  CpuPool cpu;
  ExecutionLock lock;
  Recovery recovery;
  KernelCache kernels;
  RowDivision rows{*this};
  bool is_trial = false;               ///< Its kernels are then not themselves verified.
  CompiledKernel* on_trial = nullptr;  ///< If set, its device runs this, whatever the loop.

 private:
  Context(Settings chosen, std::shared_ptr<Ranks> cluster, bool traces, const Device* original);
};

/// Runs `attempt` in the arrays' recovery log, between loops. Throws `InputError` during one.
void use_arrays(Context& context, const std::function<void()>& attempt);

/// The user's handle to `data`.
template <class Data>
std::shared_ptr<Data> make_handle(const std::shared_ptr<Context>& context, RecoveryLog& log,
                                  const std::shared_ptr<Data>& data) {
  data->number(context->ranks);
  return {make_process_local<UserHandle>(context, context->lock, log, data), data.get()};
}

struct RuntimeAccess {
  static Runtime make(std::shared_ptr<Context> context) {
    return {ClusterAccess::make(nullptr), std::move(context)};
  }
  static const std::shared_ptr<Context>& context(const Runtime& runtime) {
    runtime.context_->follow_fork();
    return runtime.context_;
  }
};

}  // namespace scfree::detail
