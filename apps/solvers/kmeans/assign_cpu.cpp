#include "solvers/kmeans/assign_cpu.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <tuple>
#include <utility>
#include <vector>

#include "solvers/kmeans/label_hash.hpp"
#include "solvers/kmeans/shortlists.hpp"
#include "solvers/kmeans/sift.hpp"
#include "solvers/tuned/highway.hpp"
#include "solvers/tuned/sizes.hpp"

#define HWY_TARGET_INCLUDE "solvers/kmeans/assign_cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "solvers/tuned/fused.hpp"

HWY_BEFORE_NAMESPACE();
namespace scfree::kmeans::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using tuned::HWY_NAMESPACE::multiply_add;

constexpr int any_width = 0;
constexpr Index widest_run = 8;

/// Some vectors' worth of consecutive points, a point a lane. A fixed width keeps them in
/// registers.
template <class T, int FixedWidth>
class Block {
  using Reals = hn::ScalableTag<T>;
  using Integers = hn::RebindToSigned<Reals>;
  using Label = hn::TFromD<Integers>;
  /// Enough independent sums to hide the latency of a multiply-add.
  static constexpr Index vectors = 4;
  static constexpr Index lanes = hn::MaxLanes(Reals{});
  static constexpr Index line_values = 64 / sizeof(T);
  /// Points that are not in registers are loaded for two centres.
  static constexpr Index centres_at_once = FixedWidth == any_width ? 2 : 1;

  static constexpr Index slots = ListedCentres<T>::slots;
  using Slots = hn::CappedTag<T, slots>;
  static constexpr Index slot_lanes = hn::MaxLanes(Slots{});
  /// Of a point from the centres in some slots.
  using Squares = std::array<hn::Vec<Slots>, slots / slot_lanes>;

 public:
  static constexpr Index capacity = vectors * lanes;

  explicit Block(const CpuTask<T>& task)
      : task_(&task), columns_(tuned::round_up(width(), lanes)) {}

  /// Transposes `rows`. The lanes beyond them keep earlier points, whose results go unused.
  HWY_INLINE void load(Range rows) {
    rows_ = rows;
    const T* points = task_->points[rows.begin];
    // A tile's vectors reach into the rows that follow it.
    if (FixedWidth == any_width && rows.end + lanes <= task_->rows.end) {
      for (Index i = 0; i < capacity; i += lanes) {
        for (Index j = 0; j < width(); j += lanes) load_tile(points + i * width() + j, i, j);
      }
      return;
    }
    for (Index i = 0; i < rows.size(); ++i) {
      for (Index j = 0; j < width(); ++j) columns_[j].values[i] = points[i * width() + j];
    }
  }

  HWY_INLINE void find_nearest() {
    std::array<hn::Vec<Reals>, vectors> least;
    std::array<hn::Vec<Integers>, vectors> nearest;
    least.fill(hn::Set(Reals{}, std::numeric_limits<T>::infinity()));
    nearest.fill(hn::Zero(Integers{}));
    for (Index first = 0; first < task_->centres.rows; first += centres_at_once) {
      if (FixedWidth == any_width) prefetch(first / centres_at_once);
      const auto squares = squared_distances(first);
      for (Index c = 0; c < centres_at_once; ++c) {
        const auto label = hn::Set(Integers{}, static_cast<Label>(first + c));
        for (Index v = 0; v < vectors; ++v) {
          const auto nearer = hn::RebindMask(Integers{}, hn::Lt(squares[c][v], least[v]));
          nearest[v] = hn::IfThenElse(nearer, label, nearest[v]);
          least[v] = hn::Min(squares[c][v], least[v]);
        }
      }
    }
    for (Index v = 0; v < vectors; ++v) {
      hn::StoreU(least[v], Reals{}, &distances_[v * lanes]);
      hn::StoreU(nearest[v], Integers{}, &labels_[v * lanes]);
    }
  }

  /// In short loops, of which the processor overlaps more turns than of one long one.
  HWY_INLINE void find_nearest_listed() {
    const ListedCentres<T>& listed = *task_->listed;
    const ListFormat format = listed.format;
    const Rows<const std::uint64_t> lists = listed.lists;
    const Index count = rows_.size();
    const std::array<Label, capacity> cells = find_cells();

    std::array<Squares, capacity> squares;
    std::array<Index, capacity> unfinished;
    Index unfinished_count = 0;
    for (Index i = 0; i < count; ++i) {
      const Index cell = std::max<Index>(cells[i], 0);
      squares[i] = squares_from(listed.coordinates(0, cell), i);
      unfinished[unfinished_count] = i;
      unfinished_count += Index{cells[i] < 0} | Index{lists[1][cell] != 0};
    }
    for (Index i = 0; i < count; ++i) std::tie(distances_[i], labels_[i]) = least_of(squares[i]);
    for (Index i = 0; i < count; ++i)
      labels_[i] =
          static_cast<Label>(format.label(lists[0][std::max<Index>(cells[i], 0)], labels_[i]));

    for (const Index i : std::span(unfinished).first(unfinished_count)) {
      const auto try_centres = [&](const T* coordinates, const auto& label_of) {
        const auto [square, slot] = least_of(squares_from(coordinates, i));
        labels_[i] = square < distances_[i] ? static_cast<Label>(label_of(slot)) : labels_[i];
        distances_[i] = std::min(distances_[i], square);
      };
      if (cells[i] < 0 || lists[0][cells[i]] == ListFormat::crowded) {
        distances_[i] = std::numeric_limits<T>::infinity();
        for (Index first = 0; first < task_->centres.rows; first += slots)
          try_centres(listed.coordinates_from(first), [&](Index slot) { return first + slot; });
        continue;
      }
      for (Index word = 1; word < lists.rows && lists[word][cells[i]] != 0; ++word) {
        try_centres(listed.coordinates(word, cells[i]),
                    [&](Index slot) { return format.label(lists[word][cells[i]], slot); });
      }
    }
  }

