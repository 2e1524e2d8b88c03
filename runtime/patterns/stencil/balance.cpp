#include "patterns/stencil/balance.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace scfree::detail {
namespace {

/// What is left of a lap's weight after the next.
constexpr double fading = 0.8;
/// Sharing costs more than laps show, in copies, cores and noise, so it must gain this much.
constexpr double worth_sharing = 0.1;

double sum_of(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

double rate(double layers, double seconds) {
  return layers > 0 ? layers / std::max(seconds, 1e-9) : 0;
}

}  // namespace

Borders split_layers(Range layers, std::span<const double> shares) {
  const double total = sum_of(shares);
  auto waiting = std::ranges::count_if(shares, [](double share) { return share > 0; });
  Borders borders{layers.begin};
  double before = 0;
  for (const double share : shares) {
    before += share;
    Index border = borders.back();
    if (share > 0) {
      const Index exact =
          layers.begin + std::llround(static_cast<double>(layers.size()) * before / total);
      border = std::min(std::max(std::min(exact, layers.end - --waiting), border + 1), layers.end);
    }
    borders.push_back(border);
  }
  return borders;
}

/// The rate of each, or 0 for those that are better left out.
std::vector<double> Balance::best_rates() const {
  std::vector<double> rates;
  rates.reserve(sums_.size());
  for (const TimingSample& sum : sums_) rates.push_back(rate(sum.layers, sum.seconds));
  if (!terms_.may_leave_out) return rates;

  const auto fastest = static_cast<std::size_t>(std::ranges::max_element(rates) - rates.begin());
  const double alone = rate(sums_[fastest].layers, sums_[fastest].busy_seconds);
  const bool shares = sum_of(rates) > (1 + worth_sharing) * alone;
  for (std::size_t i = 0; i < rates.size(); ++i) {
    if (i != fastest && (!shares || rates[i] < worth_sharing * rates[fastest])) rates[i] = 0;
  }
  if (!shares) rates[fastest] = alone;
  return rates;
}

void Balance::restart() {
  laps_ = -1;
  sums_.clear();
  lost_seconds_ = 0;
  left_out_.restart();
}

/// A probe moves layers there and back, onto memory that is cold, and runs a few passes that are as
/// slow as the slowest.
bool Balance::is_probe_due(std::span<const TimingSample> laps, double moving_seconds) {
  constexpr double starting_cold = 10e-3;
  constexpr double moves = 4;
  double layers = 0;
  double seconds = 0;
  double slowest = std::numeric_limits<double>::infinity();
  latest_rates_.resize(laps.size());
  for (std::size_t i = 0; i < laps.size(); ++i) {
    if (laps[i].layers > 0) latest_rates_[i] = rate(sums_[i].layers, sums_[i].seconds);
    if (latest_rates_[i] > 0) slowest = std::min(slowest, latest_rates_[i]);
    layers += laps[i].layers;
    seconds = std::max(seconds, laps[i].seconds);
  }
  if (!terms_.may_leave_out || std::ranges::count(laps, 0.0, &TimingSample::layers) == 0)
    return false;
  left_out_.add(seconds);
  const double even_pass = layers / static_cast<double>(laps.size()) / slowest;
  return left_out_.is_due(starting_cold + moves * moving_seconds +
                          (terms_.fewest_laps + 1) * even_pass);
}

std::optional<std::vector<double>> Balance::review(std::span<const TimingSample> laps,
                                                   double passes_left, double moving_seconds) {
  if (++laps_ == 0) return std::nullopt;
  sums_.resize(laps.size());
  for (std::size_t i = 0; i < laps.size(); ++i) {
    TimingSample& sum = sums_[i];
    sum = {fading * sum.layers + laps[i].layers, fading * sum.seconds + laps[i].seconds,
           fading * sum.busy_seconds + laps[i].busy_seconds};
  }
  if (laps_ < terms_.fewest_laps) return std::nullopt;
  if (is_probe_due(laps, moving_seconds)) {
    left_out_.back_off();
    return std::vector(laps.size(), 1 / static_cast<double>(laps.size()));
  }

  std::vector<double> shares = best_rates();
  const double total_rate = sum_of(shares);
  double layers = 0;
  double seconds = 0;
  for (std::size_t i = 0; i < laps.size(); ++i) {
    if (laps[i].layers == 0) continue;
    layers += laps[i].layers;
    seconds = std::max(seconds, laps[i].layers / rate(sums_[i].layers, sums_[i].seconds));
  }
  double gain = seconds - layers / total_rate;
  double moved = 0;
  for (std::size_t i = 0; i < laps.size(); ++i) {
    shares[i] /= total_rate;
    moved += std::abs(shares[i] - laps[i].layers / layers) / 2;
    if (shares[i] == 0 && laps[i].layers > 0) gain = std::max(gain, worth_sharing * seconds);
  }
  if (moved < 1e-9 || gain < terms_.min_gain * seconds) {
    lost_seconds_ = 0;
    return std::nullopt;
  }
  lost_seconds_ += gain;
  if (lost_seconds_ + gain * passes_left < moved * moving_seconds) return std::nullopt;
  return shares;
}

}  // namespace scfree::detail
