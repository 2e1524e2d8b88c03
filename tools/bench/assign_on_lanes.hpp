// The assignment pass of k-means, as a user would write it by hand.
#pragma once

#include <scfree/scfree.hpp>

namespace scfree::bench {

SCFREE_LANE_FUNCTION(assign_on_lanes,
                     (In<float> point, Table<float> centres, Sum<float> sums, Sum<int> sizes,
                      Sum<float> sse),
                     {
                       Float least = INFINITY;
                       Int nearest = 0;
                       for (int c = 0; c < rows(centres); ++c) {
                         Float square = 0;
                         for (int j = 0; j < columns(point); ++j) {
                           const Float difference = point[j] - at(centres, c, j);
                           square = fma(difference, difference, square);
                         }
                         nearest = select(square < least, c, nearest);
                         least = min(least, square);
                       }
                       for (int j = 0; j < columns(point); ++j) {
                         emit(sums, nearest * columns(point) + j, point[j]);
                       }
                       emit(sizes, nearest, 1);
                       emit(sse, 0, least);
                     });

}  // namespace scfree::bench
