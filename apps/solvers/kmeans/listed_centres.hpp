// The lists of shortlists.hpp for the CPU, where a vector measures a word's centres at once.
#pragma once

#include <cstdint>
#include <memory>

#include <scfree/block_function.hpp>

#include "solvers/kmeans/shortlists.hpp"
#include "solvers/tuned/sizes.hpp"

namespace scfree::kmeans {

template <class T>
class ListedCentres {
 public:
  static constexpr Index slots = ListFormat::max_labels_a_word;

  ListedCentres(Rows<const T> centres, Rows<const T> its_frame, Rows<const std::uint64_t> its_lists)
      : frame(its_frame),
        lists(its_lists),
        format(centres.rows),
        width_(centres.columns),
        coordinates_(std::make_unique_for_overwrite<T[]>(
            offset_of(lists.rows, tuned::ceil_div(centres.rows, slots)))) {
    const auto pack = [&](Index offset, const auto& label_of) {
      for (Index slot = 0; slot < slots; ++slot) {
        const T* centre = centres[label_of(slot)];
        for (Index j = 0; j < width_; ++j) coordinates_[offset + j * slots + slot] = centre[j];
      }
    };
    for (Index word = 0; word < lists.rows; ++word) {
      for (Index cell = 0; cell < lists.columns; ++cell) {
        const std::uint64_t labels = lists[0][cell] == ListFormat::crowded ? 0 : lists[word][cell];
        if (word > 0 && labels == 0) continue;
        pack(offset_of(word, cell), [&](Index slot) {
          return slot < format.labels_a_word ? format.label(labels, slot) : 0;
        });
      }
    }
    for (Index first = 0; first < centres.rows; first += slots) {
      pack(offset_of(lists.rows, first / slots),
           [&](Index slot) { return first + slot < centres.rows ? first + slot : 0; });
    }
  }

  /// The centres that a word names, axis by axis. Centre 0 fills the slots that are left, and
  /// changes nothing: it is either the first of the list or further than one that is in it.
  const T* coordinates(Index word, Index cell) const {
    return &coordinates_[offset_of(word, cell)];
  }
  /// The same of consecutive centres, from a multiple of `slots`.
  const T* coordinates_from(Index first) const { return coordinates(lists.rows, first / slots); }

  Rows<const T> frame;
  Rows<const std::uint64_t> lists;
  ListFormat format;

 private:
  Index offset_of(Index word, Index cell) const {
    return (word * lists.columns + cell) * width_ * slots;
  }

  Index width_;
  std::unique_ptr<T[]> coordinates_;
};

}  // namespace scfree::kmeans
