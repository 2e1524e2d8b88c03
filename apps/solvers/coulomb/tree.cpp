#include "solvers/coulomb/tree.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include <scfree/error.hpp>

namespace scfree::coulomb {
namespace {

using Blocks = std::unordered_map<Box, Values, BoxHash>;

Blocks deliver_blocks(const Space& space, std::vector<Parcel> parcels) {
  Blocks blocks;
  for (Parcel& parcel : space.process_map.deliver(std::move(parcels), space.basis.block_size()))
    blocks.emplace(parcel.box, std::move(parcel.values));
  return blocks;
}

/// Takes the scaling blocks of filtered `boxes` to the other ranks that own their parents.
Blocks send_up(const Space& space, const Tree& tree, const std::vector<Box>& boxes) {
  std::vector<Parcel> parcels;
  for (const Box& box : boxes) {
    if (space.process_map.owns(box) && !space.process_map.owns(box.parent()))
      parcels.push_back(
          {space.process_map.owner(box.parent()), box, space.basis.block(tree[box], 0)});
  }
  return deliver_blocks(space, std::move(parcels));
}

/// Takes the blocks that reconstructed parents have for `boxes` to the other ranks that own those.
Blocks send_down(const Space& space, const Tree& tree, const std::vector<Box>& boxes) {
  std::vector<Parcel> parcels;
  for (const Box& box : boxes) {
    if (box.level == 0 || space.process_map.owns(box) || !space.process_map.owns(box.parent()))
      continue;
    parcels.push_back(
        {space.process_map.owner(box), box, space.basis.block(tree[box.parent()], box.octant())});
  }
  return deliver_blocks(space, std::move(parcels));
}

}  // namespace

std::vector<std::vector<Box>> Tree::divide(std::span<const Box> boxes, Index max_nodes) {
  std::vector<std::vector<Box>> added;
  for (Box box : boxes) {
    for (; box.level >= 0 && nodes_.try_emplace(box).second; box = box.parent()) {
      if (box.level >= std::ssize(levels_)) levels_.resize(box.level + 1);
      added.resize(levels_.size());
      levels_[box.level].push_back(box);
      added[box.level].push_back(box);
    }
  }
  if (std::ssize(nodes_) > max_nodes) {
    throw InputError(
        fmt::format("the tree would have more than {} nodes; raise the threshold or the order, or "
                    "use more ranks",
                    1 + octants * max_nodes));
  }
  return added;
}

void Tree::join(std::span<const Box> boxes) {
  if (boxes.empty()) return;
  for (const Box& box : boxes) nodes_.erase(box);
  std::erase_if(levels_[boxes.front().level], [&](const Box& box) { return !divides(box); });
  if (levels_.back().empty()) levels_.pop_back();
}

std::vector<Box> Tree::divided() const {
  std::vector<Box> boxes;
  for (const std::vector<Box>& level : levels_)
    boxes.insert(boxes.end(), level.begin(), level.end());
  return boxes;
}

Box Tree::leaf_at(const Cube& cube, const Point& point) const {
  Box box;
  while (divides(box)) {
    int octant = 0;
    for (int axis = 0; axis < 3; ++axis)
      octant = 2 * octant + (cube.within(box, point, axis) < 0.5 ? 0 : 1);
    box = box.child(octant);
  }
  return box;
}

void compress(const Space& space, Tree& tree, Form form) {
  const Basis& basis = space.basis;
  Blocks arrived;
  for (Index level = std::ssize(tree.levels()) - 1; level >= 0; --level) {
    space.process_map.for_owned(tree.levels()[level], [&](const Box& box) {
      for (int octant = 0; octant < octants; ++octant) {
        const Box child = box.child(octant);
        if (!tree.divides(child)) continue;
        basis.set_block(
            tree[box], octant,
            space.process_map.owns(child) ? basis.block(tree[child], 0) : arrived.at(child));
      }
      basis.filter(tree[box]);
    });
    if (level > 0) arrived = send_up(space, tree, tree.levels()[level]);
  }
  if (form == Form::non_standard) return;
  const Values zeros(basis.block_size());
  space.process_map.for_owned(tree.divided(), [&](const Box& box) {
    if (box.level > 0) basis.set_block(tree[box], 0, zeros);
  });
}

void reconstruct(const Space& space, Tree& tree, const std::vector<std::vector<Box>>& levels) {
  const Basis& basis = space.basis;
  for (const std::vector<Box>& boxes : levels) {
    const Blocks arrived = send_down(space, tree, boxes);
    space.process_map.for_owned(boxes, [&](const Box& box) {
      Values& node = tree[box];
      node.resize(basis.node_size());
      if (box.level > 0) {
        basis.add_block(node, 0,
                        space.process_map.owns(box.parent())
                            ? basis.block(tree[box.parent()], box.octant())
                            : arrived.at(box));
      }
      basis.unfilter(node);
    });
  }
}

void truncate(const Space& space, Tree& tree, const std::function<double(Index)>& tolerance) {
  for (Index level = std::ssize(tree.levels()) - 1; level > 0; --level) {
    tree.join(
        space.process_map.find_from(tree.levels()[level], [&](const Box& box) -> std::vector<Box> {
          for (int octant = 0; octant < octants; ++octant) {
            if (tree.divides(box.child(octant))) return {};
          }
          if (std::sqrt(space.basis.wavelet_product(tree[box], tree[box])) > tolerance(level))
            return {};
          return {box};
        }));
  }
}

double inner_product(const Space& space, const Tree& a, const Tree& b) {
  const std::vector<Box> boxes = a.divided();
  Values parts(boxes.size());
  space.process_map.for_owned(boxes, [&](const Box& box) {
    if (!b.divides(box)) return;
    parts[&box - boxes.data()] =
        box.level == 0 ? std::inner_product(a[box].begin(), a[box].end(), b[box].begin(), 0.0)
                       : space.basis.wavelet_product(a[box], b[box]);
  });
  return space.process_map.sum({std::accumulate(parts.rbegin(), parts.rend(), 0.0)}).front();
}

Values evaluate(const Space& space, const Tree& tree, std::span<const Point> points) {
  Values values(points.size());
  space.process_map.for_each(std::ssize(points), [&](Index i) {
    const Box leaf = tree.leaf_at(space.cube, points[i]);
    if (!space.process_map.owns(leaf.parent())) return;
    Point inside{};
    for (int axis = 0; axis < 3; ++axis) inside[axis] = space.cube.within(leaf, points[i], axis);
    const Values block = space.basis.block(tree[leaf.parent()], leaf.octant());
    values[i] = space.basis.evaluate(block, inside) / std::pow(space.cube.width(leaf.level), 1.5);
  });
  return space.process_map.sum(values);
}

}  // namespace scfree::coulomb
