#include "solvers/kmeans/product_cpu.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>

#include "solvers/kmeans/label_hash.hpp"
#include "solvers/kmeans/product.hpp"
#include "solvers/tuned/highway.hpp"
#include "solvers/tuned/sizes.hpp"

#define HWY_TARGET_INCLUDE "solvers/kmeans/product_cpu.cpp"
#include <hwy/aligned_allocator.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace scfree::kmeans::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Σ (aⱼ − bⱼ)².
template <class T>
HWY_INLINE T squared_distance(const T* a, const T* b, Index width) {
  const hn::ScalableTag<T> reals;
  constexpr Index lanes = hn::MaxLanes(reals);
  auto squares = hn::Zero(reals);
  Index j = 0;
  for (; j + lanes <= width; j += lanes) {
    const auto difference = hn::Sub(hn::LoadU(reals, a + j), hn::LoadU(reals, b + j));
    squares = hn::MulAdd(difference, difference, squares);
  }
  T square = hn::GetLane(hn::SumOfLanes(reals, squares));
  for (; j < width; ++j) square += (a[j] - b[j]) * (a[j] - b[j]);
  return square;
}

/// The same as a device's item finds it.
template <class T>
HWY_INLINE T squared_distance_in_turn(const T* a, const T* b, Index width) {
  T square = 0;
  for (Index j = 0; j < width; ++j) square = std::fma(a[j] - b[j], a[j] - b[j], square);
  return square;
}

/// Consecutive points and their scores, a centre a lane.
template <class T>
class ScoredBlock {
  using Floats = hn::ScalableTag<float>;
  using Vector = hn::Vec<Floats>;
  static constexpr Index lanes = hn::MaxLanes(Floats{});
  /// A tile of scores fills the registers.
  static constexpr Index tile_points = 6;
  static constexpr Index tile_vectors = HWY_MAX_BYTES >= 64 ? 4 : 2;
  static constexpr Index tile_centres = tile_vectors * lanes;

 public:
  static constexpr Index capacity = 8 * tile_points;

  ScoredBlock(const CpuTask<T>& task, const CpuPanels<T>& panels)
      : task_(&task),
        panels_(panels),
        width_(task.points.columns),
        scored_(tuned::round_up(task.centres.rows, tile_centres)),
        moved_(hwy::AllocateAligned<float>(capacity * width_)),
        scores_(hwy::AllocateAligned<float>(capacity * scored_)) {}

  /// The last tile is filled up with the last point.
  HWY_INLINE void load(Range rows) {
    rows_ = rows;
    const T* origin = panels_.origin;
    const T scale = panels_.scale;
    for (Index i = 0; i < tuned::round_up(rows.size(), tile_points); ++i) {
      const T* HWY_RESTRICT point = task_->points[std::min(rows.begin + i, rows.end - 1)];
      float* HWY_RESTRICT moved = &moved_[i * width_];
      for (Index j = 0; j < width_; ++j)
        moved[j] = static_cast<float>((point[j] - origin[j]) * scale);
      least_[i] = hn::Set(Floats{}, std::numeric_limits<float>::infinity());
    }
  }

  HWY_INLINE void score() {
    // The next block comes from memory meanwhile, a few lines for each tile.
    const auto* next = reinterpret_cast<const char*>(task_->points[rows_.end]);
    const auto* end = reinterpret_cast<const char*>(
        task_->points[std::min(rows_.end + capacity, task_->rows.end)]);
    const Index lines = (end - next) / 64 / (scored_ / tile_centres * capacity / tile_points) + 1;
    for (Index centre = 0; centre < scored_; centre += tile_centres) {
      for (Index point = 0; point < rows_.size(); point += tile_points) {
        for (Index i = 0; i < lines && next < end; ++i, next += 64) __builtin_prefetch(next, 0, 2);
        score_tile(point, centre);
      }
    }
  }

  /// Each stage waits long for the one before, so each has a loop, whose turns overlap.
  HWY_INLINE void find_nearest() {
    std::array<float, capacity> leasts;
    std::array<float, capacity> squares;
    std::array<float, capacity> limits;
    const Index count = rows_.size();
    for (Index i = 0; i < count; ++i) {
      leasts[i] = hn::GetLane(hn::MinOfLanes(Floats{}, least_[i]));
      squares[i] = squared_length(&moved_[i * width_]);
    }
    const auto width = static_cast<int>(width_);
    for (Index i = 0; i < count; ++i)
      limits[i] = leasts[i] + score_doubt(leasts[i], squares[i], panels_.radius, width);
    for (Index i = 0; task_->reproducible && i < count; ++i)
      limits[i] += distance_doubt(leasts[i], squares[i], panels_.min_square, width);
    for (Index i = 0; i < count; ++i) nearest_[i] = nearest_within(limits[i], i);
  }

  HWY_INLINE void add_to_totals() const {
    const CpuTask<T> task = *task_;
    for (Index row = rows_.begin; row < rows_.end; ++row) {
      const auto [label, distance] = nearest_[row - rows_.begin];
      const T* HWY_RESTRICT point = task.points[row];
      const T* HWY_RESTRICT centre = task.centres[label];
      task.offsets.add_across(label * width_, width_,
                              [&](Index j) { return point[j] - centre[j]; });
      ++task.sizes[label];
      task.sse.add(0, distance);
      task.fingerprint[0] +=
          label_hash(static_cast<std::uint64_t>(row), static_cast<std::uint64_t>(label));
      if (task.labels.columns > 0) *task.labels[row] = static_cast<int>(label);
      if (task.distances.columns > 0) *task.distances[row] = distance;
    }
  }

