#include "memory/array_data.hpp"

#include <fmt/core.h>
#include <sys/mman.h>

#include "memory/mapped_mirror.hpp"
#include "memory/staged_mirror.hpp"

namespace scfree::detail {

void ArrayData::Unmap::operator()(void* pages) const { munmap(pages, bytes); }

ArrayData::ArrayData(Index rows, Index row_bytes, const Device* sharer)
    : host_{nullptr, rows, row_bytes} {
  if (host_.bytes() == 0) return;
  if (sharer != nullptr && host_.bytes() <= sharer->capabilities().largest_buffer_bytes) {
    live_ = translate_errors(sharer->name(), [&] {
      return std::make_unique<LiveMemory>(sharer->queue(), sharer->sharing(), host_.bytes(), false);
    });
    sharer_ = sharer;
    host_.values = live_->host();
    return;
  }
  // Whole pages: they come zeroed, cost nothing until touched, and a device can wrap them.
  const auto bytes = static_cast<std::size_t>(host_.bytes());
  void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED)
    throw Error(fmt::format("there is not enough memory for an array of {} bytes", bytes));
  pages_ = {pages, Unmap{bytes}};
  madvise(pages, bytes, MADV_HUGEPAGE);
  host_.values = static_cast<std::byte*>(pages);
}

std::unique_ptr<Mirror> ArrayData::make_mirror(DeviceMemory& memory, Index segment_bytes) const {
  const Device& device = memory.device();
  if (host_.bytes() == 0) return std::make_unique<Mirror>();
  if (sharer_ == &device) return std::make_unique<Mirror>(live_->device());
  if (device.path() == Path::fused && MappedMirror::can_wrap(device, host_)) {
    return std::make_unique<MappedMirror>(device, host_, segment_bytes);
  }
  return std::make_unique<StagedMirror>(memory, host_, segment_bytes);
}

Mirror& ArrayData::mirror(DeviceMemory& memory, Access access) {
  const bool whole = access == Access::read_all;
  Mirror* found = find_mirror(memory);
  if (found != nullptr && (found->whole() || !whole)) return *found;
  if (found != nullptr) found->write_back(all_rows());
  return *(mirrors_[&memory] = make_mirror(memory, whole ? host_.bytes() : memory.segment_bytes()));
}

Mirror* ArrayData::find_mirror(const DeviceMemory& memory) const {
  const auto found = mirrors_.find(&memory);
  return found == mirrors_.end() ? nullptr : found->second.get();
}

void ArrayData::fetch(Range rows) {
  for (const auto& [memory, mirror] : mirrors_) mirror->write_back(rows);
}

void ArrayData::invalidate(Range rows) {
  for (const auto& [memory, mirror] : mirrors_) mirror->invalidate(rows);
}

}  // namespace scfree::detail
