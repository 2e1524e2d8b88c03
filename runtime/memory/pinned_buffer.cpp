#include "memory/pinned_buffer.hpp"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <scfree/error.hpp>

namespace scfree::detail {
namespace {

std::byte* present_pages(Index bytes) {
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED)
    throw Error(fmt::format("there is not enough memory to pin {} bytes", bytes));
  madvise(memory, bytes, MADV_HUGEPAGE);
  // After a fork, copy on write could part this process from the pages that the bus uses.
  madvise(memory, bytes, MADV_DONTFORK);
  auto* pages = static_cast<std::byte*>(memory);
  for (Index offset = 0; offset < bytes; offset += getpagesize()) pages[offset] = {};
  return pages;
}

}  // namespace

PinnedBuffer::PinnedBuffer(const Device& device, Index bytes)
    : pages_(present_pages(bytes), Unmap{bytes}),
      buffer_(device.context(), CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, bytes, host()) {}

void PinnedBuffer::Unmap::operator()(std::byte* pages) const { munmap(pages, bytes); }

}  // namespace scfree::detail
