#include "memory/staging_ring.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "schedule/clock.hpp"

namespace scfree::detail {
namespace {

constexpr double rate_memory = 20e-3;

}  // namespace

StagingRing::StagingRing(const Device& device, int threads, Track* track)
    : queue_(device.copy_queue()), track_(track) {
  for (int i = 0; i < threads; ++i) {
    const cl::Buffer buffer(device.context(), CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR,
                            piece_bytes);
    pinned_.push_back({buffer, queue_.enqueueMapBuffer(buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE,
                                                       0, piece_bytes)});
  }
  for (int i = 0; i < threads; ++i)
    threads_.emplace_back([this, i](const std::stop_token& closing) { serve(i, closing); });
}

StagingRing::~StagingRing() {
  threads_.clear();
  for (const PinnedBuffer& pinned : pinned_) {
    clEnqueueUnmapMemObject(queue_(), pinned.buffer(), pinned.host, 0, nullptr, nullptr);
  }
  clFinish(queue_());
}

StagingRing::Ticket StagingRing::start(Direction direction, std::span<const Copy> copies) {
  auto ticket = std::make_shared<Batch>();
  {
    const std::scoped_lock lock(mutex_);
    if (unfinished_ == 0) last_event_ = now();
    for (const Copy& copy : copies) {
      for (Index done = 0; done < copy.bytes; done += piece_bytes) {
        Copy part = copy;
        part.offset += done;
        part.host_offset += done;
        part.bytes = std::min(piece_bytes, copy.bytes - done);
        pieces_.push_back({direction, part, ticket});
        ++ticket->unfinished;
        ++unfinished_;
      }
    }
  }
  work_arrived_.notify_all();
  return ticket;
}

void StagingRing::drain() {
  std::unique_lock lock(mutex_);
  drained_.wait(lock, [&] { return unfinished_ == 0; });
}

void StagingRing::serve(std::size_t thread, const std::stop_token& closing) {
  std::unique_lock lock(mutex_);
  while (work_arrived_.wait(lock, closing, [&] { return !pieces_.empty(); })) {
    const Piece piece = std::move(pieces_.front());
    pieces_.pop_front();
    lock.unlock();
    std::exception_ptr error;
    try {
      move(piece, thread);
    } catch (...) {
      error = std::current_exception();
    }
    lock.lock();

    if (!piece.ticket->error) piece.ticket->error = error;
    const double time = now();
    meter_.add(static_cast<double>(piece.copy.bytes), time - std::exchange(last_event_, time),
               rate_memory);
    rate_.store(meter_.rate(), std::memory_order_relaxed);
    --piece.ticket->unfinished;
    if (--unfinished_ == 0) drained_.notify_all();
  }
}

void StagingRing::move(const Piece& piece, std::size_t thread) const {
  const Copy& copy = piece.copy;
  const std::span pinned(static_cast<std::byte*>(pinned_[thread].host), copy.bytes);
  double begin = now();
  const auto record = [&](std::string_view step) {
    const double end = now();
    if (track_ != nullptr) track_->add(thread, {step, std::exchange(begin, end), end, copy.bytes});
  };

  if (piece.direction == Direction::to_device) {
    if (copy.store != nullptr) {
      copy.store->read(copy.host_offset, pinned);
    } else {
      std::memcpy(pinned.data(), copy.host + copy.host_offset, pinned.size());
    }
    record("read");
    queue_.enqueueWriteBuffer(*copy.buffer, CL_TRUE, copy.offset, pinned.size(), pinned.data());
    record("to device");
  } else {
    queue_.enqueueReadBuffer(*copy.buffer, CL_TRUE, copy.offset, pinned.size(), pinned.data());
    record("to host");
    if (copy.store != nullptr) {
      copy.store->write(copy.host_offset, pinned);
    } else {
      std::memcpy(copy.host + copy.host_offset, pinned.data(), pinned.size());
    }
    record("write");
  }
}

}  // namespace scfree::detail
