// Finding OpenCL devices, and what each claims of itself.
#pragma once

#include <string>
#include <vector>

#include <scfree/range.hpp>

#include "base/settings.hpp"
#include "device/opencl.hpp"

namespace scfree::detail {

/// What a driver says of a device, less the features that are disabled.
struct Capabilities {
  cl::Device device;
  int index = 0;
  std::string name;
  std::string platform;
  std::string driver;
  cl_device_type type = 0;
  int compute_units = 0;
  int largest_group = 0;
  Index memory_bytes = 0;
  Index largest_buffer_bytes = 0;
  Index local_memory_bytes = 0;
  Index unreported_local_bytes = 0;  ///< What NVIDIA's hardware has, and its driver tends to give.
  int ranks = 1;                ///< The ranks of the node that use it, and so divide its memory.
  bool unified_memory = false;  ///< Its memory is the host's.
  bool f64 = false;
  bool int64_atomics = false;
  bool denormals = false;       ///< Of f32; f64 always has them.
  bool reproducible = false;    ///< Its programs are for that mode.
  bool exact_division = false;  ///< It can round f32 division and square roots correctly.
  bool svm = false;             ///< It claims fine-grained SVM buffers with atomics.
  bool host_buffers = false;    ///< It has NVIDIA's cl_nv_create_buffer.
  bool nvidia = false;          ///< Its compiler takes NVIDIA's options.
  bool ptx = false;             ///< It takes inline PTX with scoped loads and stores.
  bool mma = false;             ///< That PTX has the matrix instructions of matrix.cl,
  bool mma_f64 = false;         ///< and those of matrix_f64.cl.
  std::string svm_language;     ///< The -cl-std that has SVM atomics.

  /// Whether its work-groups run on the host's own cores.
  bool is_cpu() const { return (type & CL_DEVICE_TYPE_CPU) != 0; }
};

/// Throws `DeviceError` if a call of OpenCL could crash or hang this process.
void check_drivers_can_run();

/// Every device of every platform; none where no driver is installed.
std::vector<Capabilities> discover_devices(const Settings& settings);

/// This rank's share of the devices that `settings` asks for. Throws if it names one that does not
/// exist, or if its path needs a device and there is none.
std::vector<Capabilities> choose_devices(std::vector<Capabilities> found, const Settings& settings);

}  // namespace scfree::detail
