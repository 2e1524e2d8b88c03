#pragma once

#include <cstdint>
#include <list>
#include <optional>
#include <unordered_map>

#include "base/range_set.hpp"

namespace scfree::detail {

/// Says where shared tables lie in one buffer of a device. An entry is written once. When there is
/// no room, those used longest ago give way, but none that an unfinished batch uses.
class TableCache {
 public:
  struct Found {
    Index offset;
    bool is_new;  ///< It must be copied there.
  };

  explicit TableCache(Index capacity) : capacity_(capacity), free_({0, capacity}) {}

  /// The room that a table of `bytes` takes.
  static Index footprint(Index bytes) { return round_up(bytes, 128); }
  Index capacity() const { return capacity_; }

  /// The place of a table for `batch`, unless there is no room yet. Batches are numbered in order.
  std::optional<Found> place(std::uint64_t serial, Index bytes, Index batch);
  /// The tables of batches up to `batch` may now give way.
  void release(Index batch) { released_ = batch; }
  void clear();

 private:
  struct Entry {
    std::uint64_t serial;
    Range bytes;
    Index last_batch;
  };

  std::optional<Range> make_room(Index bytes);

  Index capacity_;
  RangeSet free_;
  std::list<Entry> entries_;  // By their last use.
  std::unordered_map<std::uint64_t, std::list<Entry>::iterator> by_serial_;
  Index released_ = -1;
};

}  // namespace scfree::detail
