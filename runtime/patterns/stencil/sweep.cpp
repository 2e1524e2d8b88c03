// The ranks' side of a sweep: they agree on each pass, and on their borders.
#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <optional>
#include <vector>

#include "engine/loop.hpp"
#include "patterns/stencil/rank_sweep.hpp"

namespace scfree::detail {
namespace {

/// Equal on ranks that run the same sweep.
Index signature_of(const StencilLoop& loop) {
  const auto function = static_cast<Index>(hash_function(*loop.source, loop.real).value());
  return detail::signature_of({function, loop.options.steps, loop.options.radius.value_or(-1),
                               static_cast<Index>(loop.options.boundary)});
}

/// The same of what the arguments decide.
Index signature_of(const Stencil& stencil) {
  const Axes<Index>& extents = stencil.shape().extents;
  Index call_signature = detail::signature_of({extents.z, extents.y, extents.x, stencil.reach().z});
  for (const Parameter& parameter : stencil.parameters().all())
    call_signature = detail::signature_of({call_signature, parameter.bytes()});
  return call_signature;
}

/// Some of a sweep's steps, within one call of the recovery log.
class Sweep {
 public:
  /// A replay runs all of its `steps`, and emits nothing.
  Sweep(Machine& machine, RankSweep& own, Index steps, bool is_replay)
      : machine_(&machine),
        ranks_(&machine.ranks()),
        own_(&own),
        stencil_(&own.stencil()),
        steps_left_(steps),
        is_replay_(is_replay) {}

  /// Returns the steps that are left, if it has paused for the recovery log.
  Index run();

 private:
  void meet(const std::function<void()>& step);
  void run_pass();
  std::optional<Borders> better_borders(Index steps_done);

