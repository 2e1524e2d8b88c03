#include <doctest/doctest.h>

#include <cmath>
#include <numbers>
#include <numeric>

#include "solvers/coulomb/legendre.hpp"
#include "solvers/coulomb/plan.hpp"
#include "solvers/coulomb/projection.hpp"

namespace scfree::coulomb {
namespace {

TEST_CASE("the Gaussians add up to 1/r") {
  for (const double precision : {1e-3, 1e-6, 1e-11}) {
    const GaussianSum kernel(precision, 1e4, 50);
    double worst = 0;
    for (int step = 0; step <= 500; ++step) {
      const double r = 5e-4 * std::pow(1e5, step / 500.0);
      double sum = 0;
      for (int term = 0; term < kernel.size(); ++term)
        sum += kernel.weights[term] * std::exp(-kernel.exponents[term] * r * r);
      worst = std::max(worst, std::abs(sum * r - 1));
    }
    CHECK(worst <= precision);
    CHECK(worst > precision / 1000);
  }
}

TEST_CASE("a Gaussian's moments match closed forms, however narrow it is") {
  const GaussianMoments moments(10);
  for (const double exponent : {1e-3, 1.0, 300.0, 1e9}) {
    for (const double centre : {-0.01, 0.3, 1.0}) {
      const double root = std::sqrt(exponent);
      const double mass = (std::erf(root * (1 - centre)) + std::erf(root * centre)) /
                          (2 * root * std::numbers::inv_sqrtpi);
      const double first = centre * mass + (std::expm1(-exponent * centre * centre) -
                                            std::expm1(-exponent * (1 - centre) * (1 - centre))) /
                                               (2 * exponent);
      std::array<double, 10> found{};
      moments(exponent, centre, found);
      CHECK(std::abs(found[0] - mass) < 1e-13 / root);
      CHECK(std::abs(found[1] - std::numbers::sqrt3 * (2 * first - mass)) < 1e-13 / root);
    }
  }
}

TEST_CASE("a filter keeps norms, and gives a polynomial no wavelets") {
  for (const int order : {min_order, 7, max_order}) {
    const Basis basis(order);
    Values node(basis.node_size());
    Values block(basis.block_size());
    std::iota(block.begin(), block.end(), 1);
    basis.set_block(node, 0, block);
    const auto squares = [&] {
      return std::inner_product(node.begin(), node.end(), node.begin(), 0.0);
    };
    const double before = squares();
    basis.unfilter(node);
    CHECK(squares() == doctest::Approx(before).epsilon(1e-13));
    CHECK(basis.evaluate(basis.block(node, 4), {0.2, 0.4, 0.8}) * std::sqrt(8) ==
          doctest::Approx(basis.evaluate(block, {0.6, 0.2, 0.4})).epsilon(1e-10));
    basis.filter(node);
    CHECK(basis.wavelet_product(node, node) < 1e-26 * before);
  }
}

TEST_CASE("the CPU projects, compresses, truncates and reconstructs a density") {
  Runtime runtime({.device = Path::cpu});
  const Basis basis(8);
  ProcessMap process_map(runtime);
  const Space space{basis, {{-8, -8, -8}, 16}, process_map, 10'000};
  constexpr double a = 3;
  const std::array centres{Centre{{0.3, -0.2, 1}, 2, a}};
  const std::array points{Point{0.3, -0.2, 1}, Point{0.8, -0.2, 1}};
  const double peak = 2 * std::pow(a / std::numbers::pi, 1.5);
  Tree tree = project(space, centres, 1e-9);
  for (const double tolerance : {0.0, 1e-5}) {
    const Index boxes = tree.box_count();
    compress(space, tree, Form::standard);
    truncate(space, tree, [&](Index /*level*/) { return tolerance; });
    CHECK((tree.box_count() < boxes) == (tolerance > 0));
    CHECK(std::abs(inner_product(space, tree, tree) - 2 * peak / std::sqrt(8)) < 1e-8);
    reconstruct(space, tree, tree.levels());
    const Values values = evaluate(space, tree, points);
    CHECK(std::abs(values[0] - peak) < 1e-6 + 100 * tolerance);
    CHECK(std::abs(values[1] - peak * std::exp(-a / 4)) < 1e-6 + 100 * tolerance);
  }
}

}  // namespace
}  // namespace scfree::coulomb
