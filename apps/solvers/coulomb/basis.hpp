// Legendre multiwavelets in three dimensions.
#pragma once

#include <span>
#include <vector>

#include "solvers/coulomb/box.hpp"
#include "solvers/tensor/factors.hpp"

namespace scfree::coulomb {

using Values = std::vector<double>;

/// A *block* has the K³ coefficients of a box's scaling functions. A *node* has (2K)³ values, as
/// 8 blocks: either those of the box's children, or *filtered*, the box's own in octant 0 and
/// those of its wavelets in the others. All these functions are orthonormal.
class Basis {
 public:
  explicit Basis(int order);

  int order() const { return order_; }
  Index block_size() const { return Index{order_} * order_ * order_; }
  Index node_size() const { return octants * block_size(); }
  /// Of edge 2K. A row is a function of the two children, and a column one of their parent.
  std::span<const double> two_scale() const { return two_scale_; }

  void filter(std::span<double> node) const { transform(node, 0); }
  void unfilter(std::span<double> node) const { transform(node, 1); }

  Values block(std::span<const double> node, int octant) const;
  void set_block(std::span<double> node, int octant, std::span<const double> block) const;
  void add_block(std::span<double> node, int octant, std::span<const double> block) const;
  /// Adds all of the filtered node `other` but its scaling block.
  void add_wavelets(std::span<double> node, std::span<const double> other) const;

  /// The sum of products of two filtered nodes' wavelet coefficients.
  double wavelet_product(std::span<const double> a, std::span<const double> b) const;
  /// The expansion `block` at a point of the unit cube.
  double evaluate(std::span<const double> block, const Point& point) const;
  /// Estimates how far in the unit cube a smooth function strays from its expansion `block`, by
  /// extrapolating the decay of the highest degrees.
  double remainder(std::span<const double> block) const;

 private:
  void transform(std::span<double> node, int factor) const;
  /// Calls `visit(in_node, in_block)` with the start of each row of K values.
  template <class Visit>
  void for_rows(int octant, const Visit& visit) const;

  int order_;
  Values two_scale_;
  tensor::Factors filters_;  // The two-scale matrix and its transpose.
};

}  // namespace scfree::coulomb
