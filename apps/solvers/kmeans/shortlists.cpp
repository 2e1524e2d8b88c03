#include "solvers/kmeans/shortlists.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>
#include <vector>

#include <scfree/block_function.hpp>

#include "solvers/kmeans/sift.hpp"
#include "solvers/tuned/sizes.hpp"

namespace scfree::kmeans {
namespace {

constexpr Index cells_a_cluster = 32;
/// Within this many cells of the corner, a float places a point to a thousandth of a cell.
constexpr Index max_cells_an_axis = 4096;
/// A float numbers this many exactly.
constexpr Index max_cells_in_all = Index{1} << 24;
constexpr int shortest_capacity = 16;

using Cell = std::array<Index, max_axes>;

/// A box divides into `boxes_at_once` smaller ones, with this many along each axis.
Index parts_an_axis(Index width) { return width == 1 ? 64 : width == 2 ? 8 : 4; }

/// Square cells over the centres, and a margin of about half the distance between them.
struct Frame {
  std::array<double, max_axes> corner{};
  double density = 0;
  Cell cells{1, 1, 1};

  Index cell_count() const { return cells[0] * cells[1] * cells[2]; }
  Index number_of(const Cell& cell) const {
    return (cell[0] * cells[1] + cell[1]) * cells[2] + cell[2];
  }
};

template <class T>
std::optional<Frame> frame_around(std::span<const T> centres, Index width, Index max_cells) {
  std::array<double, max_axes> low{};
  std::array<double, max_axes> extent{};
  for (Index j = 0; j < width; ++j) {
    double high = low[j] = centres[j];
    for (Index i = j; i < std::ssize(centres); i += width) {
      low[j] = std::min<double>(low[j], centres[i]);
      high = std::max<double>(high, centres[i]);
    }
    extent[j] = high - low[j];
  }
  // Beyond these, squared distances in floats overflow or vanish.
  const double longest = std::ranges::max(extent);
  if (!(longest > 1e-10 && longest < 1e15)) return std::nullopt;

  const Index margins = parts_an_axis(width);
  Frame frame;
  for (Index across = std::min(max_cells, max_cells_an_axis) - margins - 1;;
       across -= 1 + across / 16) {
    frame.density = static_cast<T>(static_cast<double>(across) / longest);
    for (Index j = 0; j < width; ++j) {
      frame.cells[j] = std::lround(extent[j] * frame.density) + margins;
      const double length = static_cast<double>(frame.cells[j]) / frame.density;
      frame.corner[j] = static_cast<T>(low[j] + (extent[j] - length) / 2);
    }
    if (frame.cell_count() <= max_cells) return frame;
  }
}

/// The number of each centre's cell. Nothing if rounding has put one outside, or if so many share a
/// cell, as beside an outlier, that the lists would take long to write and be of no use.
std::optional<std::vector<Index>> cells_of(std::span<const Place> centres, const Frame& frame,
                                           Index width) {
  std::vector<Index> numbers;
  numbers.reserve(centres.size());
  std::vector<std::uint8_t> counts(frame.cell_count());
  for (const Place& centre : centres) {
    Cell cell{};
    for (Index j = 0; j < width; ++j) {
      cell[j] = static_cast<Index>(centre[j]);
      if (cell[j] < 0 || cell[j] >= frame.cells[j]) return std::nullopt;
    }
    if (++counts[numbers.emplace_back(frame.number_of(cell))] > shortest_capacity / 2)
      return std::nullopt;
  }
  return numbers;
}

/// Fills the lists by dividing the grid into ever smaller boxes, each with fewer candidates.
class ListWriter {
 public:
  ListWriter(const Frame& frame, Index width, std::span<const Place> centres,
             Array<std::uint64_t>& lists)
      : frame_(&frame),
        parts_(parts_an_axis(width)),
        centres_(centres),
        format_(std::ssize(centres)),
        words_{lists.write().data(), lists.rows(), lists.columns()} {
    for (Index box = 0; box < boxes_at_once; ++box) {
      for (Index j = 0, rest = box; j < width; ++j, rest /= parts_) {
        offsets_[box][j] = rest % parts_;
        middles_[j][box] = static_cast<float>(offsets_[box][j]) + 0.5F;
      }
    }
  }

  void write() const {
    Index side = 1;
    while (side * parts_ < std::ranges::max(frame_->cells)) side *= parts_;
    std::vector<int> all(centres_.size());
    std::iota(all.begin(), all.end(), 0);
    divide({}, side, all);
  }

 private:
  /// Handles the box at `corner`, as parts of `side` cells along each axis.
  void divide(const Cell& corner, Index side, std::span<const int> candidates) const {
    std::vector<Place> places;
    places.reserve(candidates.size());
    for (const int candidate : candidates) {
      Place& place = places.emplace_back(centres_[candidate]);
      for (Index j = 0; j < max_axes; ++j)
        place[j] = (place[j] - static_cast<float>(corner[j])) / static_cast<float>(side);
    }
    const std::vector<std::uint64_t> boxes = sift(middles_, places);
    if (side == 1) return pack(corner, candidates, boxes);

    std::vector<int> kept;
    for (Index box = 0; box < boxes_at_once; ++box) {
      const std::optional<Cell> part = part_of(corner, side, box);
      if (!part) continue;
      kept.resize(candidates.size());
      std::size_t count = 0;
      for (std::size_t i = 0; i < candidates.size(); ++i) {
        kept[count] = candidates[i];
        count += boxes[i] >> box & 1;
      }
      divide(*part, side / parts_, std::span(kept).first(count));
    }
  }

