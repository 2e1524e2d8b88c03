#include "solvers/coulomb/convolution.hpp"

#include <algorithm>
#include <numbers>
#include <numeric>

#include "solvers/coulomb/legendre.hpp"

namespace scfree::coulomb {
namespace {

/// Makes the matrices of exp(−exponent (x − y)²) for boxes of width 1.
class MatrixMaker {
 public:
  explicit MatrixMaker(const Basis& basis)
      : basis_(basis), order_(basis.order()), edge_(2 * order_), moments_(2 * basis.order()) {
    correlate();
  }

  /// Between filtered nodes: a row is a function of the source, and a column one of the target.
  Values filtered(double exponent, int displacement) const {
    Values children(edge_ * edge_);
    for (int source = 0; source < 2; ++source) {
      for (int target = 0; target < 2; ++target) {
        const Values part = between_blocks(exponent / 4, 2 * displacement + target - source);
        for (Index j = 0; j < order_; ++j) {
          for (Index i = 0; i < order_; ++i)
            children[(source * order_ + j) * edge_ + target * order_ + i] =
                part[j * order_ + i] / 2;
        }
      }
    }
    return filter_and_transpose(filter_and_transpose(children));
  }

  /// About the greatest value of the function whose filtered coefficients are `row`. It is sampled
  /// at the children's ends, where polynomials peak.
  double peak(std::span<const double> row) const {
    double greatest = std::sqrt(2 * std::inner_product(row.begin(), row.end(), row.begin(), 0.0));
    for (const Values& end : ends_) {
      greatest = std::max(greatest,
                          std::abs(std::inner_product(row.begin(), row.end(), end.begin(), 0.0)));
    }
    return greatest;
  }

 private:
  /// ∫ φ_j(y) φ_i(y + z) dy is a polynomial in z on [0, 1], whose 2K coefficients this finds.
  void correlate() {
    const Quadrature outer(edge_);
    const Quadrature inner(order_);
    Values of_z(edge_);
    Values source(order_);
    Values target(order_);
    for (Index point = 0; point < edge_; ++point) {
      const double z = outer.points[point];
      Values overlap(order_ * order_);
      for (Index y = 0; y < order_; ++y) {
        legendre_values((1 - z) * inner.points[y], source);
        legendre_values((1 - z) * inner.points[y] + z, target);
        for (Index j = 0; j < order_; ++j) {
          for (Index i = 0; i < order_; ++i)
            overlap[j * order_ + i] += (1 - z) * inner.weights[y] * source[j] * target[i];
        }
      }
      legendre_values(z, of_z);
      for (Index p = 0; p < edge_; ++p) {
        for (Index pair = 0; pair < order_ * order_; ++pair)
          correlation_[p * order_ * order_ + pair] +=
              outer.weights[point] * of_z[p] * overlap[pair];
      }
    }
  }

  /// Negative z is positive z with the source and the target exchanged.
  Values between_blocks(double exponent, int displacement) const {
    const auto half = [&](double centre) {
      Values moments(edge_);
      moments_(exponent, centre, moments);
      Values sum(order_ * order_);
      for (Index p = 0; p < edge_; ++p) {
        for (Index pair = 0; pair < order_ * order_; ++pair)
          sum[pair] += moments[p] * correlation_[p * order_ * order_ + pair];
      }
      return sum;
    };
    Values matrix = half(-displacement);
    const Values backward = half(displacement);
    for (Index j = 0; j < order_; ++j) {
      for (Index i = 0; i < order_; ++i) matrix[j * order_ + i] += backward[i * order_ + j];
    }
    return matrix;
  }

  Values filter_and_transpose(const Values& matrix) const {
    const std::span two_scale = basis_.two_scale();
    Values product(matrix.size());
    for (Index j = 0; j < edge_; ++j) {
      for (Index other = 0; other < edge_; ++other) {
        const double value = matrix[j * edge_ + other];
        for (Index i = 0; i < edge_; ++i)
          product[other * edge_ + i] += value * two_scale[j * edge_ + i];
      }
    }
    return product;
  }

  /// The filtered functions at both ends of both children.
  std::vector<Values> values_at_ends() const {
    std::vector<Values> ends;
    Values child(order_);
    for (int end = 0; end < 4; ++end) {
      legendre_values(end % 2, child);
      Values& values = ends.emplace_back(edge_);
      for (Index j = 0; j < order_; ++j) {
        const std::span row = basis_.two_scale().subspan((end / 2 * order_ + j) * edge_, edge_);
        for (Index i = 0; i < edge_; ++i) values[i] += std::numbers::sqrt2 * child[j] * row[i];
      }
    }
    return ends;
  }

  const Basis& basis_;
  Index order_;
  Index edge_;
  GaussianMoments moments_;
  Values correlation_ = Values(edge_ * order_ * order_);
  std::vector<Values> ends_ = values_at_ends();
};

Peaks find_peaks(const MatrixMaker& maker, std::span<const Values> matrices, Index order) {
  const Index edge = 2 * order;
  Peaks peaks;
  Values row;
  for (Index j = 0; j < edge; ++j) {
    for (const Values& matrix : matrices) {
      row.assign(matrix.begin() + j * edge, matrix.begin() + (j + 1) * edge);
      peaks.whole.push_back(maker.peak(row));
      if (j < order) std::fill_n(row.begin(), order, 0);
      peaks.detail.push_back(j < order ? maker.peak(row) : peaks.whole.back());
    }
  }
  return peaks;
}

}  // namespace

Convolution::Convolution(const Space& space, GaussianSum kernel, int reach, bool reducible)
    : kernel_(std::move(kernel)), reach_(reach), peaks_(2 * reach + 1) {
  const MatrixMaker maker(space.basis);
  const int order = space.basis.order();
  const Index terms = kernel_.size();
  std::vector<Values> matrices(peaks_.size() * terms);
  space.process_map.for_each(std::ssize(matrices), [&](Index i) {
    matrices[i] = maker.filtered(kernel_.exponents[i % terms] * space.cube.side * space.cube.side,
                                 static_cast<int>(i / terms) - reach);
  });
  space.process_map.for_each(std::ssize(peaks_), [&](Index i) {
    peaks_[i] = find_peaks(maker, std::span(matrices).subspan(i * terms, terms), order);
  });

  const auto corners = [&](Index rows, int edge) {
    return tensor::Factors(space.process_map.batcher(), edge, static_cast<int>(matrices.size()),
                           reducible, [&](int factor, std::span<double> corner) {
                             for (Index j = 0; j < rows; ++j)
                               std::copy_n(&matrices[factor][j * 2 * order], edge,
                                           &corner[j * edge]);
                           });
  };
  whole_ = corners(Index{2} * order, 2 * order);
  scaling_ = corners(order, order);
  if (reducible) from_scaling_ = corners(order, 2 * order);
}

}  // namespace scfree::coulomb
