#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "schedule/policy.hpp"
#include "schedule/probe_timer.hpp"

namespace scfree::detail {

struct DeviceContext;
class DevicePool;

/// What a worker did in a pass.
struct TimingSample {
  double work = 0;     ///< In any unit that all passes of one loop share.
  double seconds = 0;  ///< A worker's less its waits for halos, and a rank's with them.
};

/// What is copied when shares change: only the data that changes owner, or all of it.
enum class Migration { incremental, whole };

/// Says what share of some data each worker should own, where the owner computes. Several loops may
/// use one division, so it weighs each by how much it runs. Worker 0 is the CPU.
class LoadBalancer {
 public:
  struct TimedPass {
    std::uint64_t loop;                     ///< Tells it from the others.
    std::span<const TimingSample> samples;  ///< By worker.
    double seconds;                         ///< In all.
    double passes_left = 0;                 ///< That are sure to follow.
  };

  /// The bytes a second at which the host copies data that is cut anew.
  static constexpr double host_copy_rate = 1e9;

  LoadBalancer(Rebalancing rebalancing, bool has_cpu, Migration migration)
      : rebalancing_(rebalancing),
        migration_(migration),
        has_cpu_(has_cpu),
        shares_{has_cpu ? 1.0 : 0.0} {}

  /// One whose workers are ranks, none of which is ever left out.
  static LoadBalancer between_ranks(Rebalancing rebalancing);

  /// By worker. They add up to 1, once there is a worker.
  std::span<const double> shares() const { return shares_; }
  double share_of(std::size_t worker) const {
    return worker < shares_.size() ? shares_[worker] : 0;
  }
  /// Whether they have changed since `applied`.
  bool pending() const { return pending_; }
  /// The data has moved, so the next pass of each loop starts cold and is not typical.
  void applied();

  bool admitted(std::size_t worker) const { return is_dominant_.contains(worker); }
  /// Whether the passes so far, and `seconds_left` of them, are worth bringing in a device.
  bool is_worth_moving(double moving_seconds, double seconds_left = 0) const {
    return seconds_ + seconds_left >= moving_seconds;
  }
  /// Starts again with a device, which `is_dominant` if it is taken to leave the CPU far behind.
  /// The CPU then keeps a sliver to be measured by, if that is cheap to take from it again.
  void admit(std::size_t worker, bool is_dominant);
  /// A device with its own memory is dominant if the data `fits` that; else its bus holds it back.
  void admit(const DeviceContext& device, bool fits);
  /// Starts again without those that are lost.
  void dismiss_lost(const DevicePool& devices);

  /// The shares change once the time that they have lost, and will lose, exceeds that of a move.
  /// While a worker is left out, they now and then become even, to measure it again.
  void record(const TimedPass& pass, double moving_seconds);

 private:
  /// Times are for a unit of work.
  struct LoopCosts {
    double work = 0;  // So far.
    int passes_since_move = 0;
    std::vector<double> alone;  // By worker; 0 if unknown.
    double sharing = 0;         // Beyond the slowest worker's, when there are several.

    double predict(std::span<const double> shares) const;
  };

  void start_again();
  /// The sum over the loops that the workers of `like` have all run.
  LoopCosts typical(const LoopCosts& like) const;
  std::vector<double> best_shares(const LoopCosts& all) const;
  std::vector<double> even_shares() const;
  double moved_share(std::span<const double> from, std::span<const double> to) const;
  bool is_probe_due(LoopCosts all, std::span<const double> shares, double seconds,
                    double moving_seconds);

  Rebalancing rebalancing_;
  Migration migration_;
  bool has_cpu_;
  bool may_leave_out_ = true;
  std::vector<double> shares_;
  std::map<std::size_t, bool> is_dominant_;  // Of the devices.
  std::map<std::uint64_t, LoopCosts> loops_;
  bool pending_ = true;
  double seconds_ = 0;
  double lost_seconds_ = 0;
  bool has_moved_ = false;
  ProbeTimer left_out_;
};

}  // namespace scfree::detail
