#include "schedule/work_pool.hpp"

#include <algorithm>

namespace scfree::detail {

void WorkPool::add_worker(const RangeSet& resident, bool from_front) {
  RangeSet own;
  for (const Range rows : loose_.within(resident).ranges()) {
    own.add({rows.begin == rows_.begin ? rows.begin : round_up(rows.begin, unit_),
             rows.end == rows_.end ? rows.end : round_down(rows.end, unit_)});
  }
  loose_.remove(own);
  workers_.push_back({std::move(own), from_front});
}

RangeSet WorkPool::withdraw(const RangeSet& rows) {
  RangeSet found = loose_.within(rows);
  loose_.remove(rows);
  for (Taker& worker : workers_) {
    found.add(worker.resident.within(rows));
    worker.resident.remove(rows);
  }
  size_ -= found.size();
  return found;
}

Range WorkPool::take(std::size_t worker, Index size) {
  Taker& taker = workers_[worker];
  if (!taker.resident.empty()) return cut(taker.resident, size, true);
  if (!loose_.empty()) return cut(loose_, size, taker.from_front);
  const auto richest = std::ranges::max_element(
      workers_, {}, [](const Taker& other) { return other.resident.size(); });
  return cut(richest->resident, size, false);
}

Range WorkPool::cut(RangeSet& rows, Index size, bool from_front) {
  Range part = from_front ? rows.front() : rows.back();
  if (size < part.size()) {
    if (from_front) {
      part.end = round_down(part.begin + size, unit_);
    } else {
      part.begin = round_up(part.end - size, unit_);
    }
  }
  rows.remove(part);
  size_ -= part.size();
  return part;
}

}  // namespace scfree::detail
