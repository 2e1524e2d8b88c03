#pragma once

#include <functional>
#include <optional>

#include "engine/context.hpp"

namespace scfree::detail {

/// The CPU slots, for the runtime's own work between passes. A runtime that has none borrows the
/// cores. That work is not reported.
class Team {
 public:
  explicit Team(Machine& machine);

  int size() const { return size_; }
  /// Calls `work` on parts of 0 to `count`, from several threads. All but the last begin and end on
  /// a multiple of `grain`, the least that is worth handing over.
  void run(Index count, Index grain, const std::function<void(Range)>& work);

 private:
  Machine* machine_;
  int size_;
  std::optional<ThreadPool> borrowed_;
};

}  // namespace scfree::detail
