#include "solvers/coulomb/basis.hpp"

#include <algorithm>
#include <numbers>
#include <numeric>

#include "solvers/coulomb/legendre.hpp"
#include "solvers/tensor/transform_cpu.hpp"

namespace scfree::coulomb {
namespace {

Values transposed(const Values& matrix, Index edge) {
  Values result(matrix.size());
  for (Index i = 0; i < edge; ++i) {
    for (Index j = 0; j < edge; ++j) result[j * edge + i] = matrix[i * edge + j];
  }
  return result;
}

void orthonormalize_rows(Values& matrix, Index edge) {
  for (auto row = matrix.begin(); row != matrix.end(); row += edge) {
    // The second pass removes what the first one's rounding leaves.
    for (int pass = 0; pass < 2; ++pass) {
      for (auto earlier = matrix.begin(); earlier != row; earlier += edge) {
        const double part = std::inner_product(row, row + edge, earlier, 0.0);
        for (Index i = 0; i < edge; ++i) row[i] -= part * earlier[i];
      }
      const double length = std::sqrt(std::inner_product(row, row + edge, row, 0.0));
      for (Index i = 0; i < edge; ++i) row[i] /= length;
    }
  }
}

/// Projects the first 2K polynomials onto the two halves. The first K lose nothing, and what the
/// others add are wavelets, each with one more vanishing moment than the last.
Values make_two_scale(int order) {
  const Index edge = 2 * order;
  const Quadrature rule(2 * order);
  Values rows(edge * edge);
  Values whole(edge);
  Values half(order);
  for (Index point = 0; point < edge; ++point) {
    legendre_values(rule.points[point], half);
    const double weight = rule.weights[point] / std::numbers::sqrt2;
    for (int side = 0; side < 2; ++side) {
      legendre_values((rule.points[point] + side) / 2, whole);
      for (Index i = 0; i < edge; ++i) {
        for (Index j = 0; j < order; ++j)
          rows[i * edge + side * order + j] += weight * whole[i] * half[j];
      }
    }
  }
  orthonormalize_rows(rows, edge);
  return transposed(rows, edge);
}

Values with_transpose(Values matrix, Index edge) {
  const Values second = transposed(matrix, edge);
  matrix.insert(matrix.end(), second.begin(), second.end());
  return matrix;
}

}  // namespace

Basis::Basis(int order)
    : order_(order),
      two_scale_(make_two_scale(order)),
      filters_(2 * order, with_transpose(two_scale_, 2 * order), false) {}

void Basis::transform(std::span<double> node, int factor) const {
  thread_local Values given;
  given.assign(node.begin(), node.end());
  const tensor::Term term{
      .weight = 1, .tensor = 0, .corner = 0, .ranks = {}, .factors = {factor, factor, factor}};
  tensor::transform_on_cpu({.edge = 2 * order_}, std::span(&term, 1), given.data(),
                           filters_.table().read().data(), node.data());
}

template <class Visit>
void Basis::for_rows(int octant, const Visit& visit) const {
  const Index k = order_;
  for (Index i = 0; i < k; ++i) {
    for (Index j = 0; j < k; ++j) {
      const Index row = (half_of(octant, 0) * k + i) * 2 * k + half_of(octant, 1) * k + j;
      visit((row * 2 + half_of(octant, 2)) * k, (i * k + j) * k);
    }
  }
}

Values Basis::block(std::span<const double> node, int octant) const {
  Values block(block_size());
  for_rows(octant, [&](Index from, Index to) { std::copy_n(&node[from], order_, &block[to]); });
  return block;
}

void Basis::set_block(std::span<double> node, int octant, std::span<const double> block) const {
  for_rows(octant, [&](Index to, Index from) { std::copy_n(&block[from], order_, &node[to]); });
}

void Basis::add_block(std::span<double> node, int octant, std::span<const double> block) const {
  for_rows(octant, [&](Index to, Index from) {
    for (Index i = 0; i < order_; ++i) node[to + i] += block[from + i];
  });
}

void Basis::add_wavelets(std::span<double> node, std::span<const double> other) const {
  Index next = 0;
  const auto add_up_to = [&](Index end) {
    for (Index i = next; i < end; ++i) node[i] += other[i];
    next = end + order_;
  };
  for_rows(0, [&](Index row, Index /*in_block*/) { add_up_to(row); });
  add_up_to(node_size());
}

double Basis::wavelet_product(std::span<const double> a, std::span<const double> b) const {
  double sum = 0;
  for (int octant = 1; octant < octants; ++octant) {
    for_rows(octant, [&](Index row, Index /*in_block*/) {
      sum += std::inner_product(&a[row], &a[row] + order_, &b[row], 0.0);
    });
  }
  return sum;
}

double Basis::evaluate(std::span<const double> block, const Point& point) const {
  std::array<std::array<double, max_polynomials>, 3> along{};
  for (int axis = 0; axis < 3; ++axis)
    legendre_values(point[axis], std::span(along[axis]).first(order_));
  double sum = 0;
  auto row = block.begin();
  for (int i = 0; i < order_; ++i) {
    for (int j = 0; j < order_; ++j, row += order_)
      sum += along[0][i] * along[1][j] * std::inner_product(row, row + order_, &along[2][0], 0.0);
  }
  return sum;
}

double Basis::remainder(std::span<const double> block) const {
  std::array<double, max_polynomials> peak{};
  legendre_values(1, std::span(peak).first(order_));
  // The most that the functions whose highest degree is n can add up to.
  std::array<double, max_polynomials> shell{};
  auto value = block.begin();
  for (int i = 0; i < order_; ++i) {
    for (int j = 0; j < order_; ++j) {
      for (int k = 0; k < order_; ++k)
        shell[std::max({i, j, k})] += std::abs(*value++) * peak[i] * peak[j] * peak[k];
    }
  }
  // Degrees go in pairs, since symmetry can empty every other one.
  const double last = shell[order_ - 1] + shell[order_ - 2];
  const double before = shell[order_ - 3] + shell[order_ - 4];
  const double decay = last < before ? std::sqrt(last / before) : 1;
  return decay * std::max(shell[order_ - 1], decay * shell[order_ - 2]);
}

}  // namespace scfree::coulomb
