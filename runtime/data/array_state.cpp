#include "data/array_state.hpp"

namespace scfree::detail {

const std::shared_ptr<const std::vector<std::byte>>& ArrayState::copy() {
  if (copy_) return copy_;
  fetch_all();
  const HostRows& host = data_->host();
  return copy_ = std::make_shared<const std::vector<std::byte>>(host.values,
                                                                host.values + host.bytes());
}

void ArrayState::begin_loop() {
  if (!is_unguarded()) return;
  data_->invalidate(data_->all_rows());
  outdate_copy();
}

void ArrayState::end_loop(bool has_written) {
  ++loops_;
  if (has_written) ++writing_loops_;
}

void ArrayState::save() {
  saved_.prepare(data_->all_rows(), data_->host().row_bytes);
  saved_.take(*machine_, *data_, saved_.rows(), saved_.rows().begin);
}

void ArrayState::restore() { saved_.put_back(*data_, saved_.rows(), saved_.rows().begin); }

}  // namespace scfree::detail
