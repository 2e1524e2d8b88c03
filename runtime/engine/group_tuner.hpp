#pragma once

#include <algorithm>
#include <array>
#include <optional>

namespace scfree::detail {

/// Finds out, on a program's real loops, whether a kernel is faster in groups of half the size. The
/// best so far and that *rival* take turns, and each is judged by its best loop. Only loops of
/// about the largest size count.
class GroupTuner {
 public:
  /// Whether the kernel has run so long that building a rival costs little beside that.
  bool wants_rival(double build_seconds) const {
    return !is_racing_ && seconds_ >= 1 + 4 * build_seconds;
  }
  void begin_race() {
    is_racing_ = true;
    seconds_ = 0;
    loops_ = 0;
    rates_ = {};
  }
  /// The order is A B B A, so that a drift favours neither.
  bool is_rivals_turn() const { return is_racing_ && (loops_ + 1) / 2 % 2 == 1; }

  /// Takes what the device did in a loop. If that ends a race, says whether the rival has won.
  std::optional<bool> record(double elements, double seconds) {
    seconds_ += seconds;
    if (!is_racing_) {
      elements_ = std::max(elements_, elements);
      return std::nullopt;
    }
    if (seconds > 0 && elements > 0.7 * elements_ && 0.7 * elements < elements_) {
      double& rate = rates_[is_rivals_turn() ? 1 : 0];
      rate = std::max(rate, elements / seconds);
      ++loops_;
      seconds_ = 0;
    }
    const bool is_decided = loops_ == 8 || (loops_ == 4 && rates_[1] <= rates_[0]);
    constexpr double patience = 4;  // For a loop that counts.
    if (!is_decided && seconds_ < patience) return std::nullopt;
    is_racing_ = false;
    seconds_ = 0;
    constexpr double worthwhile = 1.1;
    return is_decided && rates_[1] > worthwhile * rates_[0];
  }

 private:
  double seconds_ = 0;   // Since the last race, or since the last loop that counted in this one.
  double elements_ = 0;  // Of the largest loop outside races.
  bool is_racing_ = false;
  int loops_ = 0;  // Of the race.
  std::array<double, 2> rates_{};
};

}  // namespace scfree::detail
