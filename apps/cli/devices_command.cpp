// scfree devices
#include <fmt/format.h>

#include <map>
#include <memory>
#include <nlohmann/json.hpp>

#include <scfree/devices.hpp>
#include <scfree/error.hpp>

#include "cli/command.hpp"
#include "cli/device_check.hpp"
#include "cli/driver.hpp"
#include "cli/layout.hpp"

namespace scfree::cli {
namespace {

struct DevicesFlags : DriverFlags {
  bool check = false;
};

/// By the device's index.
using Checks = std::map<int, std::vector<CaseResult>>;

Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json json_of(const std::vector<CaseResult>& results) {
  Json listed = Json::array();
  for (const CaseResult& result : results) {
    listed.push_back({{"case", result.name},
                      {"status", result.status},
                      {"detail", text_or_null(result.detail)},
                      {"elements_per_second", result.rate > 0 ? Json(result.rate) : Json()}});
  }
  return listed;
}

Json json_of(const CpuInfo& cpu, const std::vector<DeviceInfo>& devices, const Checks& checks) {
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
                      {"zero_copy", device.zero_copy},
                      {"passed_over", text_or_null(device.passed_over)},
                      {"error", text_or_null(device.error)}});
    if (checks.contains(device.index)) listed.back()["checks"] = json_of(checks.at(device.index));
  }
  return {
      {"cpu", {{"name", cpu.name}, {"cores", cpu.cores}, {"instruction_set", cpu.instruction_set}}},
      {"devices", listed}};
}

std::string summary_of(const DeviceInfo& device) {
  std::string head = fmt::format(
      "{:<4} {}\n     {}, driver {}\n     {}, {}, {} (largest buffer {}), {}\n", device.index,
      printable(device.name), printable(device.platform), printable(device.driver), device.type,
      counted(device.compute_units, "compute unit"), byte_size(device.memory_bytes),
      byte_size(device.largest_buffer_bytes), device.f64 ? "f64" : "no f64");
  if (!device.passed_over.empty())
    head += fmt::format("     used only if named: {}\n", device.passed_over);
  if (!device.error.empty()) {
    return fmt::format("{}     does not start: {}\n", head, printable(device.error));
  }
  return fmt::format(
      "{}     path {}{}, transport {}, copies {} kernels\n", head, device.path,
      device.path == "fused" ? fmt::format(" (zero copy: {})", device.zero_copy) : "",
      device.transport, device.copy_overlap ? "overlap" : "alternate with");
}

/// Those that are named, or else all that a runtime may choose by itself.
bool is_to_check(const DeviceInfo& device, const Options& options) {
  return options.opencl_device ? std::ranges::count(*options.opencl_device, device.index) > 0
                               : device.passed_over.empty();
}

void run(const DevicesFlags& flags) {
  const CpuInfo cpu = describe_cpu(flags.options);
  const std::vector<DeviceInfo> devices = list_devices(flags.options);
  if (!flags.json)
    fmt::print("cpu  {}\n     {}, {}\n", cpu.name, counted(cpu.cores, "core"), cpu.instruction_set);
  Checks checks;
  for (const DeviceInfo& device : devices) {
    if (!flags.json) fmt::print("\n{}", summary_of(device));
    if (!flags.check || !is_to_check(device, flags.options)) continue;
    static_cast<void>(std::fflush(stdout));
    checks[device.index] = device.error.empty()
                               ? check_all_cases(device, flags.options)
                               : std::vector<CaseResult>{{"start", "failed", device.error}};
    if (!flags.json) fmt::print("\n{}", table_of(checks[device.index]));
  }
  if (flags.json) {
    print_json(json_of(cpu, devices, checks));
  } else if (devices.empty()) {
    fmt::print("\nNo OpenCL device. Install your GPU's OpenCL driver, or pocl-opencl-icd.\n");
  }
  if (flags.check && checks.empty()) throw DeviceError("there is no OpenCL device to check");
  for (const auto& [index, results] : checks) {
    if (!all_pass(results))
      throw DeviceError(
          fmt::format("device {} fails the check; please report that, with the output of \"scfree "
                      "devices --check --json\"",
                      index));
  }
}

}  // namespace

Command devices_command() {
  const auto values = std::make_shared<DevicesFlags>();
  return {
      "devices", "List the CPU and the OpenCL devices, and test how each can be fed", "--check",
      [values](Flags& flags) {
        flags.toggle(
            "--check",
            "Run a fixed case of every pattern and solver on each device, and compare with the CPU",
            values->check);
        values->declare(flags);
      },
      [values] { run(*values); }};
}

}  // namespace scfree::cli
