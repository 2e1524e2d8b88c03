// A function as an adaptive tree of multiwavelet coefficients.
#pragma once

#include <functional>
#include <span>
#include <unordered_map>
#include <vector>

#include "solvers/coulomb/basis.hpp"
#include "solvers/coulomb/box.hpp"
#include "solvers/coulomb/process_map.hpp"

namespace scfree::coulomb {

/// What the trees of one problem share.
struct Space {
  const Basis& basis;
  Cube cube;
  ProcessMap& process_map;
  Index max_nodes = 0;  ///< For each tree.
};

/// Has a node for each box that is divided, and so for the root. A leaf is a block of its parent's
/// node. Every rank knows all the boxes, but only a box's owner has its values.
///
/// In *reconstructed* form the leaves' blocks are the function. In *compressed* form every node is
/// filtered.
class Tree {
 public:
  /// Adds `boxes` and their ancestors, without values, and returns those that are new, by level.
  /// Throws `InputError` beyond `max_nodes`.
  std::vector<std::vector<Box>> divide(std::span<const Box> boxes, Index max_nodes);
  /// Makes leaves of `boxes`, which are sorted, of one level, and have no divided child.
  void join(std::span<const Box> boxes);

  bool divides(const Box& box) const { return nodes_.contains(box); }
  Values& operator[](const Box& box) { return nodes_.at(box); }
  const Values& operator[](const Box& box) const { return nodes_.at(box); }

  /// The divided boxes, by level and all together.
  const std::vector<std::vector<Box>>& levels() const { return levels_; }
  std::vector<Box> divided() const;
  /// With the leaves.
  Index box_count() const { return 1 + octants * std::ssize(nodes_); }
  Box leaf_at(const Cube& cube, const Point& point) const;

 private:
  std::unordered_map<Box, Values, BoxHash> nodes_;
  std::vector<std::vector<Box>> levels_;
};

// All of these are collective.

/// In *standard* form only the root has a scaling block. In *non-standard* form all nodes do.
enum class Form { standard, non_standard };

/// From reconstructed form.
void compress(const Space& space, Tree& tree, Form form);

/// Unfilters the nodes of `levels` from the top, after adding to each one's scaling block what its
/// parent has for it. That undoes the standard form, and sums the levels of an operator's result.
/// Parents that are not among them must be reconstructed.
void reconstruct(const Space& space, Tree& tree, const std::vector<std::vector<Box>>& levels);

/// Makes a leaf of each box of a compressed tree where the wavelets' norm is within
/// `tolerance(level)`, there and in all the boxes below.
void truncate(const Space& space, Tree& tree, const std::function<double(Index)>& tolerance);

/// The integral of the product of two compressed functions.
double inner_product(const Space& space, const Tree& a, const Tree& b);

/// A reconstructed function at points of the cube.
Values evaluate(const Space& space, const Tree& tree, std::span<const Point> points);

}  // namespace scfree::coulomb
