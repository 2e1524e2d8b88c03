// A shortcut to the nearest of many centres in up to three dimensions.
//
// A grid covers the centres, and each of its cells lists those that can be nearest to a point in
// it: about four. A point outside the grid, or in a cell whose list is too long, tries them all.
// The labels are the same.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include <scfree/array.hpp>

namespace scfree::kmeans {

/// With less, the lists do not pay.
inline constexpr Index fewest_listed_clusters = 64;
inline constexpr Index fewest_points_a_cluster = 2048;

/// A list is labels in rising order, packed into words from their low bits, and then zeros.
struct ListFormat {
  /// The first two words of a list that is too long. No labels in rising order give it.
  static constexpr std::uint64_t crowded = ~std::uint64_t{0};

  static constexpr int max_labels_a_word = 8;

  explicit ListFormat(Index clusters);

  Index label(std::uint64_t word, Index slot) const {
    return static_cast<Index>(word >> slot * label_bits) & ((Index{1} << label_bits) - 1);
  }

  int label_bits;
  int labels_a_word;
  int words;
};

template <class T>
struct Shortlists {
  /// Along each axis: the grid's corner, the cells in a unit of length, and the number of cells.
  enum FrameRow { corner, density, cells, frame_rows };

  Array<T> frame;
  /// Row i has the word i of each cell's list, so the words that most points read lie together.
  Array<std::uint64_t> lists;
};

/// Nothing where they do not pay: for few centres, few points a centre, or centres in tight knots.
template <class T>
std::optional<Shortlists<T>> make_shortlists(Runtime& runtime, std::span<const T> centres,
                                             Index width, Index points);

}  // namespace scfree::kmeans
