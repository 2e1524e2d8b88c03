#include "patterns/batch/table_cache.hpp"

namespace scfree::detail {

std::optional<TableCache::Found> TableCache::place(std::uint64_t serial, Index bytes, Index batch) {
  if (const auto known = by_serial_.find(serial); known != by_serial_.end()) {
    Entry& entry = *known->second;
    if (entry.last_batch != batch) entries_.splice(entries_.end(), entries_, known->second);
    entry.last_batch = batch;
    return Found{entry.bytes.begin, false};
  }
  const std::optional<Range> room = make_room(footprint(bytes));
  if (!room) return std::nullopt;
  free_.remove(*room);
  by_serial_.emplace(serial, entries_.insert(entries_.end(), {serial, *room, batch}));
  return Found{room->begin, true};
}

std::optional<Range> TableCache::make_room(Index bytes) {
  for (;;) {
    if (const std::optional<Range> room = free_.first_fit(bytes)) return room;
    if (entries_.empty() || entries_.front().last_batch > released_) return std::nullopt;
    free_.add(entries_.front().bytes);
    by_serial_.erase(entries_.front().serial);
    entries_.pop_front();
  }
}

void TableCache::clear() {
  entries_.clear();
  by_serial_.clear();
  free_.add({0, capacity_});
}

}  // namespace scfree::detail
