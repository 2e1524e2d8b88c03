#include "memory/staging_ring.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "schedule/clock.hpp"

namespace scfree::detail {
namespace {

constexpr double rate_memory = 20e-3;

}  // namespace

StagingRing::StagingRing(const Device& device, int threads) : queue_(device.copy_queue()) {
  for (int i = 0; i < threads; ++i) {
    const cl::Buffer buffer(device.context(), CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR,
                            piece_bytes);
    pinned_.push_back({buffer, queue_.enqueueMapBuffer(buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE,
                                                       0, piece_bytes)});
  }
  for (const PinnedBuffer& pinned : pinned_) {
    threads_.emplace_back(
        [this, host = pinned.host](const std::stop_token& closing) { serve(host, closing); });
  }
}

StagingRing::~StagingRing() {
  threads_.clear();
  for (const PinnedBuffer& pinned : pinned_) {
    clEnqueueUnmapMemObject(queue_(), pinned.buffer(), pinned.host, 0, nullptr, nullptr);
  }
  clFinish(queue_());
}

StagingRing::Ticket StagingRing::start(Direction direction, std::span<const Copy> copies) {
  auto ticket = std::make_shared<std::atomic<Index>>(0);
  {
    const std::scoped_lock lock(mutex_);
    if (unfinished_ == 0) last_event_ = now();
    for (const Copy& copy : copies) {
      for (Index done = 0; done < copy.bytes; done += piece_bytes) {
        const Copy part{copy.buffer, copy.offset + done, copy.host + done,
                        std::min(piece_bytes, copy.bytes - done)};
        pieces_.push_back({direction, part, ticket});
        ++*ticket;
        ++unfinished_;
      }
    }
  }
  work_arrived_.notify_all();
  return ticket;
}

void StagingRing::check() const {
  if (failed_) std::rethrow_exception(error_);
}

void StagingRing::drain() {
  std::unique_lock lock(mutex_);
  drained_.wait(lock, [&] { return unfinished_ == 0; });
}

void StagingRing::serve(void* pinned, const std::stop_token& closing) {
  std::unique_lock lock(mutex_);
  while (work_arrived_.wait(lock, closing, [&] { return !pieces_.empty(); })) {
    const Piece piece = std::move(pieces_.front());
    pieces_.pop_front();
    lock.unlock();
    std::exception_ptr error;
    try {
      move(piece, pinned);
    } catch (...) {
      error = std::current_exception();
    }
    lock.lock();

    if (error && !failed_) {
      error_ = error;
      failed_ = true;
    }
    const double time = now();
    meter_.add(static_cast<double>(piece.copy.bytes), time - std::exchange(last_event_, time),
               rate_memory);
    rate_.store(meter_.rate(), std::memory_order_relaxed);
    --*piece.ticket;
    if (--unfinished_ == 0) drained_.notify_all();
  }
}

void StagingRing::move(const Piece& piece, void* pinned) const {
  const auto offset = static_cast<std::size_t>(piece.copy.offset);
  const auto bytes = static_cast<std::size_t>(piece.copy.bytes);
  if (piece.direction == Direction::to_device) {
    std::memcpy(pinned, piece.copy.host, bytes);
    queue_.enqueueWriteBuffer(*piece.copy.buffer, CL_TRUE, offset, bytes, pinned);
  } else {
    queue_.enqueueReadBuffer(*piece.copy.buffer, CL_TRUE, offset, bytes, pinned);
    std::memcpy(piece.copy.host, pinned, bytes);
  }
}

}  // namespace scfree::detail
