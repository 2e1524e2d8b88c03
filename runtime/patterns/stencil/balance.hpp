#pragma once

#include <optional>
#include <span>
#include <vector>

#include "patterns/stencil/layer_exchange.hpp"
#include "schedule/probe_timer.hpp"

namespace scfree::detail {

/// Cuts `layers` in proportion to `shares`. Each share above 0 gets a layer, as far as they go.
Borders split_layers(Range layers, std::span<const double> shares);

/// Follows the speed of those that share a grid, and says when their borders should move.
class Balance {
 public:
  /// What one of them did in a pass.
  struct TimingSample {
    double layers = 0;        ///< Times the steps.
    double seconds = 0;       ///< Until it was done,
    double busy_seconds = 0;  ///< and less its waits for the others' halos.
  };

  struct Terms {
    int fewest_laps;     ///< To judge by.
    double min_gain;     ///< A share of a pass's time; anything less may be noise.
    bool may_leave_out;  ///< Whether some may get no layers.
  };

  explicit Balance(Terms terms) : terms_(terms) {}

  /// Takes in a pass, which `passes_left` more follow. Returns new shares once the time that the
  /// old ones have lost, and will lose, exceeds that of the move. Moving every layer takes
  /// `moving_seconds`. While some are left out, it now and then returns even shares, to measure
  /// them again.
  std::optional<std::vector<double>> review(std::span<const TimingSample> laps, double passes_left,
                                            double moving_seconds);
  /// The borders have moved, so the next pass starts cold and is not typical.
  void restart();

 private:
  std::vector<double> best_rates() const;
  bool is_probe_due(std::span<const TimingSample> laps, double moving_seconds);

  Terms terms_;
  int laps_ = -1;
  std::vector<TimingSample> sums_;
  double lost_seconds_ = 0;
  std::vector<double> latest_rates_;  // Also of those that have since been left out.
  ProbeTimer left_out_;
};

}  // namespace scfree::detail
