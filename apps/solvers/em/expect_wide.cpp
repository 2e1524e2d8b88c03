#include "solvers/em/expect_wide.hpp"

#include <scfree/reduce.hpp>

namespace scfree::em {
namespace {

// The model and the totals are laid out as shape.hpp says. A first turn over the components finds
// the sum of their densities, and a second shares the point out.
SCFREE_FUNCTION(expect_point,
                (In<real> point, Table<real> model, int factor_at, int peak_at, int hard,
                 Out<int> label, Sum<real> totals, Sum<real> log_likelihood),
                {
                  const int width = columns(point);
                  real greatest = -INFINITY;
                  real total = 0;
                  int likeliest = 0;
                  for (int turn = 0; turn < (columns(label) > 0 ? 1 : 2); ++turn) {
                    for (int c = 0; c < rows(model); ++c) {
                      real squares = 0;
                      for (int j = 0; j < width; ++j) {
                        const real whitened =
                            (point[j] - at(model, c, j)) * at(model, c, factor_at + j);
                        squares += whitened * whitened;
                      }
                      const real density = at(model, c, peak_at) - squares / 2;
                      const real ratio = exp(-abs(density - greatest));
                      if (turn == 0) {
                        total = select(density > greatest, total * ratio + 1, total + ratio);
                        likeliest = select(density > greatest, c, likeliest);
                        greatest = max(greatest, density);
                        continue;
                      }
                      const real share = select(hard, (real)(c == likeliest), ratio / total);
                      const long first = (long)c * (2 * width + 1);
                      for (int j = 0; share > 0 && j < width; ++j) {
                        const real gap = point[j] - at(model, c, j);
                        emit(totals, first + j, share * gap * gap);
                        emit(totals, first + width + j, share * gap);
                      }
                      emit(totals, first + 2L * width, share);
                    }
                  }
                  emit(log_likelihood, 0, greatest + log(total));
                  if (columns(label) > 0) label[0] = likeliest;
                });

}  // namespace

template <class T>
void expect_wide(Runtime& runtime, const Array<T>& points, const Array<T>& model, bool hard,
                 Array<int>& labels, Expectation& expected) {
  reduce(runtime, expect_point, points.rows(), points, model, expected.shape.factor_at(),
         expected.shape.peak_at(), hard ? 1 : 0, labels, expected.totals, expected.log_likelihood);
}

template void expect_wide(Runtime&, const Array<float>&, const Array<float>&, bool, Array<int>&,
                          Expectation&);
template void expect_wide(Runtime&, const Array<double>&, const Array<double>&, bool, Array<int>&,
                          Expectation&);

}  // namespace scfree::em
