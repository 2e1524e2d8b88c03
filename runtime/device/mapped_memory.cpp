#include "device/mapped_memory.hpp"

#include <utility>

namespace scfree::detail {
namespace {

void map_and_unmap(const cl::CommandQueue& queue, const cl::Buffer& buffer, cl_map_flags use,
                   Range bytes) {
  if (bytes.empty()) return;
  queue.enqueueUnmapMemObject(
      buffer, queue.enqueueMapBuffer(buffer, CL_FALSE, use, bytes.begin, bytes.size()));
}

}  // namespace

MappedBuffer MappedBuffer::wrap(const cl::Context& context, std::byte* first, Index bytes) {
  const auto size = static_cast<std::size_t>(round_up(bytes, cache_line_bytes));
  return {{context, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, size, first}, first};
}

void MappedBuffer::show_to_device(const cl::CommandQueue& queue, Range bytes) const {
  map_and_unmap(queue, buffer, CL_MAP_WRITE_INVALIDATE_REGION, bytes);
}

void MappedBuffer::show_to_host(const cl::CommandQueue& queue, Range bytes) const {
  map_and_unmap(queue, buffer, CL_MAP_READ, bytes);
}

MappedMemory::MappedMemory(cl::CommandQueue queue, Index bytes) : queue_(std::move(queue)) {
  auto& [buffer, host] = mapped_;
  const Index used = round_up(bytes, page_bytes);
  buffer = cl::Buffer(queue_.getInfo<CL_QUEUE_CONTEXT>(), CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR,
                      used + page_bytes);
  // The device writes the zeros, so that no line is in the host's caches.
  queue_.enqueueFillBuffer(buffer, cl_uint4{}, 0, used + page_bytes);
  host = static_cast<std::byte*>(queue_.enqueueMapBuffer(buffer, CL_TRUE, CL_MAP_READ, 0, used));
  spare_page_ = queue_.enqueueMapBuffer(buffer, CL_TRUE, CL_MAP_READ, used, page_bytes);
  queue_.enqueueUnmapMemObject(buffer, host);
  if (spare_page_ == host + used) return;
  queue_.enqueueUnmapMemObject(buffer, spare_page_);
  throw cl::Error(CL_MAP_FAILURE, "mapping a buffer at one address");
}

MappedMemory::~MappedMemory() {
  clEnqueueUnmapMemObject(queue_(), mapped_.buffer(), spare_page_, 0, nullptr, nullptr);
  clFinish(queue_());
}

}  // namespace scfree::detail
