#include "solvers/coulomb/projection.hpp"

#include <algorithm>
#include <numbers>

#include "solvers/coulomb/legendre.hpp"

namespace scfree::coulomb {
namespace {

class Projector {
 public:
  Projector(const Space& space, std::span<const Centre> centres, double tolerance)
      : space_(space), centres_(centres), tolerance_(tolerance), moments_(space.basis.order()) {}

  /// The blocks of the children of `box` if it must be divided, or else nothing.
  Values node_if_needed(const Box& box) const {
    const Basis& basis = space_.basis;
    const double width = space_.cube.width(box.level);
    thread_local Values node;
    node.assign(basis.node_size(), 0);
    bool needed = box.level == 0;
    for (const Centre& centre : centres_) {
      const double share = strength(centre, box) / tolerance_;
      if (share < negligible_share) continue;
      add(centre, box, node);
      // Opposite charges that are small beside the box can hide each other from its wavelets.
      needed |= share > 1 && width * std::sqrt(centre.exponent) > basis.order();
    }
    if (needed) return node;

    thread_local Values filtered;
    filtered = node;
    basis.filter(filtered);
    const double wavelets = std::sqrt(basis.wavelet_product(filtered, filtered));
    return wavelets > wavelet_tolerance(tolerance_, width, basis.order()) ? node : Values();
  }

 private:
  static constexpr double negligible_share = 1e-6;

  /// About the most that the part of `centre` in `box` adds to a potential, or to its own charge.
  double strength(const Centre& centre, const Box& box) const {
    double squares = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const double place = space_.cube.within(box, centre.position, axis);
      const double gap = std::max({0.0, -place, place - 1}) * space_.cube.width(box.level);
      squares += gap * gap;
    }
    return std::abs(centre.charge) * std::sqrt(centre.exponent) *
           std::exp(-centre.exponent * squares);
  }

  /// A Gaussian is a product over the axes, and so are its coefficients.
  void add(const Centre& centre, const Box& box, Values& node) const {
    const Index order = space_.basis.order();
    const double width = space_.cube.width(box.level + 1);
    std::array<std::array<double, max_polynomials>, 3> along{};
    for (int axis = 0; axis < 3; ++axis) {
      const double place = 2 * space_.cube.within(box, centre.position, axis);
      for (int half = 0; half < 2; ++half) {
        moments_(centre.exponent * width * width, place - half,
                 std::span(along[axis]).subspan(half * order, order));
      }
    }
    const double scale = centre.charge * std::pow(centre.exponent * width / std::numbers::pi, 1.5);
    const Index edge = 2 * order;
    for (Index i = 0; i < edge; ++i) {
      for (Index j = 0; j < edge; ++j) {
        const double factor = scale * along[0][i] * along[1][j];
        double* row = &node[(i * edge + j) * edge];
        for (Index k = 0; k < edge; ++k) row[k] += factor * along[2][k];
      }
    }
  }

  const Space& space_;
  std::span<const Centre> centres_;
  double tolerance_;
  GaussianMoments moments_;
};

}  // namespace

double wavelet_tolerance(double tolerance, double width, int order) {
  // A norm is a value times width^1.5, and a wavelet's potential is its value times about
  // width² / order at the most.
  return tolerance * order / std::sqrt(width);
}

Tree project(const Space& space, std::span<const Centre> centres, double tolerance) {
  const Projector projector(space, centres, tolerance);
  Tree tree;
  for (std::vector<Box> boxes{Box{}}; !boxes.empty();) {
    std::vector<Values> nodes(boxes.size());
    const std::vector<Box> divided = space.process_map.find_from(boxes, [&](const Box& box) {
      const Values& node = nodes[&box - boxes.data()] = projector.node_if_needed(box);
      return std::vector<Box>(node.empty() ? 0 : 1, box);
    });
    tree.divide(divided, space.max_nodes);
    for (std::size_t i = 0; i < boxes.size(); ++i) {
      if (!nodes[i].empty()) tree[boxes[i]] = std::move(nodes[i]);
    }
    boxes.clear();
    for (const Box& box : divided) {
      for (int octant = 0; octant < octants; ++octant) boxes.push_back(box.child(octant));
    }
  }
  return tree;
}

}  // namespace scfree::coulomb
