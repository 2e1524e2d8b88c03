#include "data/user_data.hpp"

#include <vector>

#include "base/hash.hpp"

namespace scfree::detail {

UserHandle::~UserHandle() {
  // A loop's own threads cannot wait for it to end, and need not unless the log reads what goes.
  if (lock_->is_in_loop() && (!data_->borrows() || data_.use_count() == 1)) {
    data_->disown();
    lock_->release_after_loop(std::move(data_));
    return;
  }
  const auto guard = lock_->lock_devices();
  log_->disown(*data_);
  data_.reset();
}

std::uint64_t digest_of(const void* values, Index count, DeviceType type, CpuPool& cpu) {
  const auto size = static_cast<Index>(type.bytes);
  const Index piece = ceil_div(Index{256} << 10, size);
  std::vector<std::uint64_t> digests(ceil_div(count, piece));
  cpu.parallel_for(count, piece, [&](Range part) {
    std::vector<std::byte> copy;
    for (Index first = part.begin; first < part.end; first += piece) {
      std::span bytes(static_cast<const std::byte*>(values) + first * size,
                      std::min(piece, count - first) * size);
      if (type.clear_padding != nullptr) {
        copy.assign(bytes.begin(), bytes.end());
        type.clear_padding(copy.data(), copy.size() / size);
        bytes = copy;
      }
      digests[first / piece] = Hash(bytes).value();
    }
  });
  return Hash(std::as_bytes(std::span(digests))).value();
}

}  // namespace scfree::detail
