#pragma once

#include <string>

#include <scfree/range.hpp>

#include "base/settings.hpp"
#include "device/opencl.hpp"

namespace scfree::detail {

/// What one work-group may take. A built kernel's can be less than its device's.
struct GroupLimits {
  int items = 0;
  Index local_bytes = 0;
  Index unreported_local_bytes = 0;  ///< What NVIDIA's hardware has, and its driver tends to give.

  bool operator==(const GroupLimits&) const = default;
};

/// What a driver says of a device, less the features that are disabled.
struct Capabilities {
  cl::Device device;
  int index = 0;
  std::string name;
  std::string platform;
  cl_platform_id platform_handle = nullptr;  ///< A driver that is installed twice has one name.
  std::string driver;
  int version = 0;          ///< Of OpenCL: 120 for 1.2.
  std::string uuid;         ///< Either of these two is empty
  std::string pci_address;  ///< if the driver does not tell it.
  cl_device_type type = 0;
  int compute_units = 0;
  GroupLimits group;
  Index memory_bytes = 0;
  Index largest_buffer_bytes = 0;
  int ranks = 1;                ///< The ranks of the node that use it, and so divide its memory.
  bool unified_memory = false;  ///< Its memory is the host's.
  bool f64 = false;
  bool int64_atomics = false;
  bool scoped_atomics = false;  ///< `atomics_language` orders memory between its work-groups.
  bool denormals = false;       ///< Of f32; f64 always has them.
  bool reproducible = false;    ///< Its programs are for that mode.
  bool exact_division = false;  ///< It can round f32 division and square roots correctly.
  bool svm = false;             ///< It claims fine-grained SVM buffers with atomics.
  bool host_buffers = false;    ///< It has NVIDIA's cl_nv_create_buffer.
  bool nvidia = false;          ///< Its compiler takes NVIDIA's options.
  bool ptx = false;             ///< It takes inline PTX with scoped loads and stores.
  bool mma = false;             ///< That PTX has the matrix instructions of matrix.cl,
  bool mma_f64 = false;         ///< and those of matrix_f64.cl.

  /// Whether its work-groups run on the host's own cores.
  bool is_cpu() const { return (type & CL_DEVICE_TYPE_CPU) != 0; }
  /// More than a GPU may run at once; launches find out how many it does.
  int usual_groups() const { return compute_units * (is_cpu() ? 1 : 8); }
  /// Whether it has the type `wanted` and no other, as an emulator may.
  bool is_only(cl_device_type wanted) const { return (type & ~CL_DEVICE_TYPE_DEFAULT) == wanted; }
  /// Whether a lock can guard memory against other work-groups. OpenCL 1.2 does not promise that.
  bool locks_between_groups() const { return scoped_atomics || nvidia; }
  /// The -cl-std that has C11's atomics.
  const char* atomics_language() const { return version < 300 ? "CL2.0" : "CL3.0"; }
};

/// Throws `cl::Error`.
Capabilities query_capabilities(const cl::Platform& platform, const cl::Device& device,
                                const Settings& settings);

/// Some drivers pad their strings, or count the terminator in.
std::string trimmed(std::string text);

}  // namespace scfree::detail
