// What a device says of itself.
#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <string>

#include "drivers/mock/layer.hpp"

namespace scfree::mock {
namespace {

struct Answer {
  cl_int bytes(const void* value, std::size_t size) const {
    if (size_out != nullptr) *size_out = size;
    if (out != nullptr && room < size) return CL_INVALID_VALUE;
    if (out != nullptr) std::memcpy(out, value, size);
    return CL_SUCCESS;
  }
  template <class T>
  cl_int value(const T& given) const {
    return bytes(&given, sizeof given);
  }
  cl_int text(const std::string& given) const { return bytes(given.c_str(), given.size() + 1); }

  std::size_t room;
  void* out;
  std::size_t* size_out;
};

/// Verdicts and programs are kept by driver, so a corrupt one has a version of its own.
std::string driver_version(cl_device_id device) {
  std::array<char, 256> real{};
  driver().clGetDeviceInfo(device, CL_DRIVER_VERSION, real.size() - 1, real.data(), nullptr);
  const char* corruption = std::getenv("MOCK_CORRUPT");
  return real.data() + (corruption != nullptr ? std::string(" with ") + corruption : "");
}

cl_int CL_API_CALL get_device_info(cl_device_id device, cl_device_info name, std::size_t room,
                                   void* out, std::size_t* size_out) {
  const Profile& gpu = profile();
  const Answer answer{room, out, size_out};
  switch (name) {
    case CL_DEVICE_TYPE:
      return answer.value<cl_device_type>(CL_DEVICE_TYPE_GPU);
    case CL_DEVICE_NAME:
      return answer.text("mock " + std::string(gpu.name));
    case CL_DEVICE_VERSION:
      return answer.text(std::string(gpu.version));
    case CL_DRIVER_VERSION:
      return answer.text(driver_version(device));
    case CL_DEVICE_EXTENSIONS:
      return answer.text(std::string(gpu.extensions) + " cl_khr_device_uuid");
    case CL_DEVICE_UUID_KHR:
      return answer.value(std::array<cl_uchar, CL_UUID_SIZE_KHR>{1, 2, 3});
    case CL_DEVICE_MAX_COMPUTE_UNITS:
      return answer.value<cl_uint>(1);
    case CL_DEVICE_HOST_UNIFIED_MEMORY:
      return answer.value<cl_bool>(gpu.unified_memory ? CL_TRUE : CL_FALSE);
    case CL_DEVICE_SVM_CAPABILITIES:
      return answer.value<cl_device_svm_capabilities>(0);
    case CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES:
      return answer.value<cl_bitfield>(
          CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP |
          (gpu.scoped_atomics ? CL_DEVICE_ATOMIC_ORDER_ACQ_REL | CL_DEVICE_ATOMIC_SCOPE_DEVICE
                              : 0));
    case CL_DEVICE_SINGLE_FP_CONFIG:
      return answer.value<cl_device_fp_config>(
          CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | (gpu.denormals ? CL_FP_DENORM : 0) |
          (gpu.exact_division ? CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT : 0));
    case CL_DEVICE_MAX_WORK_GROUP_SIZE:
      return answer.value(gpu.group_items);
    case CL_DEVICE_LOCAL_MEM_SIZE:
      return answer.value<cl_ulong>(gpu.local_bytes);
    default:
      return driver().clGetDeviceInfo(device, name, room, out, size_out);
  }
}

}  // namespace

void mock_devices(cl_icd_dispatch& table) { table.clGetDeviceInfo = get_device_info; }

}  // namespace scfree::mock
