#include "coulomb/apply.hpp"

#include <algorithm>
#include <numeric>

namespace scfree::coulomb {
namespace {

double norm_of(std::span<const double> values) {
  return std::sqrt(std::transform_reduce(values.begin(), values.end(), values.begin(), 0.0));
}

/// Calls `visit` with each displacement of up to `reach` that takes `box` to a box of the cube.
template <class Visit>
void for_displacements(const Box& box, int reach, const Visit& visit) {
  Displacement low{};
  Displacement high{};
  for (int axis = 0; axis < 3; ++axis) {
    low[axis] = -std::min<Index>(reach, box.place[axis]);
    high[axis] = std::min<Index>(reach, (Index{1} << box.level) - 1 - box.place[axis]);
  }
  for (int x = low[0]; x <= high[0]; ++x) {
    for (int y = low[1]; y <= high[1]; ++y) {
      for (int z = low[2]; z <= high[2]; ++z) visit(Displacement{x, y, z});
    }
  }
}

/// The reach of this rank's strongest source. No box inside a node has a greater norm than it.
int greatest_reach(const Space& space, const Tree& density, double tolerance) {
  const std::vector<Box> boxes = density.divided();
  std::vector<int> reaches(boxes.size());
  space.team.for_owned(boxes, [&](const Box& box) {
    reaches[&box - boxes.data()] = reach_of(norm_of(density[box]), space.cube.width(box.level),
                                            space.basis.order(), tolerance);
  });
  return std::max(0, std::ranges::max(reaches));
}

AxisFactors factors_of(const Convolution& convolution, const Displacement& by,
                       std::optional<tensor::Factors> AxisOperator::*kind) {
  return {&*(convolution.along(by[0]).*kind), &*(convolution.along(by[1]).*kind),
          &*(convolution.along(by[2]).*kind)};
}

/// A task's preprocess. The copy has no spare capacity, as many tasks wait at once.
auto listing(const std::vector<tensor::Term>& terms) {
  return [terms](std::span<tensor::Term> list) { std::ranges::copy(terms, list.begin()); };
}

}  // namespace

Apply::Apply(const Space& space, const Tree& density, const Plan& plan, bool rank_reduction)
    : space_(space),
      density_(density),
      tolerances_(plan.tolerances),
      rank_reduction_(rank_reduction),
      convolution_(space, plan.kernel, greatest_reach(space, density, tolerances_.term),
                   rank_reduction),
      on_nodes_(space.team.batcher(), {3, 2 * space.basis.order(), plan.kernel.size()}),
      on_blocks_(space.team.batcher(), {3, space.basis.order(), plan.kernel.size()}) {}

int Apply::reach(const Box& box, std::span<const double> source) const {
  return std::min(convolution_.reach(), reach_of(norm_of(source), space_.cube.width(box.level),
                                                 space_.basis.order(), tolerances_.term));
}

std::vector<Box> Apply::first_targets() const {
  return space_.team.find_from(density_.divided(), [&](const Box& box) {
    std::vector<Box> targets{box};
    const int most = reach(box, density_[box]);
    if (most < 0) return targets;
    const Screen screen(space_, convolution_, box.level, density_[box], most);
    for_displacements(box, most, [&](const Displacement& by) {
      if (!density_.divides(box + by) && screen.from_wavelets(by) > tolerances_.target)
        targets.push_back(box + by);
    });
    return targets;
  });
}

std::vector<Box> Apply::further_targets(const Tree& potential,
                                        const std::vector<Box>& boxes) const {
  return space_.team.find_from(boxes, [&](const Box& box) {
    const double tolerance =
        tolerances_.potential * std::pow(space_.cube.width(box.level + 1), 1.5);
    std::vector<Box> targets;
    for (int octant = 0; octant < octants; ++octant) {
      if (!potential.divides(box.child(octant)) &&
          space_.basis.remainder(space_.basis.block(potential[box], octant)) > tolerance)
        targets.push_back(box.child(octant));
    }
    return targets;
  });
}

void Apply::run(Tree& potential, const std::vector<Box>& targets) {
  for (Box box : targets) {
    sums_[box].is_target = true;
    for (box = box.parent(); box.level >= 0; box = box.parent()) {
      if (std::exchange(sums_[box].above_target, true)) break;
    }
  }
  space_.team.for_owned(density_.divided(), [&](const Box& box) {
    if (submit_source(box, density_[box])) submit_leaves(box, density_[box]);
  });
  gather(potential, targets);
  sums_.clear();
}

Apply::Near Apply::near(const Box& box, std::span<const double> source) {
  Near found;
  for_displacements(box, reach(box, source), [&](const Displacement& by) {
    const auto entry = sums_.find(box + by);
    if (entry == sums_.end()) return;
    found.above_target |= entry->second.above_target;
    if (!entry->second.is_target) return;
    found.targets.emplace_back(by, &entry->second);
    found.reach = std::max({found.reach, std::abs(by[0]), std::abs(by[1]), std::abs(by[2])});
  });
  return found;
}

void Apply::submit_leaves(const Box& box, Values filtered) {
  const Basis& basis = space_.basis;
  Values& node = filtered;
  basis.unfilter(node);
  for (int octant = 0; octant < octants; ++octant) {
    const Box child = box.child(octant);
    if (density_.divides(child)) continue;
    const Values block = basis.block(node, octant);
    if (!submit_source(child, block)) continue;
    Values inside(basis.node_size());
    basis.set_block(inside, 0, block);
    submit_leaves(child, std::move(inside));
  }
}

bool Apply::submit_source(const Box& box, std::span<const double> source) {
  const Basis& basis = space_.basis;
  const Near found = near(box, source);
  if (found.targets.empty()) return found.above_target;

  const Screen screen(space_, convolution_, box.level, source, found.reach);
  const bool is_block = std::ssize(source) == basis.block_size();
  const auto kind =
      is_block && rank_reduction_ ? &AxisOperator::from_scaling : &AxisOperator::whole;
  std::optional<Shared<double>> node;
  std::optional<Shared<double>> block;
  Index tasks = 0;
  Index applied_terms = 0;
  for (const auto& [by, sum] : found.targets) {
    std::vector<tensor::Term> terms = screen.terms(by, tolerances_.term);
    if (terms.empty()) continue;
    const auto submit = [&](const tensor::Transform& transform, const Shared<double>& tensor,
                            const AxisFactors& factors) {
      if (rank_reduction_) screen.reduce(terms, by, factors, tolerances_.rank);
      transform.submit(tensor, factors, listing(terms),
                       [this, sum, is_block](auto result) { add(*sum, result, !is_block); });
      ++tasks;
      applied_terms += std::ssize(terms);
    };

    if (!node) {
      Values values = is_block ? Values(basis.node_size()) : Values(source.begin(), source.end());
      if (is_block) basis.set_block(values, 0, source);
      node.emplace(std::move(values));
    }
    submit(on_nodes_, *node, factors_of(convolution_, by, kind));

    // The level above has applied the part from scaling functions to scaling functions. For a
    // source without wavelets that is the result's whole scaling block, which `add` leaves out.
    if (is_block || box.level == 0) continue;
    if (!block) block.emplace(basis.block(source, 0));
    for (tensor::Term& term : terms) term.weight = -term.weight;
    submit(on_blocks_, *block, factors_of(convolution_, by, &AxisOperator::scaling));
  }
  tasks_ += tasks;
  applied_terms_ += applied_terms;
  return found.above_target;
}

void Apply::add(Sum& sum, std::span<const double> values, bool with_scaling) const {
  const Basis& basis = space_.basis;
  const std::scoped_lock lock(sum.mutex);
  sum.node.resize(basis.node_size());
  if (std::ssize(values) == basis.block_size()) {
    basis.add_block(sum.node, 0, values);
  } else if (with_scaling) {
    std::ranges::transform(sum.node, values, sum.node.begin(), std::plus{});
  } else {
    basis.add_wavelets(sum.node, values);
  }
}

void Apply::gather(Tree& potential, const std::vector<Box>& targets) {
  Team& team = space_.team;
  std::vector<Parcel> parcels;
  for (const Box& box : targets) {
    Values& node = sums_[box].node;
    if (!team.owns(box) && !node.empty())
      parcels.push_back({team.owner(box), box, std::move(node)});
  }
  parcels = team.deliver(std::move(parcels), space_.basis.node_size());
  team.for_each(std::ssize(parcels),
                [&](Index i) { add(sums_.at(parcels[i].box), parcels[i].values, true); });
  for (const Box& box : targets) {
    if (team.owns(box)) potential[box] = std::move(sums_[box].node);
  }
}

}  // namespace scfree::coulomb
