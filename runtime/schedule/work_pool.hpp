#pragma once

#include <cstddef>
#include <vector>

#include "base/range_set.hpp"

namespace scfree::detail {

/// The elements of a pass that no worker has claimed, sorted by where their data lives.
///
/// A device takes its own rows first and then grows from the front; the CPU works from the back.
/// The rows that a device keeps are so the same in every pass, and only the border moves.
class WorkPool {
 public:
  WorkPool(Range rows, Index unit) : unit_(unit), rows_(rows), size_(rows.size()), loose_(rows) {}

  Range rows() const { return rows_; }
  Index size() const { return size_; }
  bool empty() const { return size_ == 0; }

  /// Some that are unclaimed, and whose data no worker holds.
  Range some_rows() const { return loose_.empty() ? Range{} : loose_.front(); }

  /// Adds the next worker, which already holds the data of `resident`.
  void add_worker(const RangeSet& resident, bool from_front);
  /// Removes the unclaimed part of `rows`, and returns it.
  RangeSet withdraw(const RangeSet& rows);

  /// Whether the rows that `worker` takes next are its own.
  bool has_resident(std::size_t worker) const { return !workers_[worker].resident.empty(); }
  /// Removes up to `size` adjacent elements, a multiple of the unit. The pool must not be empty.
  Range take(std::size_t worker, Index size);

 private:
  struct Taker {
    RangeSet resident;
    bool from_front;
  };

  Range cut(RangeSet& rows, Index size, bool from_front);

  Index unit_;
  Range rows_;
  Index size_;
  RangeSet loose_;
  std::vector<Taker> workers_;
};

}  // namespace scfree::detail
