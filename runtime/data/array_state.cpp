#include "data/array_state.hpp"

namespace scfree::detail {

const std::shared_ptr<const std::vector<std::byte>>& ArrayState::copy() {
  if (copy_) return copy_;
  fetch_all();
  const HostRows& host = data_->host();
  return copy_ = std::make_shared<const std::vector<std::byte>>(host.values,
                                                                host.values + host.bytes());
}

std::uint64_t ArrayState::digest(DeviceType type, CpuPool& cpu) {
  if (digest_ && !is_unguarded()) return *digest_;
  fetch_all();
  ++loops_;  // A span that writes again then marks the change, even if the loop is refused.
  return digest_.emplace(digest_of(data_->host().values, rows_ * columns_, type, cpu));
}

void ArrayState::begin_loop() {
  if (!is_unguarded()) return;
  data_->invalidate(data_->all_rows());
  mark_changed();
}

void ArrayState::end_loop(bool has_written) {
  ++loops_;
  if (has_written) ++writing_loops_;
}

void ArrayState::save(int threads) {
  saved_.prepare(data_->all_rows(), data_->host().row_bytes);
  saved_.take(*data_, saved_.rows(), saved_.rows().begin, threads);
}

void ArrayState::restore() { saved_.put_back(*data_, saved_.rows(), saved_.rows().begin); }

}  // namespace scfree::detail
