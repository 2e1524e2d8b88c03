#include "device/capabilities.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace scfree::detail {
namespace {

/// Zeros if the driver does not answer.
template <class T>
T optional_info(const cl::Device& device, cl_device_info name) {
  T value{};
  return clGetDeviceInfo(device(), name, sizeof value, &value, nullptr) == CL_SUCCESS ? value : T{};
}

class Extensions {
 public:
  explicit Extensions(const cl::Device& device)
      : names_(fmt::format(" {} ", trimmed(device.getInfo<CL_DEVICE_EXTENSIONS>()))) {}

  bool operator()(std::string_view name) const {
    return names_.find(fmt::format(" {} ", name)) != std::string::npos;
  }

 private:
  std::string names_;
};

/// The standard has the text begin as "OpenCL 1.2".
int version_of(const cl::Device& device) {
  const std::string text = device.getInfo<CL_DEVICE_VERSION>();
  return text.size() < 10 ? 0 : 100 * (text[7] - '0') + 10 * (text[9] - '0');
}

std::string uuid_of(const cl::Device& device, const Extensions& has) {
  using Uuid = std::array<unsigned char, CL_UUID_SIZE_KHR>;
  const Uuid uuid =
      has("cl_khr_device_uuid") ? optional_info<Uuid>(device, CL_DEVICE_UUID_KHR) : Uuid{};
  return uuid == Uuid{} ? "" : fmt::format("{:02x}", fmt::join(uuid, ""));
}

std::string pci_address_of(const cl::Device& device, const Extensions& has) {
  // The domain, bus, device and function.
  std::array<cl_uint, 4> address{};
  if (has("cl_khr_pci_bus_info")) {
    address = optional_info<decltype(address)>(device, CL_DEVICE_PCI_BUS_INFO_KHR);
  } else if (has("cl_amd_device_attribute_query")) {
    constexpr cl_device_info topology_amd = 0x4037;
    const auto topology = optional_info<std::array<unsigned char, 24>>(device, topology_amd);
    address = {0, topology[21], topology[22], topology[23]};
  }
  if (address == decltype(address){}) return "";
  return fmt::format("{:04x}:{:02x}:{:02x}.{}", address[0], address[1], address[2], address[3]);
}

/// OpenCL 2 requires them, and OpenCL 3 has a query.
bool has_scoped_atomics(const cl::Device& device, int version) {
  if (version < 300) return version >= 200;
  constexpr cl_device_info atomic_memory_capabilities = 0x1063;
  constexpr cl_bitfield acquire_release = 1 << 1;
  constexpr cl_bitfield device_scope = 1 << 5;
  const auto claimed = optional_info<cl_bitfield>(device, atomic_memory_capabilities);
  return (claimed & acquire_release) != 0 && (claimed & device_scope) != 0;
}

}  // namespace

std::string trimmed(std::string text) {
  text.erase(text.find_last_not_of(std::string_view(" \0", 2)) + 1);
  text.erase(0, text.find_first_not_of(' '));
  return text;
}

Capabilities query_capabilities(const cl::Platform& platform, const cl::Device& device,
                                const Settings& settings) {
  const Extensions has(device);
  const int version = version_of(device);
  constexpr cl_device_svm_capabilities live_svm =
      CL_DEVICE_SVM_FINE_GRAIN_BUFFER | CL_DEVICE_SVM_ATOMICS;
  const auto svm = optional_info<cl_device_svm_capabilities>(device, CL_DEVICE_SVM_CAPABILITIES);
  const cl_device_fp_config f32 = device.getInfo<CL_DEVICE_SINGLE_FP_CONFIG>();
  // Scoped loads and stores came with compute capability 7, and the matrix instructions that we use
  // with 8, or for doubles with 9.
  const bool asks = has("cl_nv_device_attribute_query") && settings.allows(Feature::ptx);
  const cl_uint generation =
      asks ? optional_info<cl_uint>(device, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) : 0;
  const Index unreported_kilobytes = generation == 9 ? 227 : generation == 8 ? 99 : 0;
  const auto items = std::min(device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>(),
                              device.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>().at(0));
  return {
      .device = device,
      .name = trimmed(device.getInfo<CL_DEVICE_NAME>()),
      .platform = trimmed(platform.getInfo<CL_PLATFORM_NAME>()),
      .platform_handle = platform(),
      .driver = trimmed(device.getInfo<CL_DRIVER_VERSION>()),
      .version = version,
      .uuid = uuid_of(device, has),
      .pci_address = pci_address_of(device, has),
      .type = device.getInfo<CL_DEVICE_TYPE>(),
      .compute_units = static_cast<int>(device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>()),
      .group = {static_cast<int>(items),
                static_cast<Index>(device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>()),
                unreported_kilobytes << 10},
      .memory_bytes = static_cast<Index>(device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>()),
      .largest_buffer_bytes = static_cast<Index>(device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>()),
      .unified_memory = optional_info<cl_bool>(device, CL_DEVICE_HOST_UNIFIED_MEMORY) != 0,
      .f64 = has("cl_khr_fp64") && settings.allows(Feature::f64),
      .int64_atomics = has("cl_khr_int64_base_atomics") && settings.allows(Feature::int64_atomics),
      .scoped_atomics = has_scoped_atomics(device, version),
      .denormals = (f32 & CL_FP_DENORM) != 0,
      .reproducible = settings.reproducible,
      .exact_division = (f32 & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0,
      .svm = (svm & live_svm) == live_svm && settings.allows(Feature::svm),
      .host_buffers = has("cl_nv_create_buffer") && settings.allows(Feature::host_buffer),
      .nvidia = has("cl_nv_compiler_options"),
      .ptx = generation >= 7,
      .mma = generation >= 8,
      .mma_f64 = generation >= 9,
  };
}

}  // namespace scfree::detail
