// The nearest centres of wide points, through a matrix product.
//
// As in screen.hpp, the scores |c|² − 2 x·c only screen the centres, with x and c taken from an
// origin among the centres and scaled to the range of a device's matrix instructions. Where
// rounding leaves the winner in doubt, the rivals are measured by their differences, and so is
// every distance and sum that is reported.
#pragma once

#include <span>

#include <scfree/array.hpp>
#include <scfree/function.hpp>

namespace scfree::kmeans {

/// The centres in a panel; there are a whole number of pairs of panels.
inline constexpr Index panel_centres = 64;

/// A row of these tables is one column of one panel's centres.
template <class T>
struct Panels {
  /// For each panel, the rows of −2c and then one of |c|². What fills the last panels never wins.
  Array<float> scores;
  /// The same shape, with the centres as they are.
  Array<T> coordinates;
  Array<T> origin;
  T scale = 1;
  float radius = 0;      ///< The greatest |c|.
  float min_square = 0;  ///< The least squared distance above 0 that `T` holds, as a score.
};

template <class T>
Panels<T> make_panels(Runtime& runtime, std::span<const T> centres, Index width);

// How far above the `least` score a nearer centre's can lie, for a point with |x|² = `square`. A
// rival has |c| <= |x| + the distance. A score is off by at most width + 72 half-ulps of the sum of
// its products' magnitudes, and by 2⁻²⁴ in each factor. Overflow gives NaN or infinity.
SCFREE_HELPER(float, score_doubt, (float least, float square, float radius, int width), {
  const float length = sqrt(square);
  const float reach = min(1.1f * (length + sqrt(abs(square + least))), radius);
  const float relative = (width + 72) * reach * (2 * length + reach);
  return 0x1p-23f * (relative + sqrt((float)width) * (length + 2 * reach + 1));
});

// How much further above it a centre's can lie whose distance, as measured by differences, rounds
// to no more. That matters for outliers and for subnormal squares. Workers measure different
// rivals, so in reproducible mode these count too: each then finds the first of all the least
// measured.
SCFREE_HELPER(float, distance_doubt, (float least, float square, float min_square, int width),
              { return 2 * (width + 2) * (0x1p-23f * abs(square + least) + min_square); });

}  // namespace scfree::kmeans
