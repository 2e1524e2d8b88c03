#include "engine/compiled_kernel.hpp"

#include <algorithm>
#include <bit>
#include <utility>
#include <vector>

#include "device/mailbox_bank.hpp"

namespace scfree::detail {

CompiledKernel::CompiledKernel(const Device& device, Capabilities planned_for,
                               const KernelPlan& plan, const std::string& subject)
    : limits(std::move(planned_for)),
      digest(plan.digest()),
      arguments(plan.arguments),
      group_size(plan.group_size),
      max_groups(plan.max_groups),
      full_task(plan.full_task),
      fixed_case(plan.fixed_case) {
  const double start = now();
  const GroupLimits reported{limits.group.items, limits.group.local_bytes};
  try {
    device.compiler().build(plan.source, device.transport(), subject,
                            [&](const cl::Program& program) {
                              kernel = cl::Kernel(program, "scfree_loop");
                              check_fit(plan);
                              time_empty_launches(device);
                            });
  } catch (const BuildError&) {
    if (plan.takes_unreported_memory) throw Misfit(reported);
    throw;
  } catch (const cl::Error& error) {
    if (plan.takes_unreported_memory) throw Misfit(reported);
    // NVIDIA's driver answers so where a group would need more registers than there are.
    const bool lacks_registers =
        limits.nvidia && error.err() == CL_OUT_OF_RESOURCES && group_size > 256;
    if (error.err() != CL_INVALID_WORK_GROUP_SIZE && !lacks_registers) device.fail(error);
    throw Misfit({group_size / 2, limits.group.local_bytes, limits.group.unreported_local_bytes});
  }
  build_seconds = now() - start;
}

void CompiledKernel::check_fit(const KernelPlan& plan) const {
  GroupLimits smaller = limits.group;
  // NVIDIA's driver says 256 of every kernel.
  const auto items = kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(limits.device);
  if (!limits.nvidia && std::cmp_less(items, group_size))
    smaller.items = static_cast<int>(std::bit_floor(items));
  const auto excess =
      static_cast<Index>(kernel.getWorkGroupInfo<CL_KERNEL_LOCAL_MEM_SIZE>(limits.device) -
                         limits.device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>());
  if (excess > 0 && !plan.takes_unreported_memory) smaller.local_bytes -= round_up(excess, 1024);
  if (smaller != limits.group) throw Misfit(smaller);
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