  Machine* machine_;
  Ranks* ranks_;
  RankSweep* own_;
  const Stencil* stencil_;
  Index steps_left_;
  bool is_replay_;
  bool pauses_ = false;
  Index own_depth_ = 1;
  Index own_nanoseconds_ = 0;
  Index depth_ = 1;
  std::vector<Index> nanoseconds_;  // That each rank took for the last pass.
};

Index Sweep::run() {
  if (steps_left_ == 0) return 0;
  meet([&] { own_depth_ = own_->prepare(steps_left_); });
  do {
    run_pass();
  } while (steps_left_ > 0 && !pauses_);
  if (steps_left_ > 0 || is_replay_) return steps_left_;
  if (ranks_->size() > 1) {
    const double start = now();
    machine_->trace().add_message("combine", start, own_->totals().exchange(*ranks_));
  }
  own_->totals().deliver();
  return 0;
}

/// Runs `step`; then the ranks agree on the depth and on a pause, and learn each other's times.
void Sweep::meet(const std::function<void()>& step) {
  double done = 0;
  ranks_->together(
      [&] {
        step();
        done = now();
      },
      signature_of(*stencil_));
  const bool would_pause = !is_replay_ && machine_->history().wants_review();
  const std::array own{own_depth_, own_nanoseconds_, Index{would_pause ? 1 : 0}};
  const std::vector<Index> all = ranks_->share(own);
  if (ranks_->size() > 1) machine_->trace().add_message("wait for ranks", done, 0);
  depth_ = unlimited;
  nanoseconds_.clear();
  for (std::size_t i = 0; i < all.size(); i += own.size()) {
    depth_ = std::min(depth_, all[i]);
    nanoseconds_.push_back(all[i + 1]);
    pauses_ |= all[i + 2] != 0;
  }
}

void Sweep::run_pass() {
  // Passes of equal length, since a short one costs the CPU nearly as much as a long one.
  const Index passes = ceil_div(steps_left_, depth_);
  const PassSteps steps{static_cast<int>(ceil_div(steps_left_, passes)),
                        passes == 1 && !is_replay_ && stencil_->has_reductions()};
  const Borders borders = stencil_->fields().front().grid->borders();
  const bool needs_margins = ranks_->size() > 1 || stencil_->periodic();
  for (const Field& field : stencil_->fields())
    field.grid->arrange(borders, needs_margins ? depth_ * stencil_->reach().z : 0);

  steps_left_ -= steps.count;
  meet([&] {
    own_nanoseconds_ = std::llround(1e9 * own_->run_pass(steps, static_cast<double>(passes - 1)));
    if (steps_left_ > 0) own_depth_ = own_->prepare(steps_left_);
    if (steps_left_ == 0 && ranks_->size() > 1) own_->totals().gather();
  });
  own_->commit_pass();
  if (const std::optional<Borders> better = better_borders(steps.count)) {
    for (const Field& field : stencil_->fields()) field.grid->arrange(*better, 0);
    own_->record().workers.restart();
  }
}

/// Every rank works this out from the same numbers, and so gets the same answer.
std::optional<Borders> Sweep::better_borders(Index steps_done) {
  // Whatever moves, each rank copies its whole slab to new memory, at about this many bytes a
  // second.
  constexpr double copying_rate = 1e9;
  // So a move is priced as if a tenth of the layers were all of them.
  constexpr double usual_share_moved = 0.1;
  SweepRecord& record = own_->record();
  if (ranks_->size() == 1 || !follows_speed(machine_->settings(), record.ranks_moved))
    return std::nullopt;
  const GridData& grid = *stencil_->fields().front().grid;
  std::vector<Balance::TimingSample> laps;
  for (int rank = 0; rank < ranks_->size(); ++rank) {
    const double seconds = 1e-9 * static_cast<double>(nanoseconds_[rank]);
    laps.push_back(
        {static_cast<double>(slab_of(grid.borders(), rank).size() * steps_done), seconds, seconds});
  }
  const auto slab_bytes =
      static_cast<double>(grid.cells() * stencil_->traffic_bytes()) / ranks_->size();
  const auto shares = record.ranks.review(laps, static_cast<double>(ceil_div(steps_left_, depth_)),
                                          slab_bytes / copying_rate / usual_share_moved);
  if (!shares) return std::nullopt;
  record.ranks.restart();
  record.ranks_moved = true;
  return split_layers(grid.shape().layers(), *shares);
}

void begin_sweep(Machine& machine, const StencilLoop& loop, std::optional<RankSweep>& own) {
  // Even a sweep that is refused must meet the other ranks', or they get out of step.
  machine.ranks().together([&] { own.emplace(machine, loop); }, signature_of(loop));
}

/// Runs up to `steps`, and returns how many are left.
Index run_steps(Machine& machine, const StencilLoop& loop, Index steps) {
  std::optional<RankSweep> own;
  begin_sweep(machine, loop, own);
  if (steps == 0) return 0;
  std::vector<DataUse> uses;
  for (const Field& field : own->stencil().fields())
    uses.push_back({field.grid, field.updated ? Change::part : Change::none});
  RecoveryLog& history = machine.history();
  history.save(uses);
  if (!history.is_recording() || std::ranges::none_of(own->stencil().fields(), &Field::updated))
    return Sweep(machine, *own, steps, false).run();
  // First, since a table may be the memory of the totals.
  const auto done = std::make_shared<Index>();
  RecoveryLog::Entry entry = entry_for(loop, [&machine, done](const StencilLoop& again) {
    std::optional<RankSweep> repeated;
    begin_sweep(machine, again, repeated);
    Sweep(machine, *repeated, *done, true).run();
  });
  *done = steps - Sweep(machine, *own, steps, false).run();
  history.log(uses, std::move(entry));
  return steps - *done;
}

}  // namespace

void run(Runtime& runtime, const StencilLoop& loop) {
  Machine& machine = *RuntimeAccess::machine(runtime);
  const Machine::LoopTurn turn(machine);
  fetch_tables(machine, loop.arguments);
  Index steps = loop.options.steps;
  do {
    machine.history().run([&] { steps = run_steps(machine, loop, steps); });
  } while (steps > 0);
}

}  // namespace scfree::detail
