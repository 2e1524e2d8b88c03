#pragma once

#include <type_traits>

#include "codegen/failed_check.hpp"
#include "engine/compiled_kernel.hpp"
#include "schedule/worker.hpp"
#include "workers/device_context.hpp"

namespace scfree::detail {

/// A device's work-groups, which serve its mailboxes with one kernel. A pattern derives from it,
/// and gives the kernel its own arguments.
class GroupWorker : public Worker {
 public:
  const WorkerTraits& traits() const final { return traits_; }
  std::span<Mailbox> mailboxes() final { return accelerator_->mailboxes.mailboxes().first(slots_); }
  void launch(int slots, Index work_budget) override {
    launched_ = slots;
    launch_ = guarded([&] {
      return accelerator_->mailboxes.launch(kernel_->kernel, slots, kernel_->group_size,
                                            work_budget);
    });
  }
  bool launch_ended() final {
    return guarded([&] { return has_ended(launch_); });
  }
  /// Throws `InputError` if a check has failed in the function.
  void finish_launch(const RangeSet& /*computed*/) override {
    for (const Mailbox& mailbox : mailboxes().first(launched_)) {
      if (mailbox.failure().code != 0) throw_failed_check(*function_, mailbox.failure());
    }
  }

 protected:
  /// `master_spins` says whether the master has a core to itself.
  GroupWorker(DeviceContext& accelerator, CompiledKernel& kernel, const Source& function, int slots,
              bool master_spins)
      : accelerator_(&accelerator),
        kernel_(&kernel),
        slots_(slots),
        traits_(kernel.traits(accelerator.device, slots, master_spins)),
        function_(&function) {}

  /// Runs `action`, and names the device in what it throws.
  template <class Action>
  std::invoke_result_t<Action> guarded(const Action& action) const {
    return translate_errors(accelerator_->device, action);
  }

  DeviceContext* accelerator_;
  CompiledKernel* kernel_;
  int slots_;
  WorkerTraits traits_;

 private:
  const Source* function_;
  int launched_ = 0;
  cl::Event launch_;
};

}  // namespace scfree::detail
