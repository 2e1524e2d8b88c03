#include "device/discovery.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>

#include "base/memory_limits.hpp"
#include "base/process.hpp"
#include "device/kept_variable.hpp"
#include "device/pocl.hpp"
#include "device/signal_handlers.hpp"

namespace scfree::detail {
namespace {

template <class T>
T optional_info(const cl::Device& device, cl_device_info name) {
  T value{};
  return clGetDeviceInfo(device(), name, sizeof value, &value, nullptr) == CL_SUCCESS ? value : T{};
}

/// Some drivers pad their strings, or count the terminator in.
std::string trimmed(std::string text) {
  text.erase(text.find_last_not_of(std::string_view(" \0", 2)) + 1);
  text.erase(0, text.find_first_not_of(' '));
  return text;
}

Capabilities inspect(const cl::Platform& platform, const cl::Device& device,
                     const Settings& settings) {
  const std::string extensions =
      fmt::format(" {} ", trimmed(device.getInfo<CL_DEVICE_EXTENSIONS>()));
  const auto has = [&](std::string_view name) {
    return extensions.find(fmt::format(" {} ", name)) != std::string::npos;
  };
  constexpr cl_device_svm_capabilities live_svm =
      CL_DEVICE_SVM_FINE_GRAIN_BUFFER | CL_DEVICE_SVM_ATOMICS;
  const auto svm = optional_info<cl_device_svm_capabilities>(device, CL_DEVICE_SVM_CAPABILITIES);
  // Scoped loads and stores came with compute capability 7, and the matrix instructions that we use
  // with 8, or for doubles with 9.
  const bool asks = has("cl_nv_device_attribute_query") && settings.allows(Feature::ptx);
  const cl_uint generation =
      asks ? optional_info<cl_uint>(device, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) : 0;
  const auto largest_group = std::min(device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>(),
                                      device.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>().at(0));
  return {
      .device = device,
      .name = trimmed(device.getInfo<CL_DEVICE_NAME>()),
      .platform = trimmed(platform.getInfo<CL_PLATFORM_NAME>()),
      .driver = trimmed(device.getInfo<CL_DRIVER_VERSION>()),
      .type = device.getInfo<CL_DEVICE_TYPE>(),
      .compute_units = static_cast<int>(device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>()),
      .largest_group = static_cast<int>(largest_group),
      .memory_bytes = static_cast<Index>(device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>()),
      .largest_buffer_bytes = static_cast<Index>(device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>()),
      .local_memory_bytes = static_cast<Index>(device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>()),
      .unreported_local_bytes = Index{generation == 9   ? 227
                                      : generation == 8 ? 99
                                                        : 0}
                                << 10,
      .unified_memory = optional_info<cl_bool>(device, CL_DEVICE_HOST_UNIFIED_MEMORY) != 0,
      .f64 = has("cl_khr_fp64") && settings.allows(Feature::f64),
      .int64_atomics = has("cl_khr_int64_base_atomics") && settings.allows(Feature::int64_atomics),
      .denormals = (device.getInfo<CL_DEVICE_SINGLE_FP_CONFIG>() & CL_FP_DENORM) != 0,
      .reproducible = settings.reproducible,
      .exact_division =
          (device.getInfo<CL_DEVICE_SINGLE_FP_CONFIG>() & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0,
      .svm = (svm & live_svm) == live_svm && settings.allows(Feature::svm),
      .host_buffers = has("cl_nv_create_buffer") && settings.allows(Feature::host_buffer),
      .nvidia = has("cl_nv_compiler_options"),
      .ptx = generation >= 7,
      .mma = generation >= 8,
      .mma_f64 = generation >= 9,
      .svm_language =
          device.getInfo<CL_DEVICE_VERSION>().starts_with("OpenCL 2") ? "CL2.0" : "CL3.0",
  };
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
        found.push_back(inspect(platform, device, settings));
        found.back().index = static_cast<int>(found.size()) - 1;
      }
    }
    return found;
  });
}

std::vector<Capabilities> choose_devices(std::vector<Capabilities> found,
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
  if (chosen.empty())
    std::ranges::remove_copy_if(found, std::back_inserter(chosen), &Capabilities::is_cpu);
  // Two OpenCL devices for the CPU would be the same cores twice.
  if (chosen.empty() && needs_one) chosen.push_back(std::move(found.front()));
  return own_devices(std::move(chosen), settings.node.gpus);
}

}  // namespace scfree::detail
