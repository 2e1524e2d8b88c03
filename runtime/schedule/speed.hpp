// What the master learns about a worker.
#pragma once

#include <algorithm>
#include <limits>
#include <optional>

#include <scfree/range.hpp>

#include "schedule/probe_timer.hpp"
#include "schedule/track.hpp"

namespace scfree::detail {

/// A rate from recent measurements: older ones fade as new ones arrive.
class RateMeter {
 public:
  /// Adds `amount`, done in `seconds`. What came before weighs at most `memory` seconds.
  void add(double amount, double seconds, double memory) {
    const double weight = seconds_ > memory ? memory / seconds_ : 1;
    amount_ = amount_ * weight + amount;
    seconds_ = seconds_ * weight + seconds;
  }

  /// Corrects what has been measured to `rate`, which keeps its weight.
  void replace(double rate) { amount_ = rate * seconds_; }

  /// 0 until something is measured.
  double rate() const { return seconds_ > 0 ? amount_ / seconds_ : 0; }

 private:
  double amount_ = 0;
  double seconds_ = 0;
};

/// How a worker runs one function; kept from pass to pass.
struct Speed {
  RateMeter slot;                                        ///< Elements a second on one slot.
  int resident_slots = std::numeric_limits<int>::max();  ///< The slots that were seen together.
  Index pass_size = 0;  ///< The elements of the latest pass in which `slot` was measured.
  double shortest_launch = std::numeric_limits<double>::infinity();
  ProbeTimer idle;             ///< Runs while passes go on without the worker.
  ProbeTimer recount;          ///< Runs while its launches are held to `resident_slots`.
  bool wants_recount = false;  ///< Its next launch is to ask for all of its slots.

  std::optional<double> copying_share;  ///< Of the time of its last pass.

  /// Elements a second on as many of `slots` as run together.
  double rate(int slots) const { return slot.rate() * std::min(slots, resident_slots); }
};

/// What a worker has done.
struct WorkerStats {
  int slots = 0;
  Index tasks = 0;
  Index elements = 0;
  Index launches = 0;
  double busy_seconds = 0;
  double counted_until = 0;
  Track* track = nullptr;  ///< If set, gets a span of `loop` for the tasks that each slot finishes.
  std::string_view loop;

  /// Counts the time from `begin` to `end` as busy, once, however many workers share the stats.
  void add_busy_time(double begin, double end) {
    busy_seconds += end - std::max(begin, counted_until);
    counted_until = end;
  }
};

}  // namespace scfree::detail
