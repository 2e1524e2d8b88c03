#pragma once

#include <deque>
#include <set>
#include <string>
#include <string_view>

#include "base/clock.hpp"
#include "schedule/track.hpp"

namespace scfree::detail {

/// What one rank did when.
class Trace {
 public:
  /// A trace that is not `enabled` records nothing.
  explicit Trace(bool enabled);

  bool enabled() const { return enabled_; }
  /// Times in the trace count from this call.
  void start_clock() { origin_ = now(); }
  /// A new track, or null if the trace is not enabled.
  Track* add_track(std::string name, std::string unit, int lanes);
  /// A copy of `name` that lasts as long as the trace.
  std::string_view keep(std::string_view name);

  /// Record what the master did from `begin` until now.
  void add_step(std::string_view name, double begin, Index elements);
  void add_message(std::string_view name, double begin, Index bytes);

  /// Whether some lane had no room for all of its spans.
  bool overflowed() const;
  /// The trace as events of the Trace Event Format, separated by commas.
  std::string events(int rank) const;

 private:
  bool enabled_;
  double origin_ = 0;
  std::set<std::string, std::less<>> names_;
  std::deque<Track> tracks_;
  Track* steps_;
  Track* messages_;
};

}  // namespace scfree::detail