  void pack(const Cell& corner, std::span<const int> candidates,
            std::span<const std::uint64_t> boxes) const {
    // From the last candidate down, each label pushes those after it up.
    std::array<std::uint64_t, boxes_at_once> firsts{};
    std::array<int, boxes_at_once> lengths{};
    for (Index i = std::ssize(candidates) - 1; i >= 0; --i) {
      for (std::uint64_t left = boxes[i]; left != 0; left &= left - 1) {
        const int box = std::countr_zero(left);
        firsts[box] = firsts[box] << format_.label_bits | candidates[i];
        ++lengths[box];
      }
    }
    for (Index box = 0; box < boxes_at_once; ++box) {
      const std::optional<Cell> cell = part_of(corner, 1, box);
      if (!cell) continue;
      const Index number = frame_->number_of(*cell);
      if (lengths[box] <= format_.labels_a_word) {
        words_[0][number] = firsts[box];
      } else if (lengths[box] > format_.labels_a_word * format_.words) {
        words_[0][number] = words_[1][number] = ListFormat::crowded;
      } else {
        for (int i = 0, length = 0; length < lengths[box]; ++i) {
          if ((boxes[i] >> box & 1) == 0) continue;
          const auto [word, place] = std::div(length++, format_.labels_a_word);
          words_[word][number] |= std::uint64_t(candidates[i]) << place * format_.label_bits;
        }
      }
    }
  }

  /// The corner of a part, unless it is beyond the grid.
  std::optional<Cell> part_of(Cell corner, Index side, Index box) const {
    for (Index j = 0; j < max_axes; ++j) {
      corner[j] += offsets_[box][j] * side;
      if (corner[j] >= frame_->cells[j]) return std::nullopt;
    }
    return corner;
  }

  const Frame* frame_;
  Index parts_;
  std::span<const Place> centres_;
  ListFormat format_;
  Rows<std::uint64_t> words_;
  std::array<Cell, boxes_at_once> offsets_{};
  BoxMiddles middles_{};
};

}  // namespace

ListFormat::ListFormat(Index clusters)
    : label_bits(static_cast<int>(std::bit_width(static_cast<std::uint64_t>(clusters - 1)))),
      labels_a_word(std::min(64 / label_bits, max_labels_a_word)),
      words(static_cast<int>(tuned::ceil_div(shortest_capacity, labels_a_word))) {}

template <class T>
std::optional<Shortlists<T>> make_shortlists(Runtime& runtime, std::span<const T> centres,
                                             Index width, Index points) {
  const Index clusters = std::ssize(centres) / width;
  if (width > max_axes || clusters < fewest_listed_clusters ||
      points < clusters * fewest_points_a_cluster)
    return std::nullopt;
  // A device's kernel is built for the table's shape, so that does not follow the centres.
  const Index max_cells =
      std::min(tuned::round_up(clusters * cells_a_cluster, 4096), max_cells_in_all);
  const std::optional<Frame> frame = frame_around(centres, width, max_cells);
  if (!frame) return std::nullopt;

  std::vector<Place> places(clusters);
  for (Index i = 0; i < std::ssize(centres); ++i) {
    places[i / width][i % width] =
        static_cast<float>((centres[i] - frame->corner[i % width]) * frame->density);
  }
  const std::optional<std::vector<Index>> homes = cells_of(places, *frame, width);
  if (!homes) return std::nullopt;

  Shortlists<T> made{{runtime, Shortlists<T>::frame_rows, width},
                     {runtime, ListFormat(clusters).words, max_cells}};
  ListWriter(*frame, width, places, made.lists).write();
  // The points are where the centres are.
  const std::span<const std::uint64_t> firsts = made.lists.read({0, 1});
  if (std::ranges::any_of(*homes, [&](Index cell) { return firsts[cell] == ListFormat::crowded; }))
    return std::nullopt;

  const Rows<T> rows{made.frame.write().data(), made.frame.rows(), width};
  for (Index j = 0; j < width; ++j) {
    rows[Shortlists<T>::corner][j] = static_cast<T>(frame->corner[j]);
    rows[Shortlists<T>::density][j] = static_cast<T>(frame->density);
    rows[Shortlists<T>::cells][j] = static_cast<T>(frame->cells[j]);
  }
  return made;
}

template std::optional<Shortlists<float>> make_shortlists(Runtime&, std::span<const float>, Index,
                                                          Index);
template std::optional<Shortlists<double>> make_shortlists(Runtime&, std::span<const double>, Index,
                                                           Index);

}  // namespace scfree::kmeans
