// When a buffer is copied, and a count of every copy of an array.
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "drivers/mock/layer.hpp"
#include "drivers/mock/shadow.hpp"

namespace scfree::mock {
namespace {

struct Mapping {
  std::size_t bytes;
  cl_map_flags use;
};

struct Buffer {
  std::optional<Shadow> shadow;
  std::multimap<std::size_t, Mapping> mappings;  // By offset.
  std::size_t copied = 0;
  bool is_array = false;  // A kernel's argument, and no mailbox or workspace.
};

struct Buffers {
  std::mutex mutex;
  std::map<cl_mem, Buffer> live;
  std::size_t copied_of_freed = 0;
};

/// A driver frees buffers until the process ends.
Buffers& buffers() {
  static auto* const all = new Buffers;
  return *all;
}

HostBuffer kind_of(cl_mem_flags flags, const void* host, std::size_t bytes) {
  const Profile& gpu = profile();
  if ((flags & CL_MEM_ALLOC_HOST_PTR) != 0) return gpu.allocated;
  const bool is_aligned = gpu.address_alignment > 0 &&
                          reinterpret_cast<std::uintptr_t>(host) % gpu.address_alignment == 0 &&
                          bytes % gpu.size_alignment == 0;
  return (flags & CL_MEM_USE_HOST_PTR) == 0 || is_aligned ? HostBuffer::shared : HostBuffer::copied;
}

void CL_CALLBACK forget(cl_mem memory, void* /*data*/) {
  const std::scoped_lock lock(buffers().mutex);
  const Buffer freed = std::move(buffers().live.extract(memory).mapped());
  buffers().copied_of_freed += freed.is_array ? freed.copied : 0;
}

cl_mem CL_API_CALL create(cl_context context, cl_mem_flags flags, std::size_t bytes, void* host,
                          cl_int* status) {
  Buffer buffer;
  if (const HostBuffer kind = kind_of(flags, host, bytes); kind != HostBuffer::shared) {
    Shadow& shadow = buffer.shadow.emplace(kind, static_cast<std::byte*>(host), bytes);
    if (host != nullptr) buffer.copied = shadow.to_device(0, bytes);
    host = shadow.device();
    flags = CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR;
  }
  cl_mem memory = driver().clCreateBuffer(context, flags, bytes, host, status);
  if (memory == nullptr) return nullptr;
  driver().clSetMemObjectDestructorCallback(memory, forget, nullptr);
  const std::scoped_lock lock(buffers().mutex);
  buffers().live.emplace(memory, std::move(buffer));
  return memory;
}

Buffer& find(cl_mem memory) {
  const std::scoped_lock lock(buffers().mutex);
  return buffers().live.at(memory);
}

/// Its command is complete on return.
void* CL_API_CALL map(cl_command_queue queue, cl_mem memory, cl_bool blocks, cl_map_flags use,
                      std::size_t offset, std::size_t bytes, cl_uint wait_count,
                      const cl_event* waits, cl_event* event, cl_int* status) {
  Buffer& buffer = find(memory);
  if (!buffer.shadow)
    return driver().clEnqueueMapBuffer(queue, memory, blocks, use, offset, bytes, wait_count, waits,
                                       event, status);
  *status = driver().clEnqueueMarkerWithWaitList(queue, wait_count, waits, event);
  driver().clFinish(queue);
  const std::scoped_lock lock(buffers().mutex);
  if (use != CL_MAP_WRITE_INVALIDATE_REGION) buffer.copied += buffer.shadow->to_host(offset, bytes);
  buffer.mappings.emplace(offset, Mapping{bytes, use});
  return buffer.shadow->host() + offset;
}

cl_int CL_API_CALL unmap(cl_command_queue queue, cl_mem memory, void* address, cl_uint wait_count,
                         const cl_event* waits, cl_event* event) {
  Buffer& buffer = find(memory);
  if (!buffer.shadow)
    return driver().clEnqueueUnmapMemObject(queue, memory, address, wait_count, waits, event);
  {
    const std::scoped_lock lock(buffers().mutex);
    const auto mapping =
        buffer.mappings.extract(static_cast<std::byte*>(address) - buffer.shadow->host());
    if (!mapping) return CL_INVALID_VALUE;
    if (mapping.mapped().use != CL_MAP_READ)
      buffer.copied += buffer.shadow->to_device(mapping.key(), mapping.mapped().bytes);
  }
  return driver().clEnqueueMarkerWithWaitList(queue, wait_count, waits, event);
}

cl_int CL_API_CALL finish(cl_command_queue queue) {
  const cl_int status = driver().clFinish(queue);
  const std::scoped_lock lock(buffers().mutex);
  for (auto& [memory, buffer] : buffers().live) {
    if (buffer.shadow) buffer.shadow->settle();
  }
  return status;
}

/// `Copy` is the member of the table that reads a buffer, or that which writes one.
template <auto Copy, class Pointer>
cl_int CL_API_CALL copy(cl_command_queue queue, cl_mem memory, cl_bool blocks, std::size_t offset,
                        std::size_t bytes, Pointer host, cl_uint wait_count, const cl_event* waits,
                        cl_event* event) {
  {
    const std::scoped_lock lock(buffers().mutex);
    buffers().live.at(memory).copied += bytes;
  }
  return (driver().*Copy)(queue, memory, blocks, offset, bytes, host, wait_count, waits, event);
}

/// A kernel that serves mailboxes takes them, two budgets and its workspace first.
bool takes_array(cl_kernel kernel, cl_uint position) {
  std::array<char, 64> name{};
  driver().clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, name.size() - 1, name.data(), nullptr);
  return position > 4 || std::string_view(name.data()) != "scfree_loop";
}

cl_int CL_API_CALL set_argument(cl_kernel kernel, cl_uint position, std::size_t bytes,
                                const void* value) {
  if (bytes == sizeof(cl_mem) && value != nullptr && takes_array(kernel, position)) {
    cl_mem memory = nullptr;
    std::memcpy(static_cast<void*>(&memory), value, bytes);
    const std::scoped_lock lock(buffers().mutex);
    if (const auto found = buffers().live.find(memory); found != buffers().live.end())
      found->second.is_array = true;
  }
  return driver().clSetKernelArg(kernel, position, bytes, value);
}

}  // namespace

void mock_buffers(cl_icd_dispatch& table) {
  table.clCreateBuffer = create;
  table.clEnqueueMapBuffer = map;
  table.clEnqueueUnmapMemObject = unmap;
  table.clFinish = finish;
  table.clEnqueueReadBuffer = copy<&cl_icd_dispatch::clEnqueueReadBuffer, void*>;
  table.clEnqueueWriteBuffer = copy<&cl_icd_dispatch::clEnqueueWriteBuffer, const void*>;
  table.clSetKernelArg = set_argument;
}

}  // namespace scfree::mock

/// The bytes of arrays that have been copied so far, openly or in secret.
extern "C" std::size_t mock_bytes_copied() {
  auto& [mutex, live, copied_of_freed] = scfree::mock::buffers();
  const std::scoped_lock lock(mutex);
  std::size_t bytes = copied_of_freed;
  for (const auto& [memory, buffer] : live) bytes += buffer.is_array ? buffer.copied : 0;
  return bytes;
}
