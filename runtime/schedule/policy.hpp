#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>

#include <scfree/options.hpp>

#include "schedule/worker.hpp"

namespace scfree::detail {

/// One worker at one moment, as a policy sees it. Rates are in elements a second.
struct WorkerState {
  const WorkerTraits* traits = nullptr;
  int slots = 1;
  double slot_rate = 0;            ///< Of one slot; 0 until it is measured.
  double staging_rate = infinite;  ///< Infinite while the rows it would claim next are on it.
  double delay = 0;                ///< Seconds until it could start on more work.
  Index queued = 0;                ///< Elements that it has claimed and that are not yet posted.
  Index running = 0;               ///< Elements posted and not yet finished.
  Index room = 0;                  ///< Tasks that its inboxes take now.
  bool launched = false;
  Index claimed = 0;      ///< Elements that it has claimed in this pass.
  double first_rate = 0;  ///< Its `rate` when the pass began, or when that was first measured.
  bool outgrown = false;  ///< Its rate is from a much smaller pass, and says little of this one.
  bool overdue = false;   ///< It has been idle for so long that a probe costs little beside that.

  bool measured() const { return slot_rate > 0; }
  /// Of all its slots, transfers included.
  double rate() const { return std::min(slot_rate * slots, staging_rate); }
};

/// A pass at one moment.
struct SchedulerState {
  std::span<const WorkerState> workers;
  Index unclaimed = 0;
  Index count = 0;  ///< All of its elements.
};

/// Decides who runs how much. A worker *claims* a stretch of the loop, has it staged, and the
/// master cuts it into tasks for that worker's slots. Policies keep no state.
class Policy {
 public:
  virtual ~Policy() = default;

  /// Claims and tasks begin on multiples of this.
  virtual Index unit() const = 0;
  /// How many elements `worker` claims now that it runs short: a multiple of `unit`. While no
  /// worker has work in hand, at least one gets some.
  virtual Index claim(const SchedulerState& pass, std::size_t worker) const = 0;
  /// The size of that worker's next tasks: a positive multiple of `unit`.
  virtual Index task(const SchedulerState& pass, std::size_t worker) const = 0;
};

/// What a policy is made for.
struct StageShape {
  Index count = 0;
  Index grain = 1;               ///< Tasks may begin on any multiple of this,
  Index unit = 1;                ///< and must on one of this.
  std::optional<Index> chunk{};  ///< `Options::chunk`, in elements of the pass.
};

/// How often the workers' shares follow their measured speeds.
enum class Rebalancing { never, once, always };

/// A value of `Options::scheduler`: how it cuts a pass into tasks, and how it steers the load
/// balancer and the batcher.
struct PolicyKind {
  Scheduler scheduler;
  std::string_view name;
  std::unique_ptr<Policy> (*make)(const StageShape& stage);
  Rebalancing rebalancing = Rebalancing::always;
  /// Whether tasks have a size that the user may choose, and go to whoever asks first.
  bool is_greedy = false;

  /// Whether it divides the work before that begins, and so must wait for the devices.
  bool is_static() const { return rebalancing != Rebalancing::always; }
  /// Whether it may size tasks, and leave workers out, by their measured costs.
  bool weighs_costs() const { return !is_static() && !is_greedy; }
};

/// A `PolicyKind::make` for a policy that is constructed from its grain.
template <class Made>
std::unique_ptr<Policy> make_on_grain(const StageShape& stage) {
  return std::make_unique<Made>(stage.grain);
}

/// A file of policies/ defines one of these for each of its kinds.
struct PolicyRegistration {
  explicit PolicyRegistration(const PolicyKind& kind) noexcept;
};

/// Throws `InputError` if none is registered.
const PolicyKind& policy_kind(Scheduler scheduler);

inline constexpr Index largest_grain = 2048;

/// The spacing of task borders in a loop of `count` elements. It depends on nothing else.
Index grain_of(Index count);

}  // namespace scfree::detail
