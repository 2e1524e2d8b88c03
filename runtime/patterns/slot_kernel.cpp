#include "patterns/slot_kernel.hpp"

#include <algorithm>
#include <vector>

#include "device/mailbox_bank.hpp"
#include "schedule/clock.hpp"

namespace scfree::detail {

SlotKernel::SlotKernel(const Device& device, const KernelPlan& plan, const std::string& subject)
    : group_size(plan.group_size), full_task(plan.full_task), launch_overhead(infinite) {
  translate_errors(device.name(), [&] {
    kernel =
        cl::Kernel(device.compiler().build(plan.source, device.transport(), subject, plan.options),
                   "scfree_loop");
    cl_uint position = MailboxBank::argument_count;
    for (const std::size_t bytes : plan.argument_bytes) {
      kernel.setArg(position++, bytes, std::vector<std::byte>(bytes).data());
    }
    MailboxBank bank(device, device.make_queue(), 1);
    for (int attempt = 0; attempt < 3; ++attempt) {
      const double start = now();
      bank.launch(kernel, 1, group_size, 0).wait();
      launch_overhead = std::min(launch_overhead, now() - start);
    }
  });
}

}  // namespace scfree::detail
