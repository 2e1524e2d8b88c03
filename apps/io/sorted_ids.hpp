#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

namespace scfree::io {

/// Sorts `keys` and removes repeats, in time linear in their number and with as much memory again.
void sort_distinct(std::vector<std::uint64_t>& keys, int threads = 1);

/// Finds the place of an id among a file's ids, however sparse they are.
class SortedIds {
 public:
  SortedIds() = default;
  /// `ids` are ascending and distinct, and at most 2^31 - 1.
  explicit SortedIds(std::vector<std::uint64_t> ids);

  /// The position of `id`, or -1.
  int find(std::uint64_t id) const;

  std::vector<std::uint64_t> release() && { return std::move(ids_); }

 private:
  std::vector<std::uint64_t> ids_;
  int shift_ = 0;
  /// Where the ids with each value of `(id - ids_.front()) >> shift_` start. Empty if the ids have
  /// no gaps.
  std::vector<int> starts_;
};

/// The order of items that each have an id of their own.
struct IdOrder {
  SortedIds ids;
  std::vector<int> items;                 ///< The item at each position of `ids`.
  std::optional<std::uint64_t> repeated;  ///< An id that two items have, which spoils `items`.
};

IdOrder order_by_id(const std::vector<std::uint64_t>& ids);

}  // namespace scfree::io
