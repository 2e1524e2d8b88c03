#include "io/sorted_ids.hpp"

#include <algorithm>
#include <bit>
#include <memory>
#include <numeric>
#include <utility>

#include <scfree/detail/parallel_for.hpp>

namespace scfree::io {
namespace {

constexpr int digit_bits = 12;
constexpr std::int64_t digit_values = 1 << digit_bits;
constexpr std::int64_t min_keys_a_thread = 4 * digit_values;

/// Copies `count` keys in order of their digit at `shift`, and otherwise in the order they have.
void sort_by_digit(const std::uint64_t* keys, std::uint64_t* sorted, std::int64_t count, int shift,
                   int threads) {
  const std::int64_t parts =
      std::max<std::int64_t>(1, std::min<std::int64_t>(threads, count / min_keys_a_thread));
  std::vector<std::int64_t> places(parts * digit_values);
  const auto for_each_key = [&](const auto& visit) {
    scfree::detail::parallel_for(parts, 1, threads, [&](Range one) {
      const Index part = one.begin;
      std::int64_t* const own_places = &places[part * digit_values];
      const int own_shift = shift;
      const std::uint64_t* const end = keys + count * (part + 1) / parts;
      for (const std::uint64_t* key = keys + count * part / parts; key != end; ++key) {
        visit(*key, own_places[(*key >> own_shift) % digit_values]);
      }
    });
  };

  for_each_key([](std::uint64_t, std::int64_t& place) { ++place; });
  std::int64_t next = 0;
  for (std::int64_t digit = 0; digit < digit_values; ++digit) {
    for (std::int64_t part = 0; part < parts; ++part) {
      next += std::exchange(places[part * digit_values + digit], next);
    }
  }
  for_each_key([sorted](std::uint64_t key, std::int64_t& place) { sorted[place++] = key; });
}

}  // namespace

void sort_distinct(std::vector<std::uint64_t>& keys, int threads) {
  if (!std::is_sorted(keys.begin(), keys.end())) {
    std::uint64_t varying = 0;
    for (const std::uint64_t key : keys) varying |= key ^ keys.front();
    const auto spare = std::make_unique_for_overwrite<std::uint64_t[]>(keys.size());
    std::uint64_t* current = keys.data();
    std::uint64_t* other = spare.get();
    while (varying != 0) {
      const int shift = std::countr_zero(varying);
      sort_by_digit(current, other, std::ssize(keys), shift, threads);
      std::swap(current, other);
      varying &= ~(std::uint64_t{digit_values - 1} << shift);
    }
    if (current != keys.data()) std::copy_n(current, keys.size(), keys.data());
  }
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
}

SortedIds::SortedIds(std::vector<std::uint64_t> ids) : ids_(std::move(ids)) {
  if (ids_.empty()) return;
  const std::uint64_t range = ids_.back() - ids_.front();
  if (range < ids_.size()) return;
  while ((range >> shift_) >= 2 * ids_.size()) ++shift_;
  starts_.resize((range >> shift_) + 2);
  for (const std::uint64_t id : ids_) ++starts_[((id - ids_.front()) >> shift_) + 1];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
}

int SortedIds::find(std::uint64_t id) const {
  if (ids_.empty() || id < ids_.front() || id > ids_.back()) return -1;
  if (starts_.empty()) return static_cast<int>(id - ids_.front());
  const std::uint64_t bucket = (id - ids_.front()) >> shift_;
  const int first = starts_[bucket];
  const int last = starts_[bucket + 1];
  if (shift_ == 0) return first < last ? first : -1;
  const auto found = std::lower_bound(ids_.begin() + first, ids_.begin() + last, id);
  return *found == id ? static_cast<int>(found - ids_.begin()) : -1;
}

IdOrder order_by_id(const std::vector<std::uint64_t>& ids) {
  std::vector<std::uint64_t> sorted = ids;
  sort_distinct(sorted);
  IdOrder order{SortedIds(std::move(sorted)), std::vector<int>(ids.size(), -1), std::nullopt};
  for (int item = 0; item < std::ssize(ids) && !order.repeated; ++item) {
    if (std::exchange(order.items[order.ids.find(ids[item])], item) >= 0)
      order.repeated = ids[item];
  }
  return order;
}

}  // namespace scfree::io