  HWY_INLINE void add_to_totals() const {
    if constexpr (FixedWidth == any_width) {
      add_offsets_in_runs<widest_run>(0);
    } else {
      add_offsets<FixedWidth>(0);
    }
    task_->sse.add(0, std::span(distances_).first(rows_.size()));
  }

  /// In a loop of its own, which the compiler can vectorize.
  HWY_INLINE void add_to_fingerprint() const {
    std::uint64_t sum = 0;
    for (Index i = 0; i < rows_.size(); ++i) {
      sum += label_hash(static_cast<std::uint64_t>(rows_.begin + i),
                        static_cast<std::uint64_t>(labels_[i]));
    }
    task_->fingerprint[0] += sum;
  }

  HWY_INLINE void store_outputs() const {
    if (task_->labels.columns > 0) {
      std::copy_n(labels_.begin(), rows_.size(), task_->labels[rows_.begin]);
    }
    if (task_->distances.columns > 0) {
      std::copy_n(distances_.begin(), rows_.size(), task_->distances[rows_.begin]);
    }
  }

 private:
  struct alignas(lanes * sizeof(T)) Column {
    std::array<T, capacity> values{};
  };

  HWY_INLINE Index width() const {
    return FixedWidth == any_width ? task_->points.columns : FixedWidth;
  }

  /// Of `Length` columns. The first of them also count the points.
  template <Index Length>
  HWY_INLINE void add_offsets(Index first) const {
    const Sums<T> sums = task_->offsets;
    const std::span<Index> sizes = task_->sizes;
    const Index columns = width();
    const T* point = task_->points[rows_.begin] + first;
    const T* centres = task_->centres.values;
    for (const Label label : std::span(labels_).first(rows_.size())) {
      const Index key = label * columns + first;
      std::array<T, Length> offsets;
      for (Index j = 0; j < Length; ++j) offsets[j] = point[j] - centres[key + j];
      sums.add_across(key, Length, [&](Index j) { return offsets[j]; });
      if (first == 0) ++sizes[label];
      point += columns;
    }
  }

  /// Runs whose lengths are constant powers of two are whole vectors, with no loop around them.
  template <Index Length>
  HWY_INLINE void add_offsets_in_runs(Index first) const {
    for (; first + Length <= width(); first += Length) add_offsets<Length>(first);
    if constexpr (Length > 1) add_offsets_in_runs<Length / 2>(first);
  }

  /// Transposes a square of values, whose first is that of a point and a column of the block.
  HWY_INLINE void load_tile(const T* values, Index point, Index column) {
    std::array<hn::Vec<Reals>, lanes> tile;
    for (Index i = 0; i < lanes; ++i) tile[i] = hn::LoadU(Reals{}, values + i * width());
#if HWY_TARGET != HWY_SCALAR
    HWY_UNROLL(4)
    for (Index sorted = 1; sorted < lanes; sorted *= 2) {
      const auto mixed = tile;
      for (Index i = 0; i < lanes / 2; ++i) {
        tile[i] = hn::ConcatEven(Reals{}, mixed[2 * i + 1], mixed[2 * i]);
        tile[lanes / 2 + i] = hn::ConcatOdd(Reals{}, mixed[2 * i + 1], mixed[2 * i]);
      }
    }
#endif
    for (Index j = 0; j < lanes; ++j)
      hn::Store(tile[j], Reals{}, &columns_[column + j].values[point]);
  }

  /// Starts to fetch a part of the block after the next, if the task has that.
  HWY_INLINE void prefetch(Index part) const {
    if (rows_.end + 2 * capacity > task_->rows.end) return;
    const T* values = task_->points[rows_.end + capacity];
    const Index end = std::min((part + 1) * prefetched_at_once_, capacity * width());
    for (Index i = part * prefetched_at_once_; i < end; i += line_values)
      __builtin_prefetch(values + i);
  }

