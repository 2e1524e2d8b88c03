// What the patterns share to keep their values in a recovery log.
#pragma once

#include <memory>
#include <string_view>
#include <utility>

#include "base/clock.hpp"
#include "engine/context.hpp"
#include "memory/array_data.hpp"

namespace scfree::detail {

/// Counts its own lifetime as a cost of checkpoints.
class CheckpointTimer {
 public:
  /// `name` is a literal, for the trace.
  CheckpointTimer(Machine& machine, std::string_view name) : machine_(&machine), name_(name) {}
  CheckpointTimer(const CheckpointTimer&) = delete;
  CheckpointTimer& operator=(const CheckpointTimer&) = delete;
  ~CheckpointTimer();

 private:
  Machine* machine_;
  std::string_view name_;
  double start_ = now();
};

/// A copy of some rows, on the host alone.
class SavedRows {
 public:
  /// Makes room for `rows`, in the memory that it has if that suits.
  void prepare(Range rows, Index row_bytes);
  /// Copies `rows` of `array` to its own from `first` on.
  void take(const Machine& machine, ArrayData& array, Range rows, Index first);
  /// The reverse.
  void put_back(ArrayData& array, Range rows, Index first) const;

  /// Empty until it is prepared.
  Range rows() const { return rows_; }

 private:
  std::byte* row(Index index) const { return room_->host().row(index - rows_.begin); }

  Range rows_;
  std::unique_ptr<ArrayData> room_;
};

/// While it lasts, the user has a handle to `kept`, and so the machine stands.
class UserHandle {
 public:
  UserHandle(std::shared_ptr<Machine> machine, RecoveryLog& history,
             std::shared_ptr<Checkpointable> kept)
      : machine_(std::move(machine)), history_(&history), kept_(std::move(kept)) {}
  UserHandle(const UserHandle&) = delete;
  UserHandle& operator=(const UserHandle&) = delete;
  ~UserHandle();

 private:
  std::shared_ptr<Machine> machine_;
  RecoveryLog* history_;
  std::shared_ptr<Checkpointable> kept_;
};

/// The user's handle to `kept`.
template <class Values>
std::shared_ptr<Values> lend(std::shared_ptr<Machine> machine, RecoveryLog& history,
                             const std::shared_ptr<Values>& kept) {
  return {make_process_local<UserHandle>(std::move(machine), history, kept), kept.get()};
}

}  // namespace scfree::detail
