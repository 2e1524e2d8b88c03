#include "memory/staged_mirror.hpp"

#include <algorithm>
#include <utility>

namespace scfree::detail {

StagedMirror::StagedMirror(DeviceMemory& memory, HostRows host, Index segment_bytes)
    : memory_(&memory), host_(host), segments_(host, segment_bytes), buffers_(segments_.count()) {
  memory_->add_mirror(*this);
}

StagedMirror::~StagedMirror() {
  memory_->remove_mirror(*this);
  for (Segment& segment : buffers_) memory_->release(segment.buffer, segment.bytes);
}

bool StagedMirror::try_cover(Range rows, HostRows window) {
  if (intersect(rows, host_.rows) == rows) return true;
  if (window.bytes() > buffers_[0].bytes) return false;
  write_back(host_.rows);
  invalidate(host_.rows);
  host_ = window;
  segments_ = Segmentation(window, window.bytes());
  return true;
}

Range StagedMirror::reach(Range claim) const {
  return segments_.rows_of(segments_.holding(claim.begin));
}

void StagedMirror::pin(std::span<const Range> windows) {
  pinned_.clear();
  for (const Range window : windows) pinned_.push_back(segments_.holding(window.begin));
}

/// Streaming thus passes the same few buffers on from segment to segment.
bool StagedMirror::try_reserve(Range window) {
  const std::size_t index = segments_.holding(window.begin);
  if (buffers_[index].buffer() != nullptr) return true;
  if (memory_->has_room(bytes_of(index))) {
    open(window, Access::read);
    return true;
  }
  if (memory_->next_victim() != this) return false;
  const std::optional<std::size_t> donor = evictable(bytes_of(index));
  if (!donor || !newer_.within(segments_.rows_of(*donor)).empty()) return false;
  invalidate(segments_.rows_of(*donor));
  std::swap(buffers_[index], buffers_[*donor]);
  return true;
}

Placement StagedMirror::open(Range window, Access /*access*/) {
  const std::size_t index = segments_.holding(window.begin);
  Segment& segment = buffers_[index];
  if (segment.buffer() == nullptr) {
    segment.buffer = memory_->allocate(bytes_of(index));
    segment.bytes = bytes_of(index);
  }
  segment.last_use = memory_->next_use();
  return {{segment.buffer()}, segments_.rows_of(index).begin};
}

void StagedMirror::append_copies(const RangeSet& rows, std::vector<Copy>& copies) const {
  for (Range rest : rows.ranges()) {
    while (!rest.empty()) {
      const std::size_t index = segments_.holding(rest.begin);
      const Range segment = segments_.rows_of(index);
      const Range part = intersect(rest, segment);
      copies.push_back({&buffers_[index].buffer, (part.begin - segment.begin) * host_.row_bytes,
                        host_.values, host_.store, host_.offset(part.begin),
                        part.size() * host_.row_bytes});
      rest.begin = part.end;
    }
  }
}

void StagedMirror::plan_upload(Range rows, std::vector<Copy>& copies) {
  append_copies(current_.gaps(rows), copies);
  current_.add(rows);
}

void StagedMirror::written(const RangeSet& rows) {
  current_.add(rows);
  newer_.add(rows);
}

void StagedMirror::plan_download(Range rows, std::vector<Copy>& copies) {
  append_copies(newer_.within(rows), copies);
  newer_.remove(rows);
  may_be_downloading_ = true;
}

void StagedMirror::write_back(Range rows) {
  if (std::exchange(may_be_downloading_, false)) memory_->drain();
  std::vector<Copy> copies;
  append_copies(newer_.within(rows), copies);
  translate_errors(memory_->device(), [&] { memory_->copy(Direction::to_host, copies); });
  newer_.remove(rows);
}

void StagedMirror::invalidate(Range rows) {
  current_.remove(rows);
  newer_.remove(rows);
}

std::optional<std::size_t> StagedMirror::evictable(Index min_bytes) const {
  std::optional<std::size_t> latest;
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    if (buffers_[i].buffer() == nullptr || buffers_[i].bytes < min_bytes) continue;
    if (std::ranges::count(pinned_, i) > 0) continue;
    if (!latest || buffers_[i].last_use > buffers_[*latest].last_use) latest = i;
  }
  return latest;
}

std::optional<Index> StagedMirror::last_evictable_use() const {
  const std::optional<std::size_t> index = evictable();
  return index ? std::optional(buffers_[*index].last_use) : std::nullopt;
}

void StagedMirror::evict() {
  const std::size_t index = evictable().value();
  write_back(segments_.rows_of(index));
  invalidate(segments_.rows_of(index));
  memory_->release(buffers_[index].buffer, buffers_[index].bytes);
}

}  // namespace scfree::detail
