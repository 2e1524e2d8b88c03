#include "engine/row_division.hpp"

#include <algorithm>
#include <cmath>

#include "data/array_state.hpp"
#include "engine/borders.hpp"

namespace scfree::detail {
namespace {

/// A shorter loop would feel the exchange of its times.
constexpr Index fewest_balanced_rows = Index{1} << 17;

}  // namespace

Index RowDivision::grain_for(Index count) const {
  return context_->settings.reproducible ? largest_grain : grain_of(count);
}

Range RowDivision::part(Index count, int rank) const {
  const auto found = divisions_.find(count);
  if (found != divisions_.end() && !found->second.borders.empty())
    return slab_of(found->second.borders, rank);
  return context_->ranks.part(count, grain_for(count), rank);
}

Range RowDivision::own_part(Index count) const { return part(count, context_->ranks.rank()); }

Borders RowDivision::borders_of(Index count) const {
  Borders borders{0};
  for (int rank = 0; rank < context_->ranks.size(); ++rank)
    borders.push_back(part(count, rank).end);
  return borders;
}

void RowDivision::add_array(const std::shared_ptr<ArrayState>& spread) {
  if (context_->ranks.size() == 1 || spread->rows() < fewest_balanced_rows) return;
  const auto guard = context_->lock.lock_devices();
  std::erase_if(arrays_, std::mem_fn(&std::weak_ptr<ArrayState>::expired));
  arrays_.push_back(spread);
}

std::vector<std::shared_ptr<ArrayState>> RowDivision::arrays_of(Index count) {
  std::vector<std::shared_ptr<ArrayState>> found;
  for (const std::weak_ptr<ArrayState>& weak : arrays_) {
    if (auto array = weak.lock(); array && array->rows() == count)
      found.push_back(std::move(array));
  }
  return found;
}

/// Every rank works out the borders from the same numbers, and so gets the same ones.
void RowDivision::record(Index count, std::uint64_t loop, double seconds) {
  if (count < fewest_balanced_rows || context_->rank_rebalancing == Rebalancing::never) return;
  Division& division =
      divisions_
          .try_emplace(count, Division{LoadBalancer::between_ranks(context_->rank_rebalancing)})
          .first->second;
  if (division.is_stuck) return;
  Ranks& ranks = context_->ranks;
  Index own_bytes = 0;
  for (const auto& array : arrays_of(count)) own_bytes += array->bytes();
  const std::vector<Index> all =
      ranks.share(std::array<Index, 2>{std::llround(1e9 * seconds), own_bytes});
  std::vector<TimingSample> samples;
  Index most_bytes = 0;
  for (int rank = 0; rank < ranks.size(); ++rank) {
    samples.push_back({static_cast<double>(part(count, rank).size()),
                       1e-9 * static_cast<double>(all[2L * rank])});
    most_bytes = std::max(most_bytes, all[2L * rank + 1]);
  }
  LoadBalancer& balancer = division.balancer;
  balancer.record({loop, samples, std::ranges::max(samples, {}, &TimingSample::seconds).seconds},
                  static_cast<double>(most_bytes) / LoadBalancer::host_copy_rate);
  if (!balancer.pending()) return;
  const Borders borders = split_layers({0, count}, balancer.shares(), grain_for(count));
  balancer.applied();
  division.is_stuck = !try_move(count, borders);
  if (!division.is_stuck) division.borders = borders;
}

/// All arrays move or none does, as when one is not in memory or a rank has no room for more.
bool RowDivision::try_move(Index count, const Borders& borders) {
  Ranks& ranks = context_->ranks;
  const Range own = slab_of(borders, ranks.rank());
  std::vector<std::shared_ptr<ArrayState>> arrays;
  std::vector<std::unique_ptr<ArrayData>> moved;
  const auto make_room = [&] {
    RecoveryLog& log = context_->recovery.arrays;
    // The logged loops are for the old parts.
    log.run([&] { log.take_checkpoint(); });
    arrays = arrays_of(count);
    Hash serials;
    for (const auto& array : arrays) {
      serials.add(array->serial());
      log.run([&] { array->fetch_all(); });
      const HostRows& host = array->data().host();
      if (host.store != nullptr) continue;
      if (auto reservation = context_->host_budget.try_take(own.size() * host.row_bytes))
        log.run([&] {
          moved.push_back(std::make_unique<ArrayData>(own, host.row_bytes,
                                                      context_->devices.sharer(), reservation));
        });
    }
    return std::vector{serials.value()};
  };
  if (ranks.compare(make_room, Hash("move rows", count)) || ranks.any(moved.size() < arrays.size()))
    return false;

  const Borders old = borders_of(count);
  HaloPlan plan{"move rows"};
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    if (moved[i]->host().row_bytes == 0) continue;
    plan_transfers(
        plan, ranks, old, [&](int rank) { return std::vector{slab_of(borders, rank)}; },
        arrays[i]->data(), *moved[i]);
  }
  HaloExchange(*context_, std::move(plan)).finish();
  for (std::size_t i = 0; i < arrays.size(); ++i) arrays[i]->replace_data(std::move(moved[i]));
  return true;
}

}  // namespace scfree::detail
