// The public description of the machine.
#include <scfree/devices.hpp>

#include <algorithm>

#include "base/processor.hpp"
#include "cluster/ranks.hpp"
#include "device/device.hpp"
#include "device/discovery.hpp"
#include "engine/user_totals_case.hpp"
#include "engine/verifier.hpp"
#include "patterns/batch/fixed_case.hpp"
#include "patterns/mesh/fixed_case.hpp"
#include "patterns/particles/fixed_case.hpp"
#include "patterns/reduction/fixed_case.hpp"
#include "patterns/stencil/fixed_cases.hpp"

namespace scfree {
namespace {

const char* zero_copy_of(const detail::Device& device) {
  if (device.path() == Path::fused && device.sharing() != detail::Sharing::none) return "live";
  if (device.in_place() == detail::InPlace::none) return "none";
  return device.in_place() == detail::InPlace::wrapped ? "wrapped" : "allocated";
}

CaseResult check_case(detail::Context& context, detail::DeviceContext& device,
                      const FixedCase& fixed) {
  const std::string name(fixed.name);
  if (fixed.needs_f64 && !device.capabilities().f64) return {name, "skipped", "it has no f64"};
  try {
    const detail::Verifier verifier(context, device);
    const int items = device.capabilities().group.items;
    detail::CaseOutcome outcome = verifier.judge(fixed, 1, items);
    // A second run has enough work to be timed.
    const auto scale = static_cast<int>(std::clamp(0.1 / outcome.seconds, 1.0, 128.0));
    if (!outcome.difference && scale > 1) outcome = verifier.judge(fixed, scale, items);
    if (outcome.difference) return {name, "wrong", *outcome.difference};
    return {name, "right", {}, static_cast<double>(outcome.elements) / outcome.seconds};
  } catch (const DeviceError& error) {
    return {name, "failed", error.what()};
  }
}

}  // namespace

CpuInfo describe_cpu(const Options& options) {
  const std::size_t bytes = detail::Settings(options).register_bytes();
  const Cluster cluster = options.cluster ? *options.cluster : Cluster::world();
  return {detail::processor_name(), detail::ClusterAccess::ranks(cluster)->node().cores(),
          bytes == 64   ? "avx512"
          : bytes == 32 ? "avx2"
                        : "baseline"};
}

std::vector<DeviceInfo> list_devices(const Options& options) {
  detail::Settings settings(options);
  settings.path = Path::automatic;
  std::vector<DeviceInfo> list;
  const std::vector<detail::Capabilities> all = detail::discover_devices(settings);
  for (const detail::Capabilities& found : all) {
    DeviceInfo& info = list.emplace_back();
    info.index = found.index;
    info.name = found.name;
    info.platform = found.platform;
    info.driver = found.driver;
    info.type = found.is_cpu()                           ? "cpu"
                : (found.type & CL_DEVICE_TYPE_GPU) != 0 ? "gpu"
                                                         : "accelerator";
    info.compute_units = found.compute_units;
    info.memory_bytes = found.memory_bytes;
    info.largest_buffer_bytes = found.largest_buffer_bytes;
    info.f64 = found.f64;
    info.passed_over = detail::why_passed_over(found, all).value_or("");
    try {
      const auto device =
          detail::translate_errors(found.name, [&] { return detail::Device(found, settings); });
      info.path = device.path_name();
      info.transport = device.transport_name();
      info.copy_overlap = device.copy_overlap();
      info.zero_copy = zero_copy_of(device);
    } catch (const DeviceError& error) {
      info.error = error.what();
    }
  }
  return list;
}

std::vector<FixedCase> skeleton_cases() {
  using namespace detail;
  std::vector cases{reduction_case, user_totals_case};
  cases.insert(cases.end(), stencil_cases.begin(), stencil_cases.end());
  cases.insert(cases.end(), {mesh_case, particles_case, batch_case});
  return cases;
}

std::vector<CaseResult> check_device(int index, std::span<const FixedCase> cases,
                                     const Options& options) {
  Options alone = options;
  alone.opencl_device = {index};
  alone.cpu_threads = 0;
  detail::Context context(alone, std::make_shared<detail::Ranks>());
  std::vector<CaseResult> results;
  for (const FixedCase& fixed : cases)
    results.push_back(check_case(context, *context.devices.all().front(), fixed));
  return results;
}

}  // namespace scfree
