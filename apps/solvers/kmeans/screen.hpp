// A device's shortcut to the nearest centre of a narrow point.
//
// The score |c|² − 2 x·c orders the centres as their distances from x do, in half the arithmetic,
// but it cancels. So it only screens them, in batches: the best batch is measured exactly, and so
// is every centre if rounding could have put the second best behind it. The labels are the same.
#pragma once

#include <span>

#include <scfree/array.hpp>

namespace scfree::kmeans {

/// The centres in a batch, or 0 where screening does not pay.
int screen_batch(Index clusters, Index width);

/// A row (−2c, |c|²) for each centre, then rows that never win up to a whole batch, then the origin
/// that c and x are measured from.
template <class T>
Array<float> make_screen(Runtime& runtime, std::span<const T> centres, Index width);

}  // namespace scfree::kmeans
