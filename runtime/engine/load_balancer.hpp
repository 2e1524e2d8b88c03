#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include <scfree/options.hpp>

#include "schedule/probe_timer.hpp"

namespace scfree::detail {

/// Says how much of a rank's nodes each worker should have. All loops over a mesh share one
/// division, so it weighs each by how often it runs. Worker 0 is the CPU.
class Shares {
 public:
  /// What a worker did in a loop.
  struct TimingSample {
    double share = 0;
    double seconds = 0;
  };

  Shares(bool has_cpu, Scheduler scheduler)
      : scheduler_(scheduler), has_cpu_(has_cpu), wanted_{has_cpu ? 1.0 : 0.0} {}

  /// By worker. They add up to 1, once there is a worker.
  std::span<const double> wanted() const { return wanted_; }
  /// Whether they have changed since `applied`.
  bool pending() const { return pending_; }
  /// The nodes have moved, so the next run of each loop starts cold and is not typical.
  void applied();

  bool admitted(std::size_t worker) const { return strong_.contains(worker); }
  /// Starts again with a device, which is `strong` if it is taken to leave the CPU far behind. Even
  /// trying the CPU beside it would then cost more than it could gain.
  void admit(std::size_t worker, bool strong);
  /// Starts again without it.
  void dismiss(std::size_t worker);

  /// Takes in a run of `loop` that took `seconds` in all. The shares change once the time that they
  /// have lost exceeds `moving_seconds`. While a worker is left out, they now and then become even,
  /// to measure it again.
  void record(const std::string& loop, std::span<const TimingSample> laps, double seconds,
              double moving_seconds);

 private:
  struct Loop {
    double runs = 0;
    int runs_since_move = 0;
    std::vector<double> alone;  // The seconds that each worker would need for all; 0 if unknown.
    double sharing = 0;         // What it takes beyond the slowest worker, when there are several.
  };

  void start_again();
  /// The sum over the loops that the workers of `like` have all run.
  Loop typical(const Loop& like) const;
  std::vector<double> even_shares() const;
  bool is_probe_due(const Loop& all, std::span<const double> shares, double seconds,
                    double moving_seconds);

  Scheduler scheduler_;
  bool has_cpu_;
  std::vector<double> wanted_;
  std::map<std::size_t, bool> strong_;
  std::map<std::string, Loop> loops_;
  bool pending_ = true;
  bool followed_ = false;
  double lost_seconds_ = 0;
  ProbeTimer left_out_;
};

}  // namespace scfree::detail
