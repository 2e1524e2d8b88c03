#include "recovery/recovery_log.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/clock.hpp"

#include "schedule/policy.hpp"

namespace scfree::detail {

void RecoveryLog::run(const std::function<void()>& attempt) {
  if (fatal_error_) std::rethrow_exception(fatal_error_);
  if (!recovers() || prospect_ == Prospect::none) return attempt();
  for (;;) {
    try {
      devices_->retire_failed();
      if (ranks_->any(wants_review())) review();
      return attempt();
    } catch (const DeviceFault&) {
      devices_->retire_failed();
      // Unless some rank has one device less, another attempt would end the same way.
      if (!ranks_->any(devices_->losses() != losses_)) throw;
    } catch (...) {
      has_unlogged_changes_ = !involved_.empty();
      throw;
    }
  }
}

void RecoveryLog::assign(std::span<const DataUse> uses, std::span<const std::byte> values,
                         const std::function<void(const std::byte*)>& put) {
  run([&] {
    if (!involves_any(uses)) return put(values.data());
    record(uses, [&] {
      put(values.data());
      return Entry{[put, copy = std::vector(values.begin(), values.end())] { put(copy.data()); },
                   std::ssize(values)};
    });
  });
}

bool RecoveryLog::wants_review() const {
  if (!recovers()) return false;
  return must_roll_back_ || devices_->losses() != losses_ ||
         devices_->prospect() != own_prospect_ || devices_->are_ready() || is_checkpoint_due();
}

/// A checkpoint is also the way to free the log, once that is larger than what it protects.
bool RecoveryLog::is_checkpoint_due() const {
  if (involved_.empty()) return false;
  constexpr Index small_log = Index{1} << 20;
  Index held = log_bytes_;
  Index changed = 0;
  for (const auto& [data, involvement] : involved_) {
    if (data->is_orphan()) {
      held += data->bytes();
    } else if (involvement.changed) {
      changed += data->bytes();
    }
  }
  return has_unlogged_changes_ || held > std::max(small_log, changed) ||
         now() - begun_ >= settings_->checkpoint_seconds;
}

bool RecoveryLog::has_live_changes() const {
  return std::ranges::any_of(
      involved_, [](const auto& one) { return one.second.changed && !one.first->is_orphan(); });
}

void RecoveryLog::review() {
  const bool has_lost = devices_->losses() != losses_;
  losses_ = devices_->losses();
  must_roll_back_ = ranks_->any(must_roll_back_ || has_lost);
  if (must_roll_back_) roll_back();
  must_roll_back_ = false;
  take_checkpoint();

  ranks_->together([&] { devices_->admit(policy_kind(settings_->scheduler).is_static()); });
  own_prospect_ = devices_->prospect();
  prospect_ = static_cast<Prospect>(
      std::ranges::max(ranks_->share(std::array{static_cast<Index>(*own_prospect_)})));
}

void RecoveryLog::roll_back() {
  ++rollbacks_;
  if (!ranks_->any(has_live_changes())) return clear();
  ranks_->together([&] {
    for (const auto& [data, involvement] : involved_) {
      if (involvement.saved) involvement.data->restore();
    }
  });
  for (const Entry& entry : log_) entry.replay();
}

void RecoveryLog::take_checkpoint() {
  if (involved_.empty()) return;
  const CheckpointTimer timer(*profiler_, "checkpoint");
  ranks_->together([&] {
    for (const auto& [data, involvement] : involved_) {
      if (involvement.changed && !data->is_orphan()) involvement.data->fetch_all();
    }
  });
  clear();
}

void RecoveryLog::clear() {
  log_.clear();
  log_bytes_ = 0;
  has_unlogged_changes_ = false;
  involved_.clear();
}

RecoveryLog::Involvement& RecoveryLog::involve(Checkpointable& data) {
  if (involved_.empty()) {
    begun_ = now();
    ++profiler_->stats.checkpoints;
  }
  Involvement& involvement = involved_[&data];
  if (!involvement.data) involvement.data = data.shared_from_this();
  return involvement;
}

bool RecoveryLog::involves_any(std::span<const DataUse> uses) const {
  return std::ranges::any_of(uses, [&](const DataUse& use) { return involves(*use.data); });
}

/// Values that are replaced whole need no copy, unless a logged call has read them.
void RecoveryLog::save(std::span<const DataUse> uses) {
  std::vector<Checkpointable*> unsaved;
  for (const auto& [data, change] : uses) {
    const auto found = involved_.find(data);
    const bool is_needed = found != involved_.end()
                               ? change != Change::none && !found->second.changed
                               : change == Change::part && is_recording();
    if (is_needed && std::ranges::count(unsaved, data) == 0) unsaved.push_back(data);
  }
  if (unsaved.empty()) return;
  const CheckpointTimer timer(*profiler_, "save");
  ranks_->together([&] {
    for (Checkpointable* data : unsaved) data->save(settings_->cores);
  });
  for (Checkpointable* data : unsaved) {
    Involvement& involvement = involve(*data);
    involvement.changed = involvement.saved = true;
  }
}

void RecoveryLog::record(std::span<const DataUse> uses,
                         const std::function<std::optional<Entry>()>& call) {
  save(uses);
  std::optional<Entry> entry = call();
  if (!entry) return;
  for (const auto& [data, change] : uses) involve(*data).changed |= change != Change::none;
  constexpr Index overhead = 256;
  log_bytes_ += overhead + entry->bytes;
  log_.push_back(*std::move(entry));
}

void RecoveryLog::disown(Checkpointable& data) noexcept {
  data.disown();
  if (!involves(data) || ranks_->size() > 1) return;
  if (!has_live_changes()) return clear();
  if (!data.borrows()) return;
  try {
    run([&] { take_checkpoint(); });
  } catch (...) {
    fatal_error_ = std::current_exception();
    clear();
  }
}

}  // namespace scfree::detail
