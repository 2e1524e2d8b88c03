#pragma once

#include <optional>
#include <span>

#include "engine/pass_runner.hpp"
#include "recovery/row_backup.hpp"

namespace scfree::detail {

/// Runs loops, by the one collective protocol: agree, save, run, log, and combine.
class Executor {
 public:
  /// Holds the execution lock for as long as it lasts.
  explicit Executor(Context& context) : context_(&context), lock_(context.lock_for_loop()) {}

  /// Runs each in turn, again if a device fails. If one throws, it does so on every rank.
  void run(std::span<const Loop> loops);

  /// Has `put` write the caller's `values`, which every rank must pass alike, into `data` from its
  /// value `first` on. That does `uses`.
  void write(const UserData& data, Index first, std::span<const std::byte> values,
             std::span<const DataUse> uses, const std::function<void(const std::byte*)>& put);

 private:
  /// What lasts for all attempts at a loop.
  struct Attempts {
    std::optional<RowBackup> backup;
    std::optional<PassRunner> latest;
  };

  void run(const Loop& loop);
  void agree(const Loop& loop);
  Index attempt(const Loop& loop, Index steps, Attempts& attempts);
  void back_up_updated_rows(Execution& execution, const RecoveryLog& log,
                            std::optional<RowBackup>& backup);
  void combine(Execution& execution);

  Context* context_;
  ExecutionLock::LoopGuard lock_;
};

}  // namespace scfree::detail
