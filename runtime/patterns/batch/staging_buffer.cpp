#include "patterns/batch/staging_buffer.hpp"

#include <utility>

#include "base/clock.hpp"

namespace scfree::detail {

void StagingBuffer::resize(Index bytes) {
  release();
  const Device& device = memory_->device();
  if (!device.allocates_arrays() && device.in_place() == InPlace::none)
    twin_ = memory_->allocate(bytes);
  bytes_ = bytes;
  constexpr Index quick_bytes = Index{2} << 20;
  if (bytes <= quick_bytes) {
    pin();
  } else {
    pinning_ = std::async(std::launch::async, [this] { pin(); });
  }
}

void StagingBuffer::pin() {
  const Device& device = memory_->device();
  if (device.path() == Path::fused && device.sharing() != Sharing::none) {
    host_ = live_.emplace(queue_, device.sharing(), bytes_, false).host();
    return;
  }
  if (device.allocates_arrays()) {
    mapped_ = allocated_.emplace(queue_, bytes_).mapped();
  } else {
    mapped_ = make_pinned_buffer(device, bytes_);
  }
  host_ = static_cast<std::byte*>(map(CL_TRUE, nullptr));
}

bool StagingBuffer::is_ready() {
  if (!pinning_.valid()) return true;
  if (pinning_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return false;
  pinning_.get();
  return true;
}

void* StagingBuffer::map(cl_bool blocking, cl::Event* end) {
  const cl_map_flags use =
      direction_ == Direction::to_device ? CL_MAP_WRITE_INVALIDATE_REGION : CL_MAP_READ;
  return queue_.enqueueMapBuffer(mapped_.buffer, blocking,
                                 twin_() != nullptr ? CL_MAP_READ | CL_MAP_WRITE : use, 0, bytes_,
                                 nullptr, end);
}

void StagingBuffer::release() noexcept {
  pinning_ = {};  // It waits for the thread.
  if (mapped_.host != nullptr && host_ != nullptr)
    clEnqueueUnmapMemObject(queue_(), mapped_.buffer(), host_, 0, nullptr, nullptr);
  if (bytes_ > 0) clFinish(queue_());
  live_.reset();
  allocated_.reset();
  const MappedBuffer released = std::move(mapped_);
  mapped_.host = nullptr;
  memory_->release(twin_, std::exchange(bytes_, 0));
  host_ = nullptr;
}

DevicePointer StagingBuffer::device() const {
  if (live_) return live_->device();
  // It is null if the kind has nothing to pass this way.
  return {twin_() != nullptr ? twin_() : mapped_.buffer()};
}

void StagingBuffer::hand_to(Direction side, Index bytes) {
  if (mapped_.host == nullptr) return;
  started_ = now();
  if (twin_() == nullptr && side == Direction::to_device) {
    queue_.enqueueUnmapMemObject(mapped_.buffer, std::exchange(host_, nullptr), nullptr, &passing_);
  } else if (twin_() == nullptr) {
    host_ = static_cast<std::byte*>(map(CL_FALSE, &passing_));
  } else if (side == direction_ && bytes > 0) {
    side == Direction::to_device
        ? queue_.enqueueWriteBuffer(twin_, CL_FALSE, 0, bytes, host_, nullptr, &passing_)
        : queue_.enqueueReadBuffer(twin_, CL_FALSE, 0, bytes, host_, nullptr, &passing_);
    copied_ = bytes;
  }
  queue_.flush();
}

bool StagingBuffer::has_arrived() {
  if (passing_() == nullptr) return true;
  if (!has_ended(passing_)) return false;
  passing_ = {};
  if (copied_ > 0) memory_->count_copy(direction_, started_, std::exchange(copied_, 0));
  return true;
}

}  // namespace scfree::detail
