#include "patterns/array_state.hpp"

namespace scfree::detail {

const std::shared_ptr<const std::vector<std::byte>>& ArrayState::copy() {
  if (copy_) return copy_;
  fetch_all();
  const HostRows& host = data_->host();
  return copy_ = std::make_shared<const std::vector<std::byte>>(host.values,
                                                                host.values + host.bytes());
}

void ArrayState::save() {
  saved_.prepare(data_->all_rows(), data_->host().row_bytes);
  saved_.take(*machine_, *data_, saved_.rows(), saved_.rows().begin);
}

void ArrayState::restore() { saved_.put_back(*data_, saved_.rows(), saved_.rows().begin); }

}  // namespace scfree::detail
