#include "patterns/stencil/branch_explorer.hpp"

#include <scfree/detail/stencil_loop.hpp>

#include "codegen/failed_check.hpp"

namespace scfree::detail {

bool BranchExplorer::explore(const std::function<void()>& probe,
                             const std::function<void(bool)>& end_path) {
  constexpr std::size_t max_paths = 64;
  constexpr std::size_t max_choices = 4 * longest_path;
  std::deque<Plan> plans(1);
  std::size_t planned = 1;
  std::size_t choices = 0;
  bool is_complete = true;
  for (; !plans.empty() && choices < max_choices; plans.pop_front()) {
    plan_ = plans.front();
    const bool has_ended = follow(probe);
    end_path(!has_ended);
    if (!may_choose_) return path_.empty();
    is_complete &= has_ended;
    choices += path_.size();
    // Each other path leaves this one somewhere. The first of them takes the other side throughout.
    for (std::size_t i = plan_.start.size(); i < path_.size(); ++i) {
      if (++planned > max_paths) {
        is_complete = false;
        break;
      }
      Plan& other =
          plans.emplace_back(Plan{{path_.begin(), path_.begin() + std::ptrdiff_t(i) + 1}, i > 0});
      other.start.back().flip();
    }
  }
  return is_complete && plans.empty();
}

/// Returns whether the function has run to its end.
bool BranchExplorer::follow(const std::function<void()>& probe) {
  path_.clear();
  try {
    probe();
  } catch (const TooLong&) {
    return false;
  } catch (const CheckError&) {
    // Perhaps no cell takes this path. One that does fails there too, but a device then goes on.
    if (path_.empty()) throw;
    return false;
  }
  return true;
}

bool BranchExplorer::choose(bool own) {
  if (path_.size() == longest_path) throw TooLong{};
  const bool planned =
      path_.size() < plan_.start.size() ? plan_.start[path_.size()] : plan_.otherwise;
  path_.push_back(may_choose_ ? planned : own);
  return path_.back();
}

bool choose_branch(BranchExplorer& branches, bool own) { return branches.choose(own); }

}  // namespace scfree::detail
