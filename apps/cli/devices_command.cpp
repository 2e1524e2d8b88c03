// scfree devices
#include <fmt/format.h>

#include <memory>
#include <nlohmann/json.hpp>

#include <scfree/devices.hpp>

#include "cli/command.hpp"
#include "cli/driver.hpp"
#include "cli/layout.hpp"

namespace scfree::cli {
namespace {

Json json_of(const CpuInfo& cpu, const std::vector<DeviceInfo>& devices) {
  Json listed = Json::array();
  for (const DeviceInfo& device : devices) {
    listed.push_back({{"index", device.index},
                      {"name", device.name},
                      {"platform", device.platform},
                      {"driver", device.driver},
                      {"type", device.type},
                      {"compute_units", device.compute_units},
                      {"memory_bytes", device.memory_bytes},
                      {"largest_buffer_bytes", device.largest_buffer_bytes},
                      {"f64", device.f64},
                      {"path", device.path},
                      {"transport", device.transport},
                      {"copy_overlap", device.copy_overlap},
                      {"error", device.error.empty() ? Json() : Json(device.error)}});
  }
  return {
      {"cpu", {{"name", cpu.name}, {"cores", cpu.cores}, {"instruction_set", cpu.instruction_set}}},
      {"devices", listed}};
}

std::string summary_of(const DeviceInfo& device) {
  const std::string head = fmt::format(
      "{:<4} {}\n     {}, driver {}\n     {}, {}, {} (largest buffer {}), {}\n", device.index,
      printable(device.name), printable(device.platform), printable(device.driver), device.type,
      counted(device.compute_units, "compute unit"), byte_size(device.memory_bytes),
      byte_size(device.largest_buffer_bytes), device.f64 ? "f64" : "no f64");
  if (!device.error.empty()) {
    return fmt::format("{}     does not start: {}\n", head, printable(device.error));
  }
  return fmt::format("{}     path {}, transport {}, copies {} kernels\n", head, device.path,
                     device.transport, device.copy_overlap ? "overlap" : "alternate with");
}

void run(const DriverFlags& flags) {
  const CpuInfo cpu = describe_cpu(flags.options);
  const std::vector<DeviceInfo> devices = list_devices(flags.options);
  if (flags.json) {
    print_json(json_of(cpu, devices));
    return;
  }
  fmt::print("cpu  {}\n     {}, {}\n", cpu.name, counted(cpu.cores, "core"), cpu.instruction_set);
  for (const DeviceInfo& device : devices) fmt::print("\n{}", summary_of(device));
  if (devices.empty()) {
    fmt::print("\nNo OpenCL device. Install your GPU's OpenCL driver, or pocl-opencl-icd.\n");
  }
}

}  // namespace

Command devices_command() {
  const auto values = std::make_shared<DriverFlags>();
  return {"devices", "List the CPU and the OpenCL devices, and test how each can be fed", "--json",
          [values](Flags& flags) { values->declare(flags); }, [values] { run(*values); }};
}

}  // namespace scfree::cli