  /// From differences: expanding the square would be faster, and cancel for nearby points. Centres
  /// beyond the last repeat it, and so are never nearer.
  HWY_INLINE auto squared_distances(Index first) const {
    std::array<std::array<hn::Vec<Reals>, vectors>, centres_at_once> squares;
    std::array<const T*, centres_at_once> centres;
    for (Index c = 0; c < centres_at_once; ++c) {
      squares[c].fill(hn::Zero(Reals{}));
      centres[c] = task_->centres.values + std::min(first + c, task_->centres.rows - 1) * width();
    }
    for (Index j = 0; j < width(); ++j) {
      for (Index v = 0; v < vectors; ++v) {
        const auto points = hn::Load(Reals{}, &columns_[j].values[v * lanes]);
        for (Index c = 0; c < centres_at_once; ++c) {
          const auto difference = hn::Sub(points, hn::Set(Reals{}, centres[c][j]));
          squares[c][v] = multiply_add(difference, difference, squares[c][v], task_->reproducible);
        }
      }
    }
    return squares;
  }

  /// Each point's cell, or -1 if it is outside the grid.
  HWY_INLINE std::array<Label, capacity> find_cells() const {
    using Frame = Shortlists<T>;
    const Rows<const T> frame = task_->listed->frame;
    std::array<Label, capacity> cells;
    for (Index first = 0; first < capacity; first += lanes) {
      auto cell = hn::Zero(Reals{});
      auto inside = hn::FirstN(Reals{}, lanes);
      for (Index j = 0; j < width(); ++j) {
        const auto row = [&](Index which) { return hn::Set(Reals{}, frame[which][j]); };
        const auto point = hn::Load(Reals{}, &columns_[j].values[first]);
        const auto place = hn::Mul(hn::Sub(point, row(Frame::corner)), row(Frame::density));
        inside = hn::And(
            inside, hn::And(hn::Ge(place, hn::Zero(Reals{})), hn::Lt(place, row(Frame::cells))));
        cell = hn::MulAdd(cell, row(Frame::cells), hn::Floor(place));
      }
      cell = hn::IfThenElse(inside, cell, hn::Set(Reals{}, -1));
      hn::StoreU(hn::ConvertTo(Integers{}, cell), Integers{}, &cells[first]);
    }
    return cells;
  }

  HWY_INLINE Squares squares_from(const T* coordinates, Index point) const {
    Squares squares;
    squares.fill(hn::Zero(Slots{}));
    for (Index j = 0; j < width(); ++j) {
      const auto own = hn::Set(Slots{}, columns_[j].values[point]);
      for (Index v = 0; v < std::ssize(squares); ++v) {
        const auto difference =
            hn::Sub(own, hn::LoadU(Slots{}, coordinates + j * slots + v * slot_lanes));
        squares[v] = multiply_add(difference, difference, squares[v], task_->reproducible);
      }
    }
    return squares;
  }

  /// The least, and the first slot that has it.
  HWY_INLINE static std::pair<T, Label> least_of(const Squares& squares) {
    auto least = squares[0];
    for (Index v = 1; v < std::ssize(squares); ++v) least = hn::Min(least, squares[v]);
    least = hn::MinOfLanes(Slots{}, least);
    unsigned found = 0;
    for (Index v = 0; v < std::ssize(squares); ++v) {
      std::array<std::uint8_t, 8> bits{};
      hn::StoreMaskBits(Slots{}, hn::Eq(squares[v], least), bits.data());
      found |= unsigned{bits[0]} << v * slot_lanes;
    }
    return {hn::GetLane(least), std::countr_zero(found)};
  }

  const CpuTask<T>* task_;
  Index prefetched_at_once_ = tuned::round_up(
      tuned::ceil_div(capacity * width(), tuned::ceil_div(task_->centres.rows, centres_at_once)),
      line_values);
  Range rows_;
  std::vector<Column> columns_;
  std::array<T, capacity> distances_{};
  std::array<Label, capacity> labels_{};
};

template <class T, int FixedWidth>
void assign_blocks(const CpuTask<T>& task) {
  Block<T, FixedWidth> block(task);
  const bool has_lists =
      FixedWidth != any_width && FixedWidth <= max_axes && task.listed != nullptr;
  for (Index row = task.rows.begin; row < task.rows.end; row += block.capacity) {
    block.load({row, std::min(row + block.capacity, task.rows.end)});
    has_lists ? block.find_nearest_listed() : block.find_nearest();
    block.add_to_totals();
    block.add_to_fingerprint();
    block.store_outputs();
  }
}

template <class T>
void assign_task(const CpuTask<T>& task) {
  constexpr std::array by_width{&assign_blocks<T, any_width>, &assign_blocks<T, 1>,
                                &assign_blocks<T, 2>, &assign_blocks<T, 3>, &assign_blocks<T, 4>};
  by_width[task.points.columns < std::ssize(by_width) ? task.points.columns : any_width](task);
}

void assign_f32(const CpuTask<float>& task) { assign_task(task); }
void assign_f64(const CpuTask<double>& task) { assign_task(task); }

}  // namespace scfree::kmeans::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace scfree::kmeans {

HWY_EXPORT(assign_f32);
HWY_EXPORT(assign_f64);

void assign_on_cpu(const CpuTask<float>& task) { HWY_DYNAMIC_DISPATCH(assign_f32)(task); }
void assign_on_cpu(const CpuTask<double>& task) { HWY_DYNAMIC_DISPATCH(assign_f64)(task); }

}  // namespace scfree::kmeans
#endif
