#include "solvers/coulomb/coulomb.hpp"

#include <algorithm>
#include <chrono>

#include "solvers/coulomb/apply.hpp"
#include "solvers/coulomb/plan.hpp"
#include "solvers/coulomb/projection.hpp"

namespace scfree::coulomb {
namespace {

/// What each rank may hold of one tree.
constexpr Index max_tree_bytes = Index{4} << 30;
constexpr Index max_nodes_for_a_rank = 100'000;

/// Counts the time from one phase's start to the next one's.
class Phases {
 public:
  explicit Phases(const Settings& settings) : settings_(&settings) {}

  void start(std::string_view name, double& total) {
    stop();
    total_ = &total;
    if (settings_->on_phase) settings_->on_phase(name);
  }
  void stop() {
    const Clock::time_point begun = std::exchange(begun_, Clock::now());
    if (total_ != nullptr) *total_ += std::chrono::duration<double>(begun_ - begun).count();
    total_ = nullptr;
  }

 private:
  using Clock = std::chrono::steady_clock;

  const Settings* settings_;
  double* total_ = nullptr;
  Clock::time_point begun_;
};

/// The potential in reconstructed form. Its tree grows in rounds, each of which divides the leaves
/// that the last has left too coarse.
Tree find_potential(const Space& space, Apply& apply, Phases& phases, Seconds& seconds) {
  Tree potential;
  for (std::vector<Box> targets = apply.first_targets(); !targets.empty();) {
    phases.start("applying", seconds.apply);
    const std::vector<std::vector<Box>> levels = potential.divide(targets, space.max_nodes);
    targets.clear();
    for (const std::vector<Box>& level : levels)
      targets.insert(targets.end(), level.begin(), level.end());
    apply.run(potential, targets);

    phases.start("reconstructing", seconds.reconstruct);
    reconstruct(space, potential, levels);
    targets = apply.further_targets(potential, targets);
  }
  return potential;
}

}  // namespace

Result solve(Runtime& runtime, std::span<const Centre> centres, std::span<const Point> probes,
             const Settings& settings) {
  Result result;
  Seconds& seconds = result.seconds;
  Phases phases(settings);
  const Plan plan = make_plan(centres, probes, settings);

  phases.start("projecting", seconds.project);
  const Basis basis(settings.order);
  ProcessMap process_map(runtime);
  const Index nodes_that_fit = max_tree_bytes / (basis.node_size() * Index{sizeof(double)});
  const Space space{basis, plan.cube, process_map,
                    process_map.ranks() * std::min(nodes_that_fit, max_nodes_for_a_rank)};
  Tree density = project(space, centres, plan.tolerances.density);

  phases.start("compressing", seconds.compress);
  compress(space, density, Form::non_standard);
  truncate(space, density, [&](Index level) {
    return wavelet_tolerance(plan.tolerances.density, plan.cube.width(level), settings.order);
  });

  phases.start("making the operator", seconds.operators);
  Apply apply(space, density, plan, settings.rank_reduction);
  Tree potential = find_potential(space, apply, phases, seconds);

  phases.start("evaluating", seconds.evaluate);
  result.potentials = evaluate(space, potential, probes);
  for (const Point& probe : probes)
    result.probe_levels.push_back(static_cast<int>(potential.leaf_at(plan.cube, probe).level));
  compress(space, potential, Form::standard);
  result.energy = inner_product(space, density, potential);

  const Values counts = process_map.sum(
      {static_cast<double>(apply.tasks()), static_cast<double>(apply.applied_terms())});
  result.tasks = static_cast<Index>(counts[0]);
  result.applied_terms = static_cast<Index>(counts[1]);
  result.density_nodes = density.box_count();
  result.potential_nodes = potential.box_count();
  result.depth = static_cast<int>(potential.levels().size());
  result.terms = plan.kernel.size();
  phases.stop();
  return result;
}

}  // namespace scfree::coulomb
