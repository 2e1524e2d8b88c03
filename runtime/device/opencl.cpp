#include "device/opencl.hpp"

#include <fmt/core.h>

namespace scfree::detail {
namespace {

/// The statuses that a user may meet through no fault of this library.
const char* status_name(cl_int status) {
  switch (status) {
    case CL_DEVICE_NOT_AVAILABLE:
      return "the device is not available";
    case CL_COMPILER_NOT_AVAILABLE:
      return "the driver has no compiler";
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
      return "out of device memory; lower `device_memory`";
    case CL_OUT_OF_RESOURCES:
      return "out of resources, or a kernel read or wrote outside an array";
    case CL_OUT_OF_HOST_MEMORY:
      return "out of host memory";
    case CL_INVALID_BUFFER_SIZE:
      return "a buffer is larger than the device allows";
    case CL_INVALID_WORK_GROUP_SIZE:
      return "the group size is more than the device allows";
    case CL_INVALID_COMMAND_QUEUE:
      return "the queue is lost, as after a kernel's fault";
    default:
      return "see cl.h";
  }
}

}  // namespace

std::string describe(const cl::Error& error) {
  return fmt::format("{} failed with OpenCL status {} ({})", error.what(), error.err(),
                     status_name(error.err()));
}

}  // namespace scfree::detail
