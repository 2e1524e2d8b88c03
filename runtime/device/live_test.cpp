#include "device/live_test.hpp"

#include <fmt/format.h>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <new>

#include "base/clock.hpp"
#include "cl_kernels.hpp"
#include "device/device.hpp"

namespace scfree::detail {
namespace {

/// The layout and the steps of cl_kernels/common/live_test.cl.
struct Exchange {
  alignas(64) std::atomic<std::uint32_t> from_host;
  alignas(64) std::atomic<std::uint32_t> from_kernel;
};
constexpr std::uint32_t greeting = 1;
constexpr std::uint32_t reply = 2;
constexpr std::uint32_t copy_done = 3;
constexpr std::uint32_t payload = 0x5cf4ee;

/// The kernel waits this many idle periods of a slot, since a failed test is costly to believe.
constexpr cl_uint patience = 20;

/// Waits until `happened`, or until the kernel has given up. Returns whether it still ran then.
template <class Condition>
bool happens_during(const cl::Event& kernel, const Condition& happened) {
  for (Backoff backoff(0);; backoff.wait()) {
    const bool seen = happened();
    if (has_ended(kernel)) return false;
    if (seen) return true;
  }
}

LiveTestResult converse(const Device& device, Exchange& exchange, const cl::Event& kernel,
                        const cl::Buffer* target) {
  const auto kernel_says = [&](std::uint32_t word) {
    return happens_during(
        kernel, [&] { return exchange.from_kernel.load(std::memory_order_acquire) == word; });
  };
  LiveTestResult result;
  if (!kernel_says(greeting)) return result;
  exchange.from_host.store(reply, std::memory_order_release);
  result.shares = kernel_says(reply);
  if (result.shares && target != nullptr) {
    cl::Event copy;
    device.copy_queue().enqueueWriteBuffer(*target, CL_FALSE, 0, sizeof payload, &payload, nullptr,
                                           &copy);
    device.copy_queue().flush();
    result.copy_overlap = happens_during(kernel, [&] { return has_ended(copy); });
  }
  exchange.from_host.store(copy_done, std::memory_order_release);
  return result;
}

LiveTestResult launch_test(const Device& device, const cl::Program& program, Sharing sharing,
                           bool test_copies) {
  cl::Kernel kernel(program, "live_test");
  const LiveMemory memory(device.queue(), sharing, sizeof(Exchange), true);
  auto& exchange = *new (memory.host()) Exchange{};
  cl_uint zero = 0;
  const cl::Buffer target(device.context(), CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, sizeof zero,
                          &zero);
  memory.device().pass_to(kernel, 0);
  kernel.setArg(1, target);
  kernel.setArg(2, patience * device.poll_budget());

  cl::Event launch;
  device.queue().enqueueNDRangeKernel(kernel, cl::NullRange, 1, 1, nullptr, &launch);
  LiveTestResult result;
  try {
    device.queue().flush();
    result = converse(device, exchange, launch, test_copies ? &target : nullptr);
  } catch (const cl::Error&) {
    // The memory must outlive the kernel.
    for (const auto* queue : {&device.queue(), &device.copy_queue()}) clFinish((*queue)());
    throw;
  }
  device.queue().finish();
  device.copy_queue().finish();
  result.copy_overlap &= exchange.from_kernel.load(std::memory_order_acquire) == payload;
  return result;
}

}  // namespace

LiveTestResult run_live_test(const Device& device, Sharing sharing, bool test_copies) {
  const std::string question = fmt::format("live test {} {} {}", static_cast<int>(sharing),
                                           test_copies, device.capabilities().compute_units);
  // A busy machine can fail the test, so a failure is believed for that day only, and on a GPU only
  // if it is the second in a row.
  const auto today = std::chrono::floor<std::chrono::days>(std::chrono::system_clock::now());
  const std::string failed_today = fmt::format(" on day {}", today.time_since_epoch().count());
  const std::string known = device.verdicts().find(question).value_or("");
  if (known.size() == 2 || known.ends_with(failed_today)) return {known[0] == '1', known[1] == '1'};

  LiveTestResult result;
  try {
    device.compiler().build({std::string(cl_kernels::live_test)}, sharing, "the live test",
                            [&](const cl::Program& program) {
                              result = launch_test(device, program, sharing, test_copies);
                            });
  } catch (const cl::Error&) {
    return {};
  } catch (const BuildError&) {
    return {};
  }
  const std::string verdict = fmt::format("{:d}{:d}", result.shares, result.copy_overlap);
  const bool has_passed = result.shares && (result.copy_overlap || !test_copies);
  const bool is_sure =
      known.starts_with(verdict) || (result.shares && device.capabilities().is_cpu());
  device.verdicts().record(question, verdict + (has_passed ? "" : is_sure ? failed_today : "?"));
  return result;
}

}  // namespace scfree::detail
