#include "memory/array_data.hpp"

#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <numeric>
#include <utility>

#include "memory/mapped_mirror.hpp"
#include "memory/staged_mirror.hpp"

namespace scfree::detail {

namespace {

/// Up to this size, memory that the allocator reuses is quicker than new pages.
constexpr std::size_t small_bytes = std::size_t{1} << 20;

/// Whole pages of zeros, which a device can wrap, or null. Many cost nothing until touched.
void* allocate_pages(std::size_t bytes) {
  if (bytes <= small_bytes) {
    void* pages = std::aligned_alloc(page_bytes, bytes);
    return pages != nullptr ? std::memset(pages, 0, bytes) : nullptr;
  }
  void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) return nullptr;
  madvise(pages, bytes, MADV_HUGEPAGE);
  return pages;
}

}  // namespace

void ArrayData::FreePages::operator()(void* pages) const {
  bytes <= small_bytes ? std::free(pages) : (void)munmap(pages, bytes);
}

ArrayData::ArrayData(Range rows, Index row_bytes, const Device* sharer,
                     HostBudget::Reservation reservation)
    : host_{nullptr, rows, row_bytes}, reservation_(std::move(reservation)) {
  if (host_.bytes() == 0) return;
  if (sharer != nullptr && !sharer->has_failed() &&
      translate_errors(*sharer, [&] { return try_allocate_in(*sharer); }))
    return;
  const auto bytes = static_cast<std::size_t>(round_up(host_.bytes(), page_bytes));
  pages_ = {allocate_pages(bytes), FreePages{bytes}};
  if (!pages_)
    throw Error(fmt::format("there is not enough memory for an array of {} bytes", host_.bytes()));
  host_.values = static_cast<std::byte*>(pages_.get());
}

bool ArrayData::try_allocate_in(const Device& sharer) {
  const Index most = sharer.capabilities().largest_buffer_bytes;
  if (sharer.sharing() != Sharing::none) {
    if (host_.bytes() > most) return false;
    live_ = std::make_unique<LiveMemory>(sharer.queue(), sharer.sharing(), host_.bytes(), false);
    host_.values = live_->host();
  } else {
    const Index bytes = from_line().bytes();
    if (bytes + 2 * page_bytes > most) return false;
    mapped_ = std::make_unique<MappedMemory>(sharer.queue(), bytes);
    host_.values = mapped_->mapped().host + (bytes - host_.bytes());
  }
  sharer_ = &sharer;
  return true;
}

Index ArrayData::line_rows() const {
  return cache_line_bytes / std::gcd(cache_line_bytes, host_.row_bytes);
}

/// The rows, from the last before them that is a multiple of `line_rows`.
HostRows ArrayData::from_line() const {
  return {mapped_ ? mapped_->mapped().host : nullptr,
          {host_.rows.begin & -line_rows(), host_.rows.end},
          host_.row_bytes};
}

/// Another device's memory is aligned only by chance, on which a plan for two arrays cannot rest.
bool ArrayData::can_wrap(const Device& device) const {
  return sharer_ == nullptr && device.path() == Path::fused &&
         MappedMirror::can_wrap(device, host_);
}

std::unique_ptr<Mirror> ArrayData::make_mirror(DeviceMemory& memory, Index segment_bytes,
                                               Index room) const {
  const Device& device = memory.device();
  if (host_.bytes() == 0) return std::make_unique<Mirror>();
  if (sharer_ == &device && mapped_)
    return std::make_unique<MappedMirror>(device, from_line(), mapped_->mapped());
  if (sharer_ == &device)
    return std::make_unique<Mirror>(Placement{live_->device(), host_.rows.begin});
  if (can_wrap(device)) return std::make_unique<MappedMirror>(device, host_);
  return std::make_unique<StagedMirror>(memory, host_, std::min(segment_bytes, room));
}

Mirror& ArrayData::replace_mirror(DeviceMemory& memory, Index segment_bytes, Index room) {
  if (Mirror* old = find_mirror(memory)) old->write_back(all_rows());
  std::unique_ptr<Mirror> mirror = make_mirror(memory, segment_bytes, room);
  return *(mirrors_[&memory] = std::move(mirror));
}

Mirror& ArrayData::whole_mirror(DeviceMemory& memory) {
  Mirror* found = find_mirror(memory);
  if (found != nullptr && found->whole()) return *found;
  return replace_mirror(memory, host_.bytes(), host_.bytes());
}

Mirror& ArrayData::segmented_mirror(DeviceMemory& memory, Index room) {
  Mirror* found = find_mirror(memory);
  if (found != nullptr && found->footprint() <= std::max(room, host_.row_bytes)) return *found;
  return replace_mirror(memory, memory.segment_bytes(), room);
}

Mirror& ArrayData::window_mirror(DeviceMemory& memory, Range rows, Index room) {
  if (addressed_by(memory.device())) return whole_mirror(memory);
  // What room is left goes to both sides, so that `rows` can shift without a new buffer.
  const Index size = std::min(room, all_rows().size());
  const Index begin =
      std::clamp(rows.begin - (size - rows.size()) / 2, all_rows().begin, all_rows().end - size);
  const HostRows window = host_.part({begin, begin + size});
  if (Mirror* found = find_mirror(memory)) {
    if (found->footprint() <= window.bytes() && found->try_cover(rows, window)) return *found;
    found->write_back(all_rows());
  }
  return *(mirrors_[&memory] = std::make_unique<StagedMirror>(memory, window, window.bytes()));
}

bool ArrayData::addressed_by(const Device& device) const {
  return sharer_ == &device || (can_wrap(device) && host_.bytes() + cache_line_bytes <=
                                                        device.capabilities().largest_buffer_bytes);
}

Mirror* ArrayData::find_mirror(const DeviceMemory& memory) const {
  const auto found = mirrors_.find(&memory);
  return found == mirrors_.end() ? nullptr : found->second.get();
}

bool ArrayData::is_stale() const {
  return std::ranges::any_of(mirrors_,
                             [](const auto& one) { return !one.second->newer().empty(); });
}

void ArrayData::fetch(Range rows) {
  for (const auto& [memory, mirror] : mirrors_) mirror->write_back(rows);
}

void ArrayData::copy_out(Range rows, std::span<std::byte> bytes) {
  fetch(rows);
  if (store_) return store_->read(host_.offset(rows.begin), bytes);
  std::copy_n(host_.row(rows.begin), bytes.size(), bytes.begin());
}

void ArrayData::invalidate(Range rows) {
  for (const auto& [memory, mirror] : mirrors_) mirror->invalidate(rows);
}

void ArrayData::drop_outdated_copies() {
  for (const auto& [memory, mirror] : mirrors_) {
    const RangeSet outdated = mirror->newer().gaps(all_rows());
    for (const Range rows : outdated.ranges()) mirror->invalidate(rows);
  }
}

}  // namespace scfree::detail
