// The public description of the machine.
#include <scfree/devices.hpp>

#include "base/processor.hpp"
#include "cluster/ranks.hpp"
#include "device/device.hpp"

namespace scfree {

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
  for (const detail::Capabilities& found : detail::discover_devices(settings)) {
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
    try {
      const auto device =
          detail::translate_errors(found.name, [&] { return detail::Device(found, settings); });
      info.path = device.path_name();
      info.transport = device.transport_name();
      info.copy_overlap = device.copy_overlap();
    } catch (const DeviceError& error) {
      info.error = error.what();
    }
  }
  return list;
}

}  // namespace scfree
