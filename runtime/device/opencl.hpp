// The OpenCL bindings, as this library uses them. They throw `cl::Error`, which `translate_errors`
// turns into `DeviceError` before it reaches the user.
#pragma once

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 200
// The library needs 1.2, but with that minimum the bindings of early 2023 do not compile.
#define CL_HPP_MINIMUM_OPENCL_VERSION 110
#include <CL/opencl.hpp>
#include <string>

#include <scfree/error.hpp>

namespace scfree::detail {

/// The failed call and the name of its status.
std::string describe(const cl::Error& error);

/// Throws `cl::Error` unless `status` is success.
inline void check(cl_int status, const char* call) {
  if (status != CL_SUCCESS) throw cl::Error(status, call);
}

/// Whether the command has ended. Throws if it failed.
inline bool has_ended(const cl::Event& event) {
  const cl_int status = event.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>();
  if (status < 0) throw cl::Error(status, "a queued command");
  return status == CL_COMPLETE;
}

/// Calls `action`, and blames an OpenCL error in it on `culprit`, which is not yet started.
template <class Action>
decltype(auto) translate_errors(const std::string& culprit, const Action& action) {
  try {
    return action();
  } catch (const cl::Error& error) {
    throw DeviceError(culprit + ": " + describe(error));
  }
}

/// What a kernel's `__global` pointer is set from: a buffer, or an SVM address, or neither for
/// null.
struct DevicePointer {
  cl_mem buffer = nullptr;
  void* address = nullptr;

  void pass_to(const cl::Kernel& kernel, cl_uint position) const {
    check(address != nullptr ? clSetKernelArgSVMPointer(kernel(), position, address)
                             : clSetKernelArg(kernel(), position, sizeof(cl_mem), &buffer),
          "clSetKernelArg");
  }
};

}  // namespace scfree::detail
