#include "solvers/coulomb/screen.hpp"

#include <algorithm>
#include <numeric>

#include "solvers/coulomb/legendre.hpp"

namespace scfree::coulomb {
namespace {

using SliceSquares = std::array<std::array<double, max_polynomials>, 3>;

SliceSquares slice_squares(std::span<const double> source, Index edge) {
  SliceSquares squares{};
  for (Index i = 0; i < edge; ++i) {
    for (Index j = 0; j < edge; ++j) {
      double row = 0;
      for (Index k = 0; k < edge; ++k) {
        const double value = source[(i * edge + j) * edge + k];
        row += value * value;
        squares[2][k] += value * value;
      }
      squares[0][i] += row;
      squares[1][j] += row;
    }
  }
  return squares;
}

}  // namespace

int reach_of(double norm, double width, int order, double tolerance) {
  constexpr double margin = 4;
  // The source's charge is at most norm × width^1.5.
  const double potential = margin * norm * std::sqrt(width);
  if (potential <= tolerance) return -1;
  // The detail is what K degrees leave of a function with a pole `reach` widths beyond the box.
  const auto detail_beyond = [&](int reach) {
    const double pole = 2 * reach + 1;
    return potential / reach * std::pow(pole + std::sqrt(pole * pole - 1), -order);
  };
  int reach = 1;
  while (detail_beyond(reach) > tolerance) ++reach;
  return reach;
}

Screen::Screen(const Space& space, const Convolution& convolution, Index level,
               std::span<const double> source, int reach)
    : convolution_(&convolution), order_(space.basis.order()), is_root_(level == 0), reach_(reach) {
  const Index edge = std::ssize(source) == space.basis.block_size() ? order_ : 2 * order_;
  const SliceSquares squares = slice_squares(source, edge);
  const double total = std::accumulate(squares[0].begin(), squares[0].end(), 0.0);
  if (total == 0) return;

  // The terms before these are so wide that they have no detail at this level.
  const GaussianSum& kernel = convolution.kernel();
  const double width = space.cube.width(level);
  for (Index term = level * kernel.terms_per_octave; term < kernel.size(); ++term)
    weights_.push_back(kernel.weights[term] * width * width * width);
  count_ = std::ssize(weights_);
  scale_ = std::sqrt(total) / std::pow(width, 1.5);

  peaks_.resize(start_of(3, -reach));
  for (int axis = 0; axis < 3; ++axis) {
    for (int displacement = -reach; displacement <= reach; ++displacement) {
      const Peaks& matrices = convolution.peaks(displacement);
      double* whole = peaks_.data() + start_of(axis, displacement);
      double* detail = whole + count_;
      double* wavelets = detail + count_;
      const auto add = [&](Index j, const Values& table, double* sums) {
        const double share = std::sqrt(squares[axis][j] / total);
        const double* row = &table[j * kernel.size()];
        for (Index i = 0; i < count_; ++i) sums[i] += share * row[i];
      };
      for (Index j = order_; j < edge; ++j) add(j, matrices.whole, wavelets);
      std::copy_n(wavelets, count_, whole);
      std::copy_n(wavelets, count_, detail);
      for (Index j = 0; j < order_; ++j) {
        add(j, matrices.whole, whole);
        add(j, matrices.detail, detail);
      }
    }
  }
}

std::array<Screen::AxisPeaks, 3> Screen::peaks(const Displacement& by) const {
  std::array<AxisPeaks, 3> along{};
  for (int axis = 0; axis < 3; ++axis) {
    const double* first = peaks_.data() + start_of(axis, by[axis]);
    along[axis] = {first, first + count_, first + 2 * count_};
  }
  return along;
}

double Screen::from_wavelets(const Displacement& by) const {
  const auto [x, y, z] = peaks(by);
  double sum = 0;
  for (Index i = 0; i < count_; ++i) {
    sum += weights_[i] * (x.wavelets[i] * y.whole[i] * z.whole[i] +
                          x.whole[i] * (y.wavelets[i] * z.whole[i] + y.whole[i] * z.wavelets[i]));
  }
  return scale_ * sum;
}

std::span<tensor::Term> Screen::list_terms(const Displacement& by, double tolerance, Source source,
                                           std::vector<tensor::Term>& terms) const {
  const auto [x, y, z] = peaks(by);
  const std::size_t first = terms.size();
  for (int i = 0; i < count_; ++i) {
    // A difference of two products is a sum of products that each have one difference.
    const double peak =
        is_root_ ? x.whole[i] * y.whole[i] * z.whole[i]
                 : x.detail[i] * y.whole[i] * z.whole[i] +
                       x.whole[i] * (y.detail[i] * z.whole[i] + y.whole[i] * z.detail[i]);
    if (scale_ * weights_[i] * peak <= tolerance) continue;
    const auto factor = [&](int axis) { return convolution_->factor(by[axis], i); };
    terms.push_back(
        {weights_[i], source.tensor, source.corner, {}, {factor(0), factor(1), factor(2)}});
  }
  return std::span(terms).subspan(first);
}

void Screen::reduce(std::span<tensor::Term> terms, const Displacement& by,
                    const tensor::Factors& factors, double tolerance) const {
  const std::array<AxisPeaks, 3> along = peaks(by);
  for (tensor::Term& term : terms) {
    const int i = term.factors[0] - convolution_->factor(by[0], 0);
    for (int axis = 0; axis < 3; ++axis) {
      // What a rank leaves out has high degrees, whose peaks are about K times their norm.
      const double gain = order_ * scale_ * std::abs(term.weight) * along[(axis + 1) % 3].whole[i] *
                          along[(axis + 2) % 3].whole[i];
      term.ranks[axis] = factors.rank(term.factors[axis], tolerance / gain);
    }
  }
}

}  // namespace scfree::coulomb
