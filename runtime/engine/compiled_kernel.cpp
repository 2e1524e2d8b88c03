#include "engine/compiled_kernel.hpp"

#include <algorithm>
#include <vector>

#include "base/clock.hpp"
#include "device/mailbox_bank.hpp"

namespace scfree::detail {

CompiledKernel::CompiledKernel(const Device& device, const KernelPlan& plan,
                               const std::string& subject)
    : arguments(plan.arguments),
      group_size(plan.group_size),
      full_task(plan.full_task),
      launch_overhead(infinite) {
  translate_errors(device, [&] {
    if (plan.lesser_options && try_build(device, plan, subject)) return;
    is_lesser = plan.lesser_options.has_value();
    build(device, plan, subject, plan.lesser_options.value_or(plan.options));
  });
}

bool CompiledKernel::try_build(const Device& device, const KernelPlan& plan,
                               const std::string& subject) {
  try {
    build(device, plan, subject, plan.options);
    return true;
  } catch (const BuildError&) {
    return false;
  } catch (const cl::Error&) {
    return false;
  }
}

void CompiledKernel::build(const Device& device, const KernelPlan& plan, const std::string& subject,
                           const std::string& options) {
  device.compiler().build(plan.source, device.transport(), subject, options,
                          [&](const cl::Program& program) {
                            kernel = cl::Kernel(program, "scfree_loop");
                            time_empty_launches(device);
                          });
}

void CompiledKernel::time_empty_launches(const Device& device) {
  cl_uint position = MailboxBank::argument_count;
  for (const KernelArgument& argument : arguments)
    kernel.setArg(position++, argument.bytes, std::vector<std::byte>(argument.bytes).data());
  MailboxBank bank(device, device.make_queue(), 1);
  for (int attempt = 0; attempt < 3; ++attempt) {
    const double start = now();
    bank.launch(kernel, 1, group_size, 0).wait();
    launch_overhead = std::min(launch_overhead, now() - start);
  }
}

WorkerTraits CompiledKernel::traits(const Device& device, int slots, bool master_spins) const {
  const bool live = device.transport() != Sharing::none;
  // Groups cannot yield while they wait, so with a master that is often away their tasks are long.
  const double unattended = master_spins ? 20e-6 : 500e-6;
  // A task must last while the master serves every other slot.
  constexpr double serving_a_slot = 50e-9;
  return {
      .live = live,
      .stages_while_running = device.copy_overlap(),
      .holds_results = true,
      .full_task = full_task,
      .shortest_task = live ? std::max(unattended, slots * serving_a_slot) : 0,
      .longest_task = live ? 2e-3 : 20e-3,
      .unattended = unattended,
      .launch_overhead = launch_overhead,
      .launch_overhead_is_timed = true,
      .check_in_time = device.capabilities().is_cpu() ? 10e-3 : 100e-6,
  };
}

}  // namespace scfree::detail
