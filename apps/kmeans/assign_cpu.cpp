#include "kmeans/assign_cpu.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <vector>

#include "kmeans/label_hash.hpp"
#include "tuned/highway.hpp"

#define HWY_TARGET_INCLUDE "kmeans/assign_cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "tuned/fused.hpp"

HWY_BEFORE_NAMESPACE();
namespace scfree::kmeans::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using tuned::HWY_NAMESPACE::multiply_add;

constexpr int any_width = 0;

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

 public:
  static constexpr Index capacity = vectors * lanes;

  explicit Block(const CpuTask<T>& task) : task_(&task), columns_(width()) {}

  /// Transposes `rows`. The lanes beyond them keep earlier points, whose results go unused.
  HWY_INLINE void load(Range rows) {
    rows_ = rows;
    const T* points = task_->points[rows.begin];
    for (Index i = 0; i < rows.size(); ++i) {
      for (Index j = 0; j < width(); ++j) columns_[j].values[i] = points[i * width() + j];
    }
  }

  HWY_INLINE void find_nearest() {
    std::array<hn::Vec<Reals>, vectors> least;
    std::array<hn::Vec<Integers>, vectors> nearest;
    least.fill(hn::Set(Reals{}, std::numeric_limits<T>::infinity()));
    nearest.fill(hn::Zero(Integers{}));
    auto label = hn::Zero(Integers{});
    for (Index cluster = 0; cluster < task_->centres.rows; ++cluster) {
      const auto squares = squared_distances(task_->centres.values + cluster * width());
      for (Index v = 0; v < vectors; ++v) {
        const auto nearer = hn::RebindMask(Integers{}, hn::Lt(squares[v], least[v]));
        nearest[v] = hn::IfThenElse(nearer, label, nearest[v]);
        least[v] = hn::Min(squares[v], least[v]);
      }
      label = hn::Add(label, hn::Set(Integers{}, 1));
    }
    for (Index v = 0; v < vectors; ++v) {
      hn::StoreU(least[v], Reals{}, &distances_[v * lanes]);
      hn::StoreU(nearest[v], Integers{}, &labels_[v * lanes]);
    }
  }

  HWY_INLINE void add_to_totals() const {
    const CpuTask<T> task = *task_;
    for (Index i = 0; i < rows_.size(); ++i) {
      const Index row = rows_.begin + i;
      const Index label = labels_[i];
      const T* point = task.points.values + row * width();
      const T* centre = task.centres.values + label * width();
      task.offsets.add_across(label * width(), width(),
                              [&](Index j) { return point[j] - centre[j]; });
      ++task.sizes[label];
    }
    task.sse.add(0, std::span(distances_).first(rows_.size()));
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

  /// From differences: expanding the square would be faster, and cancel for nearby points.
  HWY_INLINE std::array<hn::Vec<Reals>, vectors> squared_distances(const T* centre) const {
    std::array<hn::Vec<Reals>, vectors> squares;
    squares.fill(hn::Zero(Reals{}));
    for (Index j = 0; j < width(); ++j) {
      const auto coordinate = hn::Set(Reals{}, centre[j]);
      for (Index v = 0; v < vectors; ++v) {
        const auto difference =
            hn::Sub(hn::Load(Reals{}, &columns_[j].values[v * lanes]), coordinate);
        squares[v] = multiply_add(difference, difference, squares[v], task_->reproducible);
      }
    }
    return squares;
  }

  const CpuTask<T>* task_;
  Range rows_;
  std::vector<Column> columns_;
  std::array<T, capacity> distances_{};
  std::array<Label, capacity> labels_{};
};

template <class T, int FixedWidth>
void assign_blocks(const CpuTask<T>& task) {
  Block<T, FixedWidth> block(task);
  for (Index row = task.rows.begin; row < task.rows.end; row += block.capacity) {
    block.load({row, std::min(row + block.capacity, task.rows.end)});
    block.find_nearest();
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
