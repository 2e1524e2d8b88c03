#pragma once

#include <deque>
#include <functional>
#include <vector>

namespace scfree::detail {

/// Takes a stencil down each path that the results of its `any_lane` calls could choose, as far as
/// a small budget goes. A *path* is the list of those results.
class BranchExplorer {
 public:
  /// No path is followed further.
  static constexpr std::size_t longest_path = 256;

  /// Unless it `may_choose`, there is one path: that of the probe's own values.
  explicit BranchExplorer(bool may_choose) : may_choose_(may_choose) {}

  /// Calls `probe` once for each path, and then `end_path`, with whether it was cut short. Returns
  /// whether those were all the paths that there are.
  bool explore(const std::function<void()>& probe, const std::function<void(bool)>& end_path);

  /// For `probe`: the next result, which for its own values is `own`.
  bool choose(bool own);
  /// How many results the current path has.
  std::size_t depth() const { return path_.size(); }

 private:
  /// How a path begins, and its result after that.
  struct Plan {
    std::vector<bool> start;
    bool otherwise = true;
  };
  struct TooLong {};

  bool follow(const std::function<void()>& probe);

  bool may_choose_;
  Plan plan_;
  std::vector<bool> path_;
};

}  // namespace scfree::detail
