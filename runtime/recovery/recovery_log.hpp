#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "cluster/ranks.hpp"
#include "recovery/checkpointable.hpp"
#include "workers/device_pool.hpp"

namespace scfree::detail {

/// Makes calls survive the loss of a device.
///
/// At a *checkpoint* the host has every value. Afterwards, values are saved before they first
/// change, and the calls that change them are logged. When a device is lost, every rank goes back
/// to the saved values and runs the logged calls again. While there is no device, nothing is kept.
class RecoveryLog {
 public:
  /// Runs a call again, for its effect on kept values alone.
  struct Entry {
    std::function<void()> replay;
    Index bytes = 0;  ///< That it holds on to.
  };

  /// All of `ranks` make the same calls on it.
  RecoveryLog(Ranks& ranks, const Settings& settings, DevicePool& devices, Profiler& profiler)
      : ranks_(&ranks), settings_(&settings), devices_(&devices), profiler_(&profiler) {}

  Ranks& ranks() const { return *ranks_; }

  /// Calls `attempt` until no device fails in it. An attempt that throws must do so on all ranks.
  void run(const std::function<void()>& attempt);
  /// Runs `put`, which writes `values` on the host, and logs it if the log involves its `uses`.
  void assign(std::span<const DataUse> uses, std::span<const std::byte> values,
              const std::function<void(const std::byte*)>& put);

  // These are for an attempt.

  /// Saves what `uses` change, makes the `call`, and logs the entry that it returns.
  void record(std::span<const DataUse> uses, const std::function<std::optional<Entry>()>& call);
  void take_checkpoint();
  /// Whether the logged calls read or change `data`.
  bool involves(const Checkpointable& data) const { return involved_.contains(&data); }
  bool involves_any(std::span<const DataUse> uses) const;
  /// Whether some rank has a device, so that changes in place are saved and logged.
  bool is_recording() const { return prospect_ == Prospect::present && recovers(); }
  /// Whether changes in place must be kept from devices, until the next `run`.
  bool bars_devices() const { return prospect_ != Prospect::present && recovers(); }
  /// Whether this rank would like a long call to end early, and go on in another `run`.
  bool wants_review() const;
  /// How often it has gone back; the same on every rank.
  Index rollbacks() const { return rollbacks_; }

  /// The user's handle to `data` is gone.
  void disown(Checkpointable& data) noexcept;

 private:
  struct Involvement {
    std::shared_ptr<Checkpointable> data;
    bool changed = false;
    bool saved = false;
  };

  bool recovers() const { return settings_->survives_faults(); }
  void save(std::span<const DataUse> uses);
  Involvement& involve(Checkpointable& data);
  bool is_checkpoint_due() const;
  bool has_live_changes() const;
  void review();
  void roll_back();
  void clear();

  Ranks* ranks_;
  const Settings* settings_;
  DevicePool* devices_;
  Profiler* profiler_;
  std::unordered_map<const Checkpointable*, Involvement> involved_;
  std::vector<Entry> log_;
  Index log_bytes_ = 0;
  bool has_unlogged_changes_ = false;  // Those of a call that threw.
  double begun_ = 0;                   // When the first value since the checkpoint was involved.

  // As at the last review.
  std::optional<Prospect> own_prospect_;
  Prospect prospect_ = Prospect::possible;  // The best of any rank.
  Index losses_ = 0;

  bool must_roll_back_ = false;
  Index rollbacks_ = 0;
  std::exception_ptr fatal_error_;  // Why values are lost for good, if they are.
};

/// A rank's two logs. Arrays are its own, while grids and meshes must go back together on all.
struct Recovery {
  Recovery(Ranks& ranks, const Settings& settings, DevicePool& devices, Profiler& profiler)
      : arrays(alone, settings, devices, profiler), shared(ranks, settings, devices, profiler) {}

  Ranks alone;
  RecoveryLog arrays;
  RecoveryLog shared;
};

}  // namespace scfree::detail
