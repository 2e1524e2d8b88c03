#include "engine/load_balancer.hpp"

#include <algorithm>
#include <numeric>

namespace scfree::detail {
namespace {

constexpr int runs_to_judge_by = 4;
/// A share of the time; anything less may be noise.
constexpr double min_gain = 0.08;
/// Sharing costs more than laps show, in cores and in memory traffic, so a worker must add this
/// much.
constexpr double worth_splitting = 0.2;

void normalize(std::vector<double>& shares) {
  const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
  for (double& share : shares) share /= total;
}

/// A run that was held up says little, so a faster one counts at once and a slower one by degrees.
void smooth(double& estimate, double seconds) {
  estimate = estimate == 0 || seconds < estimate ? seconds : estimate + (seconds - estimate) / 4;
}

double predict(std::span<const double> shares, std::span<const double> alone, double sharing) {
  double longest = 0;
  for (std::size_t worker = 0; worker < shares.size(); ++worker)
    longest = std::max(longest, shares[worker] * alone[worker]);
  return longest + (std::ranges::max(shares) < 1 ? sharing : 0);
}

std::vector<double> best_shares(std::span<const double> alone, double sharing) {
  std::vector<double> rates;
  for (const double seconds : alone) rates.push_back(seconds > 0 ? 1 / seconds : 0);
  const auto fastest = static_cast<std::size_t>(std::ranges::max_element(rates) - rates.begin());
  const double least = worth_splitting * rates[fastest];
  std::ranges::replace_if(
      rates, [least](double rate) { return rate < least; }, 0.0);
  normalize(rates);
  if ((1 + worth_splitting / 2) * predict(rates, alone, sharing) < alone[fastest]) return rates;
  std::ranges::fill(rates, 0);
  rates[fastest] = 1;
  return rates;
}

}  // namespace

void Shares::applied() {
  pending_ = false;
  lost_seconds_ = 0;
  left_out_.restart();
  for (auto& [name, loop] : loops_) loop.runs_since_move = 0;
}

void Shares::admit(std::size_t worker, bool strong) {
  strong_[worker] = strong && scheduler_ != Scheduler::static_even;
  start_again();
}

void Shares::dismiss(std::size_t worker) {
  if (strong_.erase(worker) == 0) return;
  loops_.clear();
  start_again();
}

void Shares::start_again() {
  pending_ = true;
  followed_ = false;
  wanted_ = {1};
  if (strong_.empty()) return;
  const bool any_strong = std::ranges::any_of(strong_, [](const auto& one) { return one.second; });
  wanted_.assign(strong_.rbegin()->first + 1, 0);
  if (has_cpu_ && !any_strong) wanted_[0] = static_cast<double>(strong_.size());
  for (const auto& [device, is_strong] : strong_) wanted_[device] = is_strong == any_strong ? 1 : 0;
  normalize(wanted_);
}

Shares::Loop Shares::typical(const Loop& like) const {
  Loop sum{.alone = std::vector<double>(like.alone.size())};
  const auto known = [](double seconds) { return seconds > 0; };
  for (const auto& [name, loop] : loops_) {
    if (!std::ranges::equal(loop.alone, like.alone, {}, known, known)) continue;
    for (std::size_t worker = 0; worker < sum.alone.size(); ++worker)
      sum.alone[worker] += loop.runs * loop.alone[worker];
    sum.sharing += loop.runs * loop.sharing;
  }
  return sum;
}

std::vector<double> Shares::even_shares() const {
  std::vector<double> shares(wanted_.size());
  shares[0] = has_cpu_ ? 1 : 0;
  for (const auto& [device, is_strong] : strong_) shares[device] = 1;
  normalize(shares);
  return shares;
}

/// A probe moves the nodes there and back, runs each loop until it can be judged, and then loses as
/// much as a move takes.
bool Shares::is_probe_due(const Loop& all, std::span<const double> shares, double seconds,
                          double moving_seconds) {
  // How a worker that has never run is taken to compare.
  constexpr double assumed_slowness = 30;
  const std::vector<double> even = even_shares();
  const auto has_work = [](double share) { return share > 0; };
  if (std::ranges::equal(even, wanted_, {}, has_work, has_work)) return false;
  left_out_.add(seconds);
  const double present = predict(shares, all.alone, all.sharing);
  std::vector<double> alone = all.alone;
  std::ranges::replace(alone, 0.0, assumed_slowness * present);
  const double slowdown = predict(even, alone, all.sharing) / present;
  const auto runs = static_cast<double>((runs_to_judge_by + 1) * loops_.size());
  return left_out_.is_due(3 * moving_seconds + runs * seconds * slowdown);
}

void Shares::record(const std::string& loop, std::span<const TimingSample> laps, double seconds,
                    double moving_seconds) {
  Loop& own = loops_[loop];
  ++own.runs;
  own.alone.resize(laps.size());
  if (own.runs_since_move++ == 0) return;
  std::vector<double> shares;
  double longest = 0;
  for (std::size_t worker = 0; worker < laps.size(); ++worker) {
    const TimingSample& lap = laps[worker];
    shares.push_back(lap.share);
    longest = std::max(longest, lap.seconds);
    if (lap.share > 0) smooth(own.alone[worker], std::max(lap.seconds, 1e-9) / lap.share);
  }
  if (longest == 0) return;
  normalize(shares);
  if (std::ranges::max(shares) < 1) smooth(own.sharing, seconds - longest);

  const bool follows = scheduler_ != Scheduler::static_even &&
                       !(scheduler_ == Scheduler::static_profiled && followed_);
  if (!follows || pending_ || laps.size() == 1 || own.runs_since_move < runs_to_judge_by) return;
  const Loop all = typical(own);
  if (scheduler_ != Scheduler::static_profiled &&
      is_probe_due(all, shares, seconds, moving_seconds)) {
    left_out_.back_off();
    wanted_ = even_shares();
    pending_ = true;
    return;
  }
  const std::vector<double> best = best_shares(all.alone, all.sharing);
  const double gain =
      1 - predict(best, all.alone, all.sharing) / predict(shares, all.alone, all.sharing);
  lost_seconds_ = gain < min_gain ? 0 : lost_seconds_ + gain * seconds;
  if (lost_seconds_ <= moving_seconds) return;
  wanted_ = best;
  pending_ = followed_ = true;
}

}  // namespace scfree::detail
