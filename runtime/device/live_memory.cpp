#include "device/live_memory.hpp"

#include <cstring>

#include "device/mapped_memory.hpp"

namespace scfree::detail {
namespace {

/// NVIDIA's buffers are hidden device copies, unless made through cl_nv_create_buffer like this.
cl::Buffer create_host_located_buffer(const cl::CommandQueue& queue, std::size_t bytes) {
  using Create =
      cl_mem(CL_API_CALL*)(cl_context, cl_mem_flags, cl_bitfield, std::size_t, void*, cl_int*);
  constexpr cl_bitfield located_on_host = 1;
  cl_platform_id platform = nullptr;
  check(clGetDeviceInfo(queue.getInfo<CL_QUEUE_DEVICE>()(), CL_DEVICE_PLATFORM,
                        sizeof(cl_platform_id), &platform, nullptr),
        "clGetDeviceInfo");
  const auto create = reinterpret_cast<Create>(
      clGetExtensionFunctionAddressForPlatform(platform, "clCreateBufferNV"));
  cl_int status = CL_INVALID_OPERATION;
  cl_mem buffer = create == nullptr ? nullptr
                                    : create(queue.getInfo<CL_QUEUE_CONTEXT>()(), CL_MEM_READ_WRITE,
                                             located_on_host, bytes, nullptr, &status);
  check(status, "clCreateBufferNV");
  return cl::Buffer(buffer);
}

}  // namespace

LiveMemory::LiveMemory(const cl::CommandQueue& queue, Sharing sharing, Index bytes, bool atomics)
    : queue_(queue), context_(queue.getInfo<CL_QUEUE_CONTEXT>()) {
  // A buffer that wraps it is whole lines, and may not reach beyond it.
  const auto size = static_cast<std::size_t>(round_up(bytes, cache_line_bytes));
  if (sharing == Sharing::svm) {
    const cl_svm_mem_flags flags =
        CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER | (atomics ? CL_MEM_SVM_ATOMICS : 0);
    host_ = static_cast<std::byte*>(clSVMAlloc(context_(), flags, size, 0));
    if (host_ == nullptr) throw cl::Error(CL_OUT_OF_HOST_MEMORY, "clSVMAlloc");
  } else {
    buffer_ = create_host_located_buffer(queue_, size);
    host_ = static_cast<std::byte*>(
        queue_.enqueueMapBuffer(buffer_, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, size));
  }
  std::memset(host_, 0, size);
}

LiveMemory::~LiveMemory() {
  if (buffer_() == nullptr) {
    clSVMFree(context_(), host_);
  } else {
    // It is released while mapped: NVIDIA's driver leaks 32 bytes whenever it unmaps such a buffer.
    clFinish(queue_());
  }
}

}  // namespace scfree::detail
