#include "recovery/recovery_log.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/clock.hpp"
#include "engine/context.hpp"
#include "recovery/saved_rows.hpp"

namespace scfree::detail {

bool RecoveryLog::recovers() const { return machine_->settings().survives_faults(); }

void RecoveryLog::run(const std::function<void()>& attempt) {
  if (fatal_error_) std::rethrow_exception(fatal_error_);
  if (!recovers() || prospect_ == Prospect::none) return attempt();
  for (;;) {
    try {
      machine_->retire_failed_devices();
      if (ranks_->any(wants_review())) review();
      return attempt();
    } catch (const DeviceFault&) {
      machine_->retire_failed_devices();
      // Unless some rank has one device less, another attempt would end the same way.
      if (!ranks_->any(machine_->losses() != losses_)) throw;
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
    save(uses);
    put(values.data());
    constexpr Index overhead = 256;
    log(uses, {[put, copy = std::vector(values.begin(), values.end())] { put(copy.data()); },
               overhead + std::ssize(values)});
  });
}

bool RecoveryLog::wants_review() const {
  if (!recovers()) return false;
  return must_roll_back_ || machine_->losses() != losses_ ||
         machine_->prospect() != own_prospect_ || machine_->devices_are_ready() ||
         is_checkpoint_due();
}

/// A checkpoint is also the way to free the log, once that is larger than what it protects.
bool RecoveryLog::is_checkpoint_due() const {
  if (involved_.empty()) return false;
  constexpr Index small_log = Index{1} << 20;
  Index held = log_bytes_;
  Index changed = 0;
  for (const auto& [kept, involvement] : involved_) {
    if (kept->is_orphan()) {
      held += kept->kept_bytes();
    } else if (involvement.changed) {
      changed += kept->kept_bytes();
    }
  }
  return has_unlogged_changes_ || held > std::max(small_log, changed) ||
         now() - begun_ >= machine_->settings().checkpoint_seconds;
}

bool RecoveryLog::has_live_changes() const {
  return std::ranges::any_of(
      involved_, [](const auto& one) { return one.second.changed && !one.first->is_orphan(); });
}

void RecoveryLog::review() {
  const bool has_lost = machine_->losses() != losses_;
  losses_ = machine_->losses();
  must_roll_back_ = ranks_->any(must_roll_back_ || has_lost);
  if (must_roll_back_) roll_back();
  must_roll_back_ = false;
  take_checkpoint();

  ranks_->together([&] { machine_->admit_devices(machine_->settings().splits_once()); });
  own_prospect_ = machine_->prospect();
  prospect_ = static_cast<Prospect>(
      std::ranges::max(ranks_->share(std::array{static_cast<Index>(*own_prospect_)})));
}

void RecoveryLog::roll_back() {
  ++rollbacks_;
  if (!ranks_->any(has_live_changes())) return clear();
  ranks_->together([&] {
    for (const auto& [kept, involvement] : involved_) {
      if (involvement.saved) involvement.kept->restore();
    }
  });
  for (const Entry& entry : log_) entry.replay();
}

void RecoveryLog::take_checkpoint() {
  if (involved_.empty()) return;
  const CheckpointTimer timer(*machine_, "checkpoint");
  ranks_->together([&] {
    for (const auto& [kept, involvement] : involved_) {
      if (involvement.changed && !kept->is_orphan()) involvement.kept->fetch_all();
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

RecoveryLog::Involvement& RecoveryLog::involve(Checkpointable& kept) {
  if (involved_.empty()) {
    begun_ = now();
    ++machine_->journal().checkpoints;
  }
  Involvement& involvement = involved_[&kept];
  if (!involvement.kept) involvement.kept = kept.shared_from_this();
  return involvement;
}

bool RecoveryLog::involves_any(std::span<const DataUse> uses) const {
  return std::ranges::any_of(uses, [&](const DataUse& use) { return involves(*use.kept); });
}

/// Values that are replaced whole need no copy, unless a logged call has read them.
void RecoveryLog::save(std::span<const DataUse> uses) {
  std::vector<Checkpointable*> unsaved;
  for (const auto& [kept, change] : uses) {
    const auto found = involved_.find(kept);
    const bool is_needed = found != involved_.end()
                               ? change != Change::none && !found->second.changed
                               : change == Change::part && is_recording();
    if (is_needed && std::ranges::count(unsaved, kept) == 0) unsaved.push_back(kept);
  }
  if (unsaved.empty()) return;
  const CheckpointTimer timer(*machine_, "save");
  ranks_->together([&] {
    for (Checkpointable* kept : unsaved) kept->save();
  });
  for (Checkpointable* kept : unsaved) {
    Involvement& involvement = involve(*kept);
    involvement.changed = involvement.saved = true;
  }
}

void RecoveryLog::log(std::span<const DataUse> uses, Entry entry) {
  for (const auto& [kept, change] : uses) involve(*kept).changed |= change != Change::none;
  log_bytes_ += entry.bytes;
  log_.push_back(std::move(entry));
}

void RecoveryLog::disown(Checkpointable& kept) noexcept {
  kept.disown();
  if (!involves(kept) || ranks_->size() > 1) return;
  if (!has_live_changes()) return clear();
  if (!kept.borrows()) return;
  try {
    run([&] { take_checkpoint(); });
  } catch (...) {
    fatal_error_ = std::current_exception();
    clear();
  }
}

}  // namespace scfree::detail
