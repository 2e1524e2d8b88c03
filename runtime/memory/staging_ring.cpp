#include "memory/staging_ring.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/clock.hpp"

namespace scfree::detail {

StagingRing::StagingRing(const Device& device, int threads)
    : queue_(device.copy_queue()),
      pinned_(make_pinned_buffer(device, 2 * piece_bytes * threads)),
      mapped_(pinned_.host, 2 * piece_bytes * threads) {
  queue_.enqueueMapBuffer(pinned_.buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, mapped_.size());
  for (int i = 0; i < threads; ++i)
    threads_.emplace_back([this, i](const std::stop_token& closing) { serve(i, closing); });
}

StagingRing::~StagingRing() {
  threads_.clear();
  clEnqueueUnmapMemObject(queue_(), pinned_.buffer(), mapped_.data(), 0, nullptr, nullptr);
  clFinish(queue_());
}

StagingRing::Ticket StagingRing::start(Direction direction, std::span<const Copy> copies,
                                       Track* track) {
  auto ticket = std::make_shared<Batch>();
  ticket->direction = direction;
  ticket->started = now();
  for (const Copy& copy : copies) ticket->bytes += copy.bytes;
  // A short batch is cut finer, so that more threads share it.
  const Index most = ticket->bytes < 4 * piece_bytes ? piece_bytes / 2 : piece_bytes;
  {
    const std::scoped_lock lock(mutex_);
    for (const Copy& copy : copies) {
      for (Index done = 0; done < copy.bytes; done += most) {
        Copy part = copy;
        part.offset += done;
        part.host_offset += done;
        part.bytes = std::min(most, copy.bytes - done);
        pieces_.push_back({part, ticket, track});
        ++ticket->unqueued;
        ++unqueued_;
      }
    }
  }
  work_arrived_.notify_all();
  return ticket;
}

bool StagingRing::landed(Batch& batch) {
  if (batch.unqueued > 0) return false;
  if (batch.error) std::rethrow_exception(batch.error);
  while (!batch.uploads.empty() && has_ended(batch.uploads.back())) batch.uploads.pop_back();
  return batch.uploads.empty();
}

void StagingRing::drain() noexcept {
  std::unique_lock lock(mutex_);
  drained_.wait(lock, [&] { return unqueued_ == 0; });
  clFinish(queue_());
}

void StagingRing::serve(std::size_t thread, const std::stop_token& closing) {
  Bucket buffer{mapped_.subspan(2 * thread * piece_bytes, piece_bytes), {}};
  Bucket other{mapped_.subspan((2 * thread + 1) * piece_bytes, piece_bytes), {}};
  std::unique_lock lock(mutex_);
  while (work_arrived_.wait(lock, closing, [&] { return !pieces_.empty(); })) {
    const Piece piece = std::move(pieces_.front());
    pieces_.pop_front();
    lock.unlock();
    std::exception_ptr error;
    try {
      move(piece, buffer, thread);
    } catch (...) {
      error = std::current_exception();
    }
    lock.lock();

    Batch& batch = *piece.ticket;
    if (!batch.error) batch.error = error;
    if (buffer.upload() != nullptr) batch.uploads.push_back(buffer.upload);
    --batch.unqueued;
    if (--unqueued_ == 0) drained_.notify_all();
    std::swap(buffer, other);
  }
}

void StagingRing::move(const Piece& piece, Bucket& buffer, std::size_t thread) const {
  // A driver's own wait would spin, on a core that others need.
  const cl::Event last = std::exchange(buffer.upload, {});
  while (last() != nullptr && !has_ended(last)) Backoff::sleep();

  const Copy& copy = piece.copy;
  const std::span pinned = buffer.bytes.first(copy.bytes);
  const bool upload = piece.ticket->direction == Direction::to_device;
  if (!upload)
    queue_.enqueueReadBuffer(*copy.buffer, CL_TRUE, copy.offset, pinned.size(), pinned.data());

  const double begin = now();
  if (copy.store != nullptr) {
    upload ? copy.store->read(copy.host_offset, pinned)
           : copy.store->write(copy.host_offset, pinned);
  } else {
    std::byte* host = copy.host + copy.host_offset;
    std::memcpy(upload ? pinned.data() : host, upload ? host : pinned.data(), pinned.size());
  }
  if (piece.track != nullptr)
    piece.track->add(thread, {upload ? "read" : "write", begin, now(), copy.bytes});

  if (!upload) return;
  queue_.enqueueWriteBuffer(*copy.buffer, CL_FALSE, copy.offset, pinned.size(), pinned.data(),
                            nullptr, &buffer.upload);
  queue_.flush();
}

}  // namespace scfree::detail