 private:
  struct Nearest {
    Index label = 0;
    T distance = std::numeric_limits<T>::infinity();
  };

  HWY_INLINE void score_tile(Index first_point, Index first_centre) {
    const float* panel =
        panels_.scores[first_centre / panel_centres * (width_ + 1)] + first_centre % panel_centres;
    const float* points = &moved_[first_point * width_];
    std::array<std::array<Vector, tile_vectors>, tile_points> scores;
    SCFREE_UNROLL for (Index v = 0; v < tile_vectors; ++v) {
      const Vector squares = hn::LoadU(Floats{}, panel + width_ * panel_centres + v * lanes);
      SCFREE_UNROLL for (Index p = 0; p < tile_points; ++p) scores[p][v] = squares;
    }
    for (Index j = 0; j < width_; ++j, panel += panel_centres) {
      std::array<Vector, tile_vectors> centres;
      SCFREE_UNROLL for (Index v = 0; v < tile_vectors; ++v) {
        centres[v] = hn::LoadU(Floats{}, panel + v * lanes);
      }
      SCFREE_UNROLL for (Index p = 0; p < tile_points; ++p) {
        const Vector coordinate = hn::Set(Floats{}, points[p * width_ + j]);
        SCFREE_UNROLL for (Index v = 0; v < tile_vectors; ++v) {
          scores[p][v] = hn::MulAdd(coordinate, centres[v], scores[p][v]);
        }
      }
    }
    SCFREE_UNROLL for (Index p = 0; p < tile_points; ++p) {
      float* stored = &scores_[(first_point + p) * scored_ + first_centre];
      Vector least = least_[first_point + p];
      SCFREE_UNROLL for (Index v = 0; v < tile_vectors; ++v) {
        hn::Store(scores[p][v], Floats{}, stored + v * lanes);
        least = hn::Min(least, scores[p][v]);
      }
      least_[first_point + p] = least;
    }
  }

  /// Measures each centre whose score for the block's point `i` is not above `most`: mostly one.
  HWY_INLINE Nearest nearest_within(float most, Index i) const {
    const Vector limit = hn::Set(Floats{}, most);
    Nearest nearest;
    for (Index first = 0; first < scored_; first += 64) {
      std::uint64_t rivals = 0;
      for (Index v = 0; v < std::min<Index>(64, scored_ - first); v += lanes) {
        const Vector scores = hn::Load(Floats{}, &scores_[i * scored_ + first + v]);
        std::uint64_t bits = 0;
        hn::StoreMaskBits(Floats{}, hn::Not(hn::Gt(scores, limit)),
                          reinterpret_cast<std::uint8_t*>(&bits));
        rivals |= bits << v;
      }
      for (; rivals != 0; rivals &= rivals - 1) {
        const Index label = first + std::countr_zero(rivals);
        if (label >= task_->centres.rows) break;
        const T* point = task_->points[rows_.begin + i];
        const T* centre = task_->centres[label];
        const T distance = task_->reproducible ? squared_distance_in_turn(point, centre, width_)
                                               : squared_distance(point, centre, width_);
        if (distance < nearest.distance) nearest = {label, distance};
      }
    }
    return nearest;
  }

  HWY_INLINE float squared_length(const float* moved) const {
    Vector squares = hn::Zero(Floats{});
    Index j = 0;
    for (; j + lanes <= width_; j += lanes)
      squares = hn::MulAdd(hn::LoadU(Floats{}, moved + j), hn::LoadU(Floats{}, moved + j), squares);
    float square = hn::GetLane(hn::SumOfLanes(Floats{}, squares));
    for (; j < width_; ++j) square += moved[j] * moved[j];
    return square;
  }

  std::array<Vector, capacity> least_;
  std::array<Nearest, capacity> nearest_;
  const CpuTask<T>* task_;
  CpuPanels<T> panels_;
  Index width_;
  Index scored_;
  Range rows_;
  hwy::AlignedFreeUniquePtr<float[]> moved_;  // The points, from the origin.
  hwy::AlignedFreeUniquePtr<float[]> scores_;
};

template <class T>
void assign_scored(const CpuTask<T>& task, const CpuPanels<T>& panels) {
  ScoredBlock<T> block(task, panels);
  for (Index row = task.rows.begin; row < task.rows.end; row += block.capacity) {
    block.load({row, std::min(row + block.capacity, task.rows.end)});
    block.score();
    block.find_nearest();
    block.add_to_totals();
  }
}

void product_f32(const CpuTask<float>& task, const CpuPanels<float>& panels) {
  assign_scored(task, panels);
}
void product_f64(const CpuTask<double>& task, const CpuPanels<double>& panels) {
  assign_scored(task, panels);
}

}  // namespace scfree::kmeans::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace scfree::kmeans {

HWY_EXPORT(product_f32);
HWY_EXPORT(product_f64);

void assign_by_product(const CpuTask<float>& task, const CpuPanels<float>& panels) {
  HWY_DYNAMIC_DISPATCH(product_f32)(task, panels);
}
void assign_by_product(const CpuTask<double>& task, const CpuPanels<double>& panels) {
  HWY_DYNAMIC_DISPATCH(product_f64)(task, panels);
}

}  // namespace scfree::kmeans
#endif
