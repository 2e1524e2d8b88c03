#pragma once

#include <functional>
#include <memory>

#include <scfree/runtime.hpp>

#include "base/process.hpp"
#include "data/user_data.hpp"
#include "engine/kernel_cache.hpp"
#include "memory/host_budget.hpp"

namespace scfree::detail {

/// What a `Runtime` and its data share. Members end in reverse order, so work in the background
/// ends before what it uses.
class Context {
  std::atomic<Process> process_;
  std::shared_ptr<Ranks> cluster_;

 public:
  Context(const Options& options, std::shared_ptr<Ranks> cluster);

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
};

/// Runs `attempt` in the arrays' recovery log, between loops. Throws `InputError` during one.
void use_arrays(Context& context, const std::function<void()>& attempt);

/// The elements of `count` that `rank` has. Borders fall on the grain of a loop over them.
Range rank_part(const Context& context, Index count, int rank);
inline Range own_part(const Context& context, Index count) {
  return rank_part(context, count, context.ranks.rank());
}

/// The user's handle to `data`.
template <class Data>
std::shared_ptr<Data> make_handle(const std::shared_ptr<Context>& context, RecoveryLog& log,
                                  const std::shared_ptr<Data>& data) {
  data->number(context->ranks);
  return {make_process_local<UserHandle>(context, context->lock, log, data), data.get()};
}

struct RuntimeAccess {
  static const std::shared_ptr<Context>& context(const Runtime& runtime) {
    runtime.context_->follow_fork();
    return runtime.context_;
  }
};

}  // namespace scfree::detail
