#include "solvers/coulomb/apply.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace scfree::coulomb {
namespace {

/// Longer tasks would leave most of a device waiting for the last of a batch.
constexpr int max_terms = 128;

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
  space.process_map.for_owned(boxes, [&](const Box& box) {
    reaches[&box - boxes.data()] = reach_of(norm_of(density[box]), space.cube.width(box.level),
                                            space.basis.order(), tolerance);
  });
  return std::max(0, std::ranges::max(reaches));
}

}  // namespace

Apply::Apply(const Space& space, const Tree& density, const Plan& plan, bool rank_reduction)
    : space_(space),
      density_(density),
      tolerances_(plan.tolerances),
      rank_reduction_(rank_reduction),
      convolution_(space, plan.kernel, greatest_reach(space, density, tolerances_.term),
                   rank_reduction),
      on_nodes_(space.process_map.batcher(), {3, 2 * space.basis.order(), max_terms, true}),
      on_blocks_(space.process_map.batcher(), {3, space.basis.order(), max_terms, true}) {}

int Apply::reach(const Box& box, std::span<const double> source) const {
  return std::min(convolution_.reach(), reach_of(norm_of(source), space_.cube.width(box.level),
                                                 space_.basis.order(), tolerances_.term));
}

std::vector<Box> Apply::first_targets() const {
  return space_.process_map.find_from(density_.divided(), [&](const Box& box) {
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
  return space_.process_map.find_from(boxes, [&](const Box& box) {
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
  std::map<Box, std::vector<Box>> families;
  for (const Box& box : density_.divided()) {
    if (space_.process_map.owns(box)) families[box.parent()].push_back(box);
  }
  Batcher& batcher = space_.process_map.batcher();
  for (const auto& family : families) batcher.submit([&] { submit_nodes(family.second); });
  batcher.wait();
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

void Apply::submit_nodes(std::span<const Box> siblings) {
  const Basis& basis = space_.basis;
  Bundle nodes;
  Bundle blocks;
  short number = 0;
  for (const Box& box : siblings) {
    const Values& node = density_[box];
    const Near found = near(box, node);
    if (found.above_target)
      space_.process_map.batcher().submit([this, box] { submit_leaves(box, density_[box]); });
    if (found.targets.empty()) continue;

    const Screen screen(space_, convolution_, box.level, node, found.reach);
    for (const auto& [by, sum] : found.targets) {
      const std::span terms =
          screen.list_terms(by, tolerances_.term, {.tensor = number}, nodes.terms[sum]);
      if (rank_reduction_) screen.reduce(terms, by, convolution_.whole(), tolerances_.rank);
      if (box.level == 0) continue;
      // The level above has applied the part from scaling functions to scaling functions.
      std::vector<tensor::Term>& list = blocks.terms[sum];
      for (const tensor::Term& term : terms) list.emplace_back(term).weight = -term.weight;
      if (rank_reduction_)
        screen.reduce(std::span(list).last(terms.size()), by, convolution_.scaling(),
                      tolerances_.rank);
    }
    nodes.tensors.reserve(siblings.size() * node.size());
    nodes.tensors.insert(nodes.tensors.end(), node.begin(), node.end());
    std::ranges::copy(basis.block(node, 0), std::back_inserter(blocks.tensors));
    ++number;
  }
  submit(std::move(nodes), on_nodes_, convolution_.whole(), true);
  submit(std::move(blocks), on_blocks_, convolution_.scaling(), true);
}

/// For a source without wavelets, what the level above has applied is the result's whole scaling
/// block, which is left out.
void Apply::submit_leaves(const Box& box, Values node) {
  const Basis& basis = space_.basis;
  basis.unfilter(node);
  Bundle leaves;
  for (int octant = 0; octant < octants; ++octant) {
    const Box child = box.child(octant);
    if (density_.divides(child)) continue;
    const Values block = basis.block(node, octant);
    const Near found = near(child, block);
    if (found.above_target) {
      space_.process_map.batcher().submit([this, child, block] {
        Values inside(space_.basis.node_size());
        space_.basis.set_block(inside, 0, block);
        submit_leaves(child, std::move(inside));
      });
    }
    if (found.targets.empty()) continue;

    const Screen screen(space_, convolution_, child.level, block, found.reach);
    const Screen::Source source{.corner = static_cast<short>(1 + octant)};
    for (const auto& [by, sum] : found.targets) {
      const std::span terms = screen.list_terms(by, tolerances_.term, source, leaves.terms[sum]);
      if (rank_reduction_) screen.reduce(terms, by, convolution_.from_scaling(), tolerances_.rank);
    }
  }
  leaves.tensors = std::move(node);
  submit(std::move(leaves), on_nodes_, convolution_.from_scaling(), false);
}

void Apply::submit(Bundle bundle, const tensor::Transform& transform,
                   const tensor::Factors& factors, bool with_scaling) {
  const Shared tensors(std::move(bundle.tensors));
  for (const auto& [sum, terms] : bundle.terms) {
    const Index count = std::ssize(terms);
    const Index tasks = (count + max_terms - 1) / max_terms;
    for (Index task = 0; task < tasks; ++task) {
      transform.submit(
          tensors, factors,
          [own = std::vector(terms.begin() + count * task / tasks,
                             terms.begin() + count * (task + 1) / tasks)](auto list) {
            std::ranges::copy(own, list.begin());
          },
          [this, target = sum, with_scaling](auto result) { add(*target, result, with_scaling); });
    }
    tasks_ += tasks;
    applied_terms_ += count;
  }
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
  ProcessMap& process_map = space_.process_map;
  std::vector<Parcel> parcels;
  for (const Box& box : targets) {
    Values& node = sums_[box].node;
    if (!process_map.owns(box) && !node.empty())
      parcels.push_back({process_map.owner(box), box, std::move(node)});
  }
  parcels = process_map.deliver(std::move(parcels), space_.basis.node_size());
  process_map.for_each(std::ssize(parcels),
                       [&](Index i) { add(sums_.at(parcels[i].box), parcels[i].values, true); });
  for (const Box& box : targets) {
    if (process_map.owns(box)) potential[box] = std::move(sums_[box].node);
  }
}

}  // namespace scfree::coulomb
