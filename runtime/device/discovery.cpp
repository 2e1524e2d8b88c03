#include "device/discovery.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <tuple>

#include "base/memory_limits.hpp"
#include "base/process.hpp"
#include "device/kept_variable.hpp"
#include "device/pocl.hpp"
#include "device/signal_handlers.hpp"

namespace scfree::detail {
namespace {

constexpr int least_version = 120;

/// Parts of one GPU have one address, but they are listed by one platform.
bool is_same_hardware(const Capabilities& a, const Capabilities& b) {
  const auto share = [&](std::string Capabilities::*id) {
    return !(a.*id).empty() && a.*id == b.*id;
  };
  const bool are_apart =
      !a.pci_address.empty() && !b.pci_address.empty() && a.pci_address != b.pci_address;
  return (share(&Capabilities::uuid) && !are_apart) ||
         (a.platform_handle != b.platform_handle && share(&Capabilities::pci_address));
}

/// A vendor's own driver is better than one that serves many, and else that with more features.
auto merit_of(const Capabilities& device) {
  const std::array<std::string_view, 4> generic{"rusticl", "Clover", "clvk", pocl::platform_name};
  return std::tuple(device.version >= least_version,
                    std::ranges::count(generic, device.platform) == 0, device.f64, device.svm,
                    device.version, -device.index);
}

std::vector<cl::Platform> installed_platforms() {
  // CUDA's loader cuts this list at its first colon, so a program that we start would lose drivers.
  const KeptVariable drivers("OCL_ICD_FILENAMES");
  // The loader answers with an error, not an empty list, where there is no driver.
  cl_uint count = 0;
  std::vector<cl::Platform> platforms;
  if (clGetPlatformIDs(0, nullptr, &count) == CL_SUCCESS && count > 0)
    cl::Platform::get(&platforms);
  return platforms;
}

constexpr const char* install_advice =
    "install your GPU's OpenCL driver, or pocl-opencl-icd to run OpenCL on the CPU, or set "
    "`device=cpu`";

std::vector<Capabilities> own_devices(std::vector<Capabilities> all, Share share) {
  const auto count = static_cast<int>(all.size());
  std::vector<Capabilities> own;
  for (int position = 0; position < count; ++position) {
    if (share.uses(position, count))
      own.emplace_back(std::move(all[position])).ranks = share.users(count);
  }
  return own;
}

}  // namespace

void check_drivers_can_run() {
  // With less memory than this, a driver may abort the process as it loads.
  constexpr Index drivers_bytes = Index{512} << 20;
  require_memory("an OpenCL driver", drivers_bytes);
  static const Process drivers_owner;
  if (drivers_owner.is_current()) return;
  throw DeviceError(
      "OpenCL was started before this process was forked, and its drivers do not survive that; "
      "fork earlier, start a new program instead, or use the CPU");
}

std::vector<Capabilities> discover_devices(const Settings& settings) {
  check_drivers_can_run();
  // Drivers initialize at their first call, and PoCL does not expect two at once.
  static std::mutex first_call;
  const std::scoped_lock lock(first_call);
  const DriverSignalGuard signals;
  return translate_errors("OpenCL", [&] {
    std::vector<Capabilities> found;
    for (const cl::Platform& platform : installed_platforms()) {
      if (trimmed(platform.getInfo<CL_PLATFORM_NAME>()) == pocl::platform_name)
        pocl::start(platform);
      cl_uint count = 0;
      // A driver whose hardware is absent has no device, or fails to say.
      if (clGetDeviceIDs(platform(), CL_DEVICE_TYPE_ALL, 0, nullptr, &count) != CL_SUCCESS)
        continue;
      std::vector<cl::Device> devices;
      platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
      for (const cl::Device& device : devices) {
        found.push_back(query_capabilities(platform, device, settings));
        found.back().index = static_cast<int>(found.size()) - 1;
      }
    }
    return found;
  });
}

std::optional<std::string> why_passed_over(const Capabilities& device,
                                           std::span<const Capabilities> found) {
  if (device.version < least_version) return "it has less than OpenCL 1.2";
  if (!device.is_only(CL_DEVICE_TYPE_GPU) && !device.is_only(CL_DEVICE_TYPE_CPU))
    return "it is an emulator or a special accelerator";
  for (const Capabilities& other : found) {
    if (is_same_hardware(device, other) && merit_of(other) > merit_of(device))
      return fmt::format("it is device {} again", other.index);
  }
  return std::nullopt;
}

std::vector<Capabilities> choose_devices(std::span<const Capabilities> found,
                                         const Settings& settings) {
  const bool needs_one = settings.path != Path::automatic || !settings.opencl_devices.empty();
  if (needs_one && found.empty())
    throw DeviceError(fmt::format("there is no OpenCL device; {}", install_advice));

  std::vector<Capabilities> chosen;
  for (const int index : settings.opencl_devices) {
    if (index < 0 || index >= std::ssize(found)) {
      throw InputError(
          fmt::format("there is no OpenCL device {}; \"scfree devices\" lists the {} found, from 0",
                      index, found.size()));
    }
    if (std::ranges::count(settings.opencl_devices, index) > 1) {
      throw InputError(fmt::format("OpenCL device {} is named twice", index));
    }
    chosen.push_back(found[index]);
  }
  if (!chosen.empty()) return own_devices(std::move(chosen), settings.node.gpus);

  std::ranges::copy_if(found, std::back_inserter(chosen),
                       [&](const Capabilities& device) { return !why_passed_over(device, found); });
  if (needs_one && chosen.empty()) {
    throw DeviceError(fmt::format("{} is used only if `opencl_device=0` names it, since {}",
                                  found.front().name,
                                  why_passed_over(found.front(), found).value()));
  }
  // Two OpenCL devices for the CPU would be the same cores twice.
  const bool takes_cpu = needs_one && std::ranges::all_of(chosen, &Capabilities::is_cpu);
  takes_cpu ? chosen.resize(1) : void(std::erase_if(chosen, std::mem_fn(&Capabilities::is_cpu)));
  return own_devices(std::move(chosen), settings.node.gpus);
}

}  // namespace scfree::detail
