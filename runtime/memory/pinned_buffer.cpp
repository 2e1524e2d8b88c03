#include "memory/pinned_buffer.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <memory>

namespace scfree::detail {
namespace {

class PresentPages {
 public:
  explicit PresentPages(Index bytes) : bytes_(bytes) {
    void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    // As if the driver had failed, so that the run goes on without the device.
    if (memory == MAP_FAILED) throw cl::Error(CL_OUT_OF_HOST_MEMORY, "pinning memory");
    madvise(memory, bytes, MADV_HUGEPAGE);
    // After a fork, copy on write could part this process from the pages that the bus uses.
    madvise(memory, bytes, MADV_DONTFORK);
    first_ = static_cast<std::byte*>(memory);
    for (Index offset = 0; offset < bytes; offset += getpagesize()) first_[offset] = {};
  }
  PresentPages(const PresentPages&) = delete;
  PresentPages& operator=(const PresentPages&) = delete;
  ~PresentPages() { munmap(first_, bytes_); }

  std::byte* first() const { return first_; }

 private:
  Index bytes_;
  std::byte* first_;
};

void CL_CALLBACK free_pages(cl_mem /*buffer*/, void* pages) {
  const std::unique_ptr<PresentPages> freed(static_cast<PresentPages*>(pages));
}

}  // namespace

MappedBuffer make_pinned_buffer(const Device& device, Index bytes) {
  auto pages = std::make_unique<PresentPages>(bytes);
  MappedBuffer pinned = MappedBuffer::wrap(device.context(), pages->first(), bytes);
  // A driver may keep a buffer beyond its release, so it says when the pages can go.
  pinned.buffer.setDestructorCallback(free_pages, pages.release());
  return pinned;
}

}  // namespace scfree::detail
