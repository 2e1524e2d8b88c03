// Preloaded, it makes every OpenCL device say that it is a GPU, so that it gets a GPU's kernels.
#include <CL/cl.h>
#include <dlfcn.h>

// NOLINTNEXTLINE(readability-identifier-naming): it replaces the function of this name.
cl_int clGetDeviceInfo(cl_device_id device, cl_device_info param_name, size_t param_value_size,
                       void* param_value, size_t* param_value_size_ret) {
  static const auto ask = reinterpret_cast<decltype(&clGetDeviceInfo)>(dlsym(RTLD_NEXT, __func__));
  const cl_int status =
      ask(device, param_name, param_value_size, param_value, param_value_size_ret);
  if (status == CL_SUCCESS && param_name == CL_DEVICE_TYPE && param_value != nullptr)
    *static_cast<cl_device_type*>(param_value) = CL_DEVICE_TYPE_GPU;
  return status;
}
