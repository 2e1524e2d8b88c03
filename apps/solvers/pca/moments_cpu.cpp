#include "solvers/pca/moments_cpu.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "solvers/tuned/highway.hpp"

#define HWY_TARGET_INCLUDE "solvers/pca/moments_cpu.cpp"
#include <hwy/aligned_allocator.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "solvers/tuned/fused.hpp"

HWY_BEFORE_NAMESPACE();
namespace scfree::pca::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using tuned::HWY_NAMESPACE::multiply_add;

/// Some rows, framed, in panels that are a vector wide, so that products read them in order.
template <class T, bool Ordered>
class Block {
  using Reals = hn::ScalableTag<T>;
  using Vector = hn::Vec<Reals>;
  static constexpr Index lanes = hn::MaxLanes(Reals{});
  /// A tile of products is this many columns by up to three panels, and fills the registers.
  static constexpr Index tile_columns = std::min<Index>(lanes, HWY_MAX_BYTES >= 64 ? 8 : 4);
  static constexpr Index tile_panels = 3;

 public:
  static constexpr Index capacity = Ordered ? longest_run : 128;

  explicit Block(const CpuTask<T>& task)
      : task_(&task),
        panels_(tuned::ceil_div(task.points.columns, lanes)),
        stride_(totals_stride(task.points.columns)),
        values_(hwy::AllocateAligned<T>(panels_ * panel_values)),
        of_grain_(Ordered ? (stride_ + 1) * stride_ : 0) {
    std::fill_n(panel(panels_ - 1), panel_values, T{0});
  }

  /// Takes every `step`-th of `rows`.
  HWY_INLINE void load(Range rows, Index step = 1) {
    rows_ = tuned::ceil_div(rows.size(), step);
    const Index width = task_->points.columns;
    const T* origin = task_->frame[0];
    const T* scale = task_->frame[1];
    for (Index row = 0; row < rows_; ++row) {
      const T* point = task_->points[rows.begin + row * step];
      Index j = 0;
      for (; j + lanes <= width; j += lanes) {
        const Vector shifted =
            hn::Sub(hn::LoadU(Reals{}, point + j), hn::LoadU(Reals{}, origin + j));
        hn::Store(hn::Mul(shifted, hn::LoadU(Reals{}, scale + j)), Reals{},
                  panel(j / lanes) + row * lanes);
      }
      for (; j < width; ++j)
        panel(panels_ - 1)[row * lanes + j % lanes] = (point[j] - origin[j]) * scale[j];
    }
    next_ = {rows.end, std::min(rows.end + capacity, task_->rows.end)};
    prefetched_ = 0;
  }

  HWY_INLINE void add_sums() {
    for (Index p = 0; p < panels_; ++p) {
      std::array<Vector, 2> sums{hn::Zero(Reals{}), hn::Zero(Reals{})};
      Index row = 0;
      for (; Ordered && row < rows_; ++row)
        sums[0] = hn::Add(sums[0], hn::Load(Reals{}, panel(p) + row * lanes));
      for (; row + 1 < rows_; row += 2) {
        sums[0] = hn::Add(sums[0], hn::Load(Reals{}, panel(p) + row * lanes));
        sums[1] = hn::Add(sums[1], hn::Load(Reals{}, panel(p) + (row + 1) * lanes));
      }
      if (row < rows_) sums[0] = hn::Add(sums[0], hn::Load(Reals{}, panel(p) + row * lanes));
      add_to_totals(hn::Add(sums[0], sums[1]), stride_, p);
    }
  }

  /// From the last panels back, so that only the tiles on the diagonal are narrower.
  HWY_INLINE void add_products() {
    for (Index end = panels_; end > 0; end -= tile_panels) {
      const Index columns = std::min(end * lanes, task_->points.columns);
      for (Index column = 0; column < columns; column += tile_columns) {
        const Index first = std::max(end - tile_panels, column / lanes);
        if (end - first == 3) add_tile<3>(column, first);
        if (end - first == 2) add_tile<2>(column, first);
        if (end - first == 1) add_tile<1>(column, first);
      }
    }
  }

  /// Passes on the sums of the slices so far.
  HWY_INLINE void end_grain() {
    const Index width = task_->points.columns;
    for (Index i = 0; i <= width; ++i) {
      const Index first = i < width ? i * stride_ + i : stride_ * stride_;
      task_->totals.add_across(first, i < width ? width - i : width,
                               [&](Index j) { return of_grain_[first + j]; });
    }
    std::ranges::fill(of_grain_, 0);
  }

