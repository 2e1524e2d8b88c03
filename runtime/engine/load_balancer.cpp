#include "engine/load_balancer.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "workers/device_pool.hpp"

namespace scfree::detail {
namespace {

/// After the first, which is cold. One fewer will do to see a large gain.
constexpr int passes_to_judge_by = 3;
/// Shares of the time; anything less may be noise.
constexpr double min_gain = 0.08;
constexpr double large_gain = 0.3;
/// Sharing costs more than samples show, in cores and in memory traffic, so it must gain this much.
constexpr double worth_sharing = 0.1;
/// How a worker that has never run is taken to compare with a dominant one.
constexpr double assumed_slowness = 30;
/// What a move costs beside its copies.
constexpr double starting_cold = 5e-3;

/// Returns what they added up to.
double normalize(std::vector<double>& shares) {
  const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
  for (double& share : shares) share /= total;
  return total;
}

/// A pass that was held up says little, so a faster one counts at once and a slower one by degrees.
void smooth(double& estimate, double seconds) {
  estimate = estimate == 0 || seconds < estimate ? seconds : estimate + (seconds - estimate) / 4;
}

bool is_positive(double value) { return value > 0; }

}  // namespace

double LoadBalancer::LoopCosts::predict(std::span<const double> shares) const {
  double longest = 0;
  for (std::size_t worker = 0; worker < shares.size(); ++worker)
    longest = std::max(longest, shares[worker] * alone[worker]);
  return longest + (std::ranges::max(shares) < 1 ? sharing : 0);
}

LoadBalancer LoadBalancer::between_ranks(Rebalancing rebalancing) {
  LoadBalancer balancer(rebalancing, true, Migration::whole);
  balancer.may_leave_out_ = balancer.pending_ = false;
  return balancer;
}

void LoadBalancer::applied() {
  pending_ = false;
  lost_seconds_ = 0;
  left_out_.restart();
  for (auto& [id, loop] : loops_) loop.passes_since_move = 0;
}

void LoadBalancer::admit(std::size_t worker, bool is_dominant) {
  is_dominant_[worker] = is_dominant && rebalancing_ != Rebalancing::never;
  start_again();
}

void LoadBalancer::admit(const DeviceContext& device, bool fits) {
  admit(device.number, device.has_own_memory() && fits);
}

void LoadBalancer::dismiss_lost(const DevicePool& devices) {
  for (const auto& device : devices.all()) {
    if (!device->is_lost || is_dominant_.erase(device->number) == 0) continue;
    loops_.clear();
    start_again();
  }
}

void LoadBalancer::start_again() {
  pending_ = true;
  has_moved_ = false;
  shares_ = {1};
  if (is_dominant_.empty()) return;
  const bool any = std::ranges::any_of(is_dominant_, [](const auto& one) { return one.second; });
  shares_.assign(is_dominant_.rbegin()->first + 1, 0);
  if (has_cpu_ && !any) shares_[0] = static_cast<double>(is_dominant_.size());
  const double sliver = migration_ == Migration::incremental ? 1 / assumed_slowness : 0;
  if (has_cpu_ && any) shares_[0] = sliver;
  for (const auto& [device, is_dominant] : is_dominant_)
    shares_[device] = is_dominant == any ? 1 : sliver;
  normalize(shares_);
}

LoadBalancer::LoopCosts LoadBalancer::typical(const LoopCosts& like) const {
  LoopCosts sum{.alone = std::vector<double>(like.alone.size())};
  for (const auto& [id, loop] : loops_) {
    if (!std::ranges::equal(loop.alone, like.alone, {}, is_positive, is_positive)) continue;
    for (std::size_t worker = 0; worker < sum.alone.size(); ++worker)
      sum.alone[worker] += loop.work * loop.alone[worker];
    sum.sharing += loop.work * loop.sharing;
  }
  return sum;
}

std::vector<double> LoadBalancer::best_shares(const LoopCosts& all) const {
  std::vector<double> rates;
  rates.reserve(all.alone.size());
  for (const double seconds : all.alone) rates.push_back(seconds > 0 ? 1 / seconds : 0);
  const auto fastest = static_cast<std::size_t>(std::ranges::max_element(rates) - rates.begin());
  const double least = may_leave_out_ ? worth_sharing * rates[fastest] : 0;
  for (double& rate : rates) rate = rate < least ? 0 : rate;
  normalize(rates);
  if (!may_leave_out_ || (1 + worth_sharing) * all.predict(rates) < all.alone[fastest])
    return rates;
  std::ranges::fill(rates, 0);
  rates[fastest] = 1;
  return rates;
}

std::vector<double> LoadBalancer::even_shares() const {
  std::vector<double> shares(shares_.size());
  shares[0] = has_cpu_ ? 1 : 0;
  for (const auto& [device, is_dominant] : is_dominant_) shares[device] = 1;
  normalize(shares);
  return shares;
}

double LoadBalancer::moved_share(std::span<const double> from, std::span<const double> to) const {
  if (migration_ == Migration::whole) return 1;
  const auto gap = [](double a, double b) { return std::abs(a - b); };
  return std::inner_product(from.begin(), from.end(), to.begin(), 0.0, std::plus{}, gap) / 2;
}

/// A probe moves the data there and back, runs each loop until it can be judged, and then loses as
/// much as a move takes.
bool LoadBalancer::is_probe_due(LoopCosts all, std::span<const double> shares, double seconds,
                                double moving_seconds) {
  const std::vector<double> even = even_shares();
  if (std::ranges::equal(even, shares_, {}, is_positive, is_positive)) return false;
  left_out_.add(seconds);
  const double present = all.predict(shares);
  std::ranges::replace(all.alone, 0.0, assumed_slowness * present);
  const auto passes = static_cast<double>((passes_to_judge_by + 2) * loops_.size());
  return left_out_.is_due(3 * moving_seconds + passes * seconds * all.predict(even) / present);
}

void LoadBalancer::record(const TimedPass& pass, double moving_seconds) {
  seconds_ += pass.seconds;
  std::vector<double> shares(pass.samples.size());
  std::ranges::transform(pass.samples, shares.begin(), &TimingSample::work);
  if (std::ranges::none_of(shares, is_positive)) return;
  const double work = normalize(shares);
  LoopCosts& own = loops_[pass.loop];
  own.work += work;
  own.alone.resize(shares.size());
  const int measured = own.passes_since_move++;
  if (measured == 0) return;
  for (std::size_t worker = 0; worker < shares.size(); ++worker) {
    const TimingSample& sample = pass.samples[worker];
    if (sample.work > 0) smooth(own.alone[worker], std::max(sample.seconds, 1e-9) / sample.work);
  }
  const double longest = std::ranges::max(pass.samples, {}, &TimingSample::seconds).seconds;
  if (std::ranges::max(shares) < 1) smooth(own.sharing, (pass.seconds - longest) / work);

  const bool follows =
      rebalancing_ == Rebalancing::always || (rebalancing_ == Rebalancing::once && !has_moved_);
  if (!follows || pending_ || shares.size() == 1 || measured < passes_to_judge_by - 1) return;

  const LoopCosts all = typical(own);
  if (may_leave_out_ && rebalancing_ == Rebalancing::always &&
      is_probe_due(all, shares, pass.seconds, moving_seconds + starting_cold)) {
    left_out_.back_off();
    shares_ = even_shares();
    pending_ = true;
    return;
  }
  const std::vector<double> best = best_shares(all);
  const bool leaves_out = !std::ranges::equal(
      shares, best, [](double now, double then) { return now == 0 || then > 0; });
  const double gain =
      std::max(1 - all.predict(best) / all.predict(shares), leaves_out ? worth_sharing : 0);
  moving_seconds = moving_seconds * moved_share(shares, best) + starting_cold;
  const bool is_sure = gain >= (measured < passes_to_judge_by ? large_gain : min_gain);
  lost_seconds_ = is_sure ? lost_seconds_ + gain * pass.seconds : 0;
  if (!is_sure || lost_seconds_ + gain * pass.seconds * pass.passes_left <= moving_seconds) return;
  shares_ = best;
  pending_ = has_moved_ = true;
}

}  // namespace scfree::detail
