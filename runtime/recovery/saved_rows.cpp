#include "recovery/saved_rows.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "data/spread.hpp"

namespace scfree::detail {

CheckpointTimer::~CheckpointTimer() {
  machine_->journal().checkpoint_seconds += now() - start_;
  machine_->trace().add_step(name_, start_, 0);
}

void SavedRows::prepare(Range rows, Index row_bytes) {
  rows_ = rows;
  if (room_ && room_->all_rows().size() >= rows.size()) return;
  // Rows that have once grown are likely to again.
  const Index count = rows.size() + (room_ ? rows.size() / 8 : 0);
  room_.reset();
  try {
    room_ = std::make_unique<ArrayData>(Range{0, count}, row_bytes, nullptr);
  } catch (const Error&) {
    throw Error(
        fmt::format("there is not enough memory for a checkpoint of {} bytes; --checkpoint-seconds "
                    "inf makes none",
                    count * row_bytes));
  }
}

void SavedRows::take(const Machine& machine, ArrayData& array, Range rows, Index first) {
  if (rows.empty() || array.host().row_bytes == 0) return;
  array.fetch(rows);
  const HostRows& from = array.host();
  const auto copy = [&](Range some, void* values) {
    std::copy_n(from.row(some.begin), some.size() * from.row_bytes,
                static_cast<std::byte*>(values));
  };
  load_rows(copy, {row(first), rows, from.row_bytes}, machine.cores());
}

void SavedRows::put_back(ArrayData& array, Range rows, Index first) const {
  if (rows.empty()) return;
  array.invalidate(rows);
  std::copy_n(row(first), rows.size() * array.host().row_bytes, array.host().row(rows.begin));
}

UserHandle::~UserHandle() {
  // A loop's own threads cannot wait for it to end, and need not unless the log reads what goes.
  if (machine_->is_in_loop() && (!kept_->borrows() || kept_.use_count() == 1)) {
    kept_->disown();
    machine_->release_after_loop(std::move(kept_));
    return;
  }
  const auto lock = machine_->lock_devices();
  history_->disown(*kept_);
  kept_.reset();
}

}  // namespace scfree::detail