 private:
  /// A little more than a power of two, so that panels do not compete for the same cache sets.
  static constexpr Index panel_values = (capacity + 2) * lanes;

  HWY_INLINE T* panel(Index index) const { return values_.get() + index * panel_values; }

  template <Index Panels>
  HWY_INLINE void add_tile(Index column, Index first_panel) {
    std::array<std::array<Vector, Panels>, tile_columns> sums;
    SCFREE_UNROLL for (auto& row : sums) row.fill(hn::Zero(Reals{}));
    const T* left = panel(column / lanes) + column % lanes;
    const T* right = panel(first_panel);
    // The next block comes from memory meanwhile, a line for each row.
    constexpr Index line_values = 64 / sizeof(T);
    const Index next_values = next_.size() * task_->points.columns;
    const T* next = task_->points[next_.begin] + std::min(prefetched_, next_values);
    const Index advance = prefetched_ + rows_ * line_values <= next_values ? line_values : 0;
    prefetched_ += rows_ * line_values;

    for (Index row = 0; row < rows_; ++row, left += lanes, right += lanes, next += advance) {
      __builtin_prefetch(next, 0, 2);
      std::array<Vector, Panels> factors;
      SCFREE_UNROLL for (Index p = 0; p < Panels; ++p) {
        factors[p] = hn::Load(Reals{}, right + p * panel_values);
      }
      SCFREE_UNROLL for (Index i = 0; i < tile_columns; ++i) {
        const Vector factor = hn::Set(Reals{}, left[i]);
        SCFREE_UNROLL for (Index p = 0; p < Panels; ++p) {
          sums[i][p] = multiply_add(factor, factors[p], sums[i][p], Ordered);
        }
      }
    }
    SCFREE_UNROLL for (Index i = 0; i < tile_columns; ++i) {
      SCFREE_UNROLL for (Index p = 0; p < Panels; ++p) {
        add_to_totals(sums[i][p], column + i, first_panel + p);
      }
    }
  }

  HWY_INLINE void add_to_totals(Vector sums, Index row, Index panel_index) {
    if constexpr (Ordered) {
      T* before = &of_grain_[row * stride_ + panel_index * lanes];
      hn::StoreU(hn::Add(hn::LoadU(Reals{}, before), sums), Reals{}, before);
      return;
    }
    HWY_ALIGN std::array<T, lanes> values;
    hn::Store(sums, Reals{}, values.data());
    task_->totals.add_across(row * stride_ + panel_index * lanes, lanes,
                             [&](Index lane) { return values[lane]; });
  }

  const CpuTask<T>* task_;
  Index panels_;
  Index stride_;
  hwy::AlignedFreeUniquePtr<T[]> values_;
  std::vector<T> of_grain_;
  Index rows_ = 0;
  Range next_;
  Index prefetched_ = 0;
};

template <class T>
void add_moments_in_order(const CpuTask<T>& task) {
  Block<T, true> block(task);
  const auto [grain, slices] = task.order;
  for (Index begin = task.rows.begin; begin < task.rows.end; begin += grain) {
    const Index end = std::min(begin + grain, task.rows.end);
    for (Index first = begin; first < std::min(begin + slices, end); ++first) {
      block.load({first, end}, slices);
      block.add_sums();
      block.add_products();
    }
    block.end_grain();
  }
}

template <class T>
void add_moments(const CpuTask<T>& task) {
  if (task.order.grain > 0) return add_moments_in_order(task);
  Block<T, false> block(task);
  for (Index row = task.rows.begin; row < task.rows.end; row += block.capacity) {
    block.load({row, std::min(row + block.capacity, task.rows.end)});
    block.add_sums();
    block.add_products();
  }
}

void add_moments_f32(const CpuTask<float>& task) { add_moments(task); }
void add_moments_f64(const CpuTask<double>& task) { add_moments(task); }

}  // namespace scfree::pca::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace scfree::pca {

HWY_EXPORT(add_moments_f32);
HWY_EXPORT(add_moments_f64);

void add_moments_on_cpu(const CpuTask<float>& task) { HWY_DYNAMIC_DISPATCH(add_moments_f32)(task); }
void add_moments_on_cpu(const CpuTask<double>& task) {
  HWY_DYNAMIC_DISPATCH(add_moments_f64)(task);
}

}  // namespace scfree::pca
#endif
