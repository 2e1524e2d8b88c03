#pragma once

#include <future>
#include <memory>
#include <span>
#include <vector>

#include "cluster/ranks.hpp"
#include "report/profiler.hpp"
#include "workers/device_context.hpp"

namespace scfree::detail {

/// Whether a rank has working devices, or may yet get some.
enum class Prospect { none, possible, present };

/// A rank's devices. Those that the user asked for start at once, and others in the background.
class DevicePool {
 public:
  /// Throws `DeviceError` if a device that was asked for does not start. Given an `original`, it
  /// has only a twin of that.
  DevicePool(const Settings& settings, const Ranks& ranks, Profiler& profiler,
             const Device* original = nullptr);

  /// Those that have started, with those that are lost.
  std::span<const std::unique_ptr<DeviceContext>> all() const { return devices_; }
  /// The one through which new arrays are allocated, if any.
  const Device* sharer() const;
  Prospect prospect() const;

  /// Starts the devices in the background, unless that has been done.
  void begin_starting();
  /// Whether they have started, and are yet to be admitted.
  bool are_ready() const;
  /// Takes them in if they have started; with `wait`, starts them and waits.
  void admit(bool wait);
  /// In the child of a fork, which lacks the thread that was starting them.
  void forget_start();

  /// Gives up those that have failed, if the settings allow. Returns whether there were any.
  bool retire_failed();
  Index losses() const { return losses_; }

 private:
  struct Started {
    std::vector<std::unique_ptr<DeviceContext>> devices;
    std::vector<std::string> notes;
  };

  Started start() const;
  void take_in(Started started);

  const Settings* settings_;
  const Ranks* ranks_;
  Profiler* profiler_;
  std::vector<std::unique_ptr<DeviceContext>> devices_;
  Index losses_ = 0;
  bool start_begun_;
  std::future<Started> starting_;
};

}  // namespace scfree::detail
