#include "memory/device_memory.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/clock.hpp"
#include "memory/staged_mirror.hpp"

namespace scfree::detail {
namespace {

constexpr Index segments_that_fit = 5;
/// A share of the memory that is too small to divide further, or to be worth freeing.
constexpr Index crumbs_that_fit = 256;
constexpr std::size_t max_spares = 16;
/// What scheduling assumes until a copy has been timed.
constexpr double assumed_staging_rate = 5e9;
/// How many seconds of copies their rate remembers.
constexpr double copy_rate_memory = 20e-3;

Index total_bytes(std::span<const Copy> copies) {
  Index bytes = 0;
  for (const Copy& copy : copies) bytes += copy.bytes;
  return bytes;
}

bool needs_staging(std::span<const Copy> copies) {
  return total_bytes(copies) > DeviceMemory::small_bytes ||
         std::ranges::any_of(copies, &Copy::store);
}

}  // namespace

DeviceMemory::DeviceMemory(const Device& device, std::optional<Index> cap, int staging_threads)
    : device_(&device),
      capacity_(std::min(cap.value_or(unlimited), device.capabilities().memory_bytes / 10 * 9 /
                                                      device.capabilities().ranks)),
      staging_threads_(staging_threads) {}

Index DeviceMemory::largest_buffer() const {
  return std::min(capacity_, device_->capabilities().largest_buffer_bytes);
}

Index DeviceMemory::segment_bytes() const {
  return std::min(largest_buffer(), capacity_ / segments_that_fit);
}

/// Where next to nothing is left, it is better that `allocate` fails than that rows move one by
/// one.
Index DeviceMemory::room_beside(Index workspace_bytes, Index table_bytes) const {
  return std::max(capacity_ - workspace_size(workspace_bytes) - table_bytes,
                  capacity_ / crumbs_that_fit);
}

cl::Buffer DeviceMemory::allocate(Index bytes) {
  if (auto spare = spares_.extract(bytes)) return std::move(spare.mapped());
  while (!has_room(bytes) || spares_.size() == max_spares) {
    if (!spares_.empty()) {
      for (const auto& [size, spare] : std::exchange(spares_, {})) allocated_ -= size;
      continue;
    }
    if (StagedMirror* victim = next_victim()) {
      victim->evict();
      continue;
    }
    throw DeviceError(fmt::format(
        "{}: this loop needs {} bytes on the device at once, and may use {}; raise `device_memory`",
        device_->name(), allocated_ + bytes, capacity_));
  }
  cl::Buffer buffer(device_->context(), CL_MEM_READ_WRITE, static_cast<std::size_t>(bytes));
  allocated_ += bytes;
  return buffer;
}

void DeviceMemory::release(cl::Buffer& buffer, Index bytes) {
  cl::Buffer released = std::move(buffer);
  if (released() == nullptr) return;
  // A driver takes tens of microseconds to make or free a buffer, as long as a short loop does.
  if (bytes <= small_bytes && spares_.size() < max_spares) {
    spares_.emplace(bytes, std::move(released));
  } else {
    allocated_ -= bytes;
  }
}

/// Arrays that the loop does not use go first, oldest first. Of those it does use, the segment
/// used last goes: a loop visits them in a cycle, so that is the one needed latest.
StagedMirror* DeviceMemory::next_victim() const {
  StagedMirror* victim = nullptr;
  std::pair<bool, Index> lowest;
  for (StagedMirror* mirror : mirrors_) {
    const std::optional<Index> use = mirror->last_evictable_use();
    if (!use) continue;
    const std::pair rank{mirror->pinned(), mirror->pinned() ? -*use : *use};
    if (victim != nullptr && lowest < rank) continue;
    victim = mirror;
    lowest = rank;
  }
  return victim;
}

/// One loop's large totals must not crowd out the arrays of every loop after it.
Index DeviceMemory::workspace_size(Index bytes) const {
  const bool reusable =
      workspace_bytes_ >= bytes && workspace_bytes_ - bytes <= capacity_ / crumbs_that_fit;
  return reusable ? workspace_bytes_ : bytes;
}

const cl::Buffer& DeviceMemory::workspace(Index bytes) {
  if (workspace_size(bytes) != workspace_bytes_) {
    release(workspace_, std::exchange(workspace_bytes_, 0));
    workspace_ = allocate(bytes);
    workspace_bytes_ = bytes;
  }
  return workspace_;
}

void DeviceMemory::prepare_staging() {
  if (!ring_) ring_ = std::make_unique<StagingRing>(*device_, staging_threads_);
}

StagingRing::Ticket DeviceMemory::start(Direction direction, std::span<const Copy> copies) {
  if (copies.empty()) return nullptr;
  translate_errors(*device_, [&] { prepare_staging(); });
  bytes_copied_ += total_bytes(copies);
  return ring_->start(direction, copies, staging_track_);
}

bool DeviceMemory::landed(const StagingRing::Ticket& ticket) {
  if (!ticket) return true;
  if (!StagingRing::landed(*ticket)) return false;
  // Batches overlap, so each is timed from the one before.
  const double seconds = now() - std::max(ticket->started, last_landed_);
  meter_.add(static_cast<double>(ticket->bytes), seconds, copy_rate_memory);
  record(ticket->direction, ticket->started, ticket->bytes);
  return true;
}

void DeviceMemory::copy(Direction direction, std::span<const Copy> copies) {
  if (copies.empty()) return;
  const double started = now();
  const Index bytes = total_bytes(copies);
  bytes_copied_ += bytes;
  if (needs_staging(copies)) {
    prepare_staging();
    const StagingRing::Ticket ticket = ring_->start(direction, copies, staging_track_);
    ring_->drain();
    StagingRing::landed(*ticket);
  } else {
    const cl::CommandQueue& queue = device_->queue();
    for (const Copy& copy : copies) {
      std::byte* host = copy.host + copy.host_offset;
      direction == Direction::to_device
          ? queue.enqueueWriteBuffer(*copy.buffer, CL_FALSE, copy.offset, copy.bytes, host)
          : queue.enqueueReadBuffer(*copy.buffer, CL_TRUE, copy.offset, copy.bytes, host);
    }
  }
  record(direction, started, bytes);
}

void DeviceMemory::record(Direction direction, double started, Index bytes) {
  const double begin = std::max(started, std::exchange(last_landed_, now()));
  copy_seconds_ += last_landed_ - begin;
  if (copies_track_ == nullptr) return;
  copies_track_->add(
      0, {direction == Direction::to_device ? "to device" : "to host", begin, last_landed_, bytes});
}

StagingRing::Ticket DeviceMemory::upload(std::span<const Copy> copies) {
  if (needs_staging(copies)) return start(Direction::to_device, copies);
  copy(Direction::to_device, copies);
  return nullptr;
}

void DeviceMemory::drain() noexcept {
  if (ring_) ring_->drain();
}

void DeviceMemory::settle() noexcept {
  drain();
  clFinish(device_->queue()());
}

void DeviceMemory::forget() {
  settle();
  for (StagedMirror* mirror : mirrors_) mirror->forget();
}

double DeviceMemory::staging_rate() const {
  return meter_.rate() > 0 ? meter_.rate() : assumed_staging_rate;
}

}  // namespace scfree::detail
