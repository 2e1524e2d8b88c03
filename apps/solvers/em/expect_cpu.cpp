#include "solvers/em/expect_cpu.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <numeric>
#include <vector>

#include <scfree/function.hpp>

#include "solvers/tuned/highway.hpp"

#ifndef HWY_ONCE
namespace scfree::em {

// As a device has them in reproducible mode.
SCFREE_HELPER(Real, exp_everywhere, (Real x), { return exp(x); });
SCFREE_HELPER(Real, log_everywhere, (Real x), { return log(x); });

}  // namespace scfree::em
#endif

#define HWY_TARGET_INCLUDE "solvers/em/expect_cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// This one needs the others.
#include <hwy/contrib/math/math-inl.h>

#include "solvers/tuned/fused.hpp"

HWY_BEFORE_NAMESPACE();
namespace scfree::em::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using tuned::HWY_NAMESPACE::multiply_add;

/// Consecutive points, a point a lane.
template <class T>
class Block {
  using Reals = hn::ScalableTag<T>;
  using Vector = hn::Vec<Reals>;
  static constexpr Index lanes = hn::MaxLanes(Reals{});
  /// Enough independent sums to hide the latency of a multiply-add.
  static constexpr Index chains = 8;
  using Chains = std::array<Vector, chains>;

 public:
  static constexpr Index capacity = tuned::group_size;

  explicit Block(const CpuTask<T>& task)
      : task_(&task),
        shape_(task.shape),
        columns_(shape_.width),
        differences_(shape_.width),
        shares_(shape_.components),
        of_slices_(shape_.components * shape_.totals() * task.order.slices) {}

  /// Transposes `rows`. The lanes beyond them repeat the last point, and get no responsibility.
  HWY_INLINE void load(Range rows) {
    rows_ = rows;
    for (Index i = 0; i < capacity; ++i) {
      const T* point = task_->points[std::min(rows.begin + i, rows.end - 1)];
      for (Index j = 0; j < shape_.width; ++j) columns_[j][i] = point[j];
    }
  }

  /// Leaves the logarithms of the weighted densities in `shares_`, and finds the greatest.
  HWY_INLINE void weigh() {
    greatest_.fill(-std::numeric_limits<T>::infinity());
    labels_.fill(0);
    for (Index c = 0; c < shape_.components; ++c) {
      const T* model = task_->model[c];
      centre_on(model);
      for (Index first = 0; first < capacity; first += chains * lanes) {
        const Chains squares = squared_distances(model + shape_.factor_at(), first);
        SCFREE_UNROLL for (Index v = 0; v < chains; ++v) {
          const Index i = first + v * lanes;
          const Vector density = fused(set(-0.5), squares[v], set(model[shape_.peak_at()]));
          const auto greater = hn::Gt(density, get(greatest_, i));
          put(shares_[c], i, density);
          put(labels_, i, hn::IfThenElse(greater, set(static_cast<T>(c)), get(labels_, i)));
          put(greatest_, i, hn::IfThenElse(greater, density, get(greatest_, i)));
        }
      }
    }
  }

  HWY_INLINE void store_labels() const {
    for (Index i = 0; i < rows_.size(); ++i)
      *task_->labels[rows_.begin + i] = static_cast<int>(labels_[i]);
  }

  /// Turns `shares_` into responsibilities, and adds up the log-likelihood.
  HWY_INLINE void normalize() {
    Column likelihoods;
    for (Index i = 0; i < capacity; i += lanes) {
      Vector total = set(0);
      for (Index c = 0; c < shape_.components; ++c) {
        const Vector lead = hn::Sub(get(shares_[c], i), get(greatest_, i));
        const Vector share =
            task_->hard != 0
                ? hn::IfThenElseZero(hn::Eq(get(labels_, i), set(static_cast<T>(c))), set(1))
                : hn::IfThenElseZero(hn::Gt(lead, set(negligible)),
                                     hn::Exp(Reals{}, hn::Max(lead, set(negligible))));
        put(shares_[c], i, share);
        total = hn::Add(total, share);
      }
      put(likelihoods, i, hn::Add(get(greatest_, i), hn::Log(Reals{}, total)));
      const auto present = hn::FirstN(Reals{}, std::clamp<Index>(rows_.size() - i, 0, lanes));
      const Vector scale = hn::IfThenElseZero(present, hn::Div(set(1), total));
      for (Column& shares : shares_) put(shares, i, hn::Mul(get(shares, i), scale));
    }
    task_->log_likelihood.add(0, std::span(likelihoods).first(rows_.size()));
  }

  /// The same, operation for operation as in expect.cl.
  HWY_INLINE void normalize_in_order() {
    Column totals{};
    Column greatest;
    Column ratios;
    greatest.fill(-std::numeric_limits<T>::infinity());
    for (const Column& densities : shares_) {
      for (Index i = 0; i < capacity; i += lanes)
        put(ratios, i, hn::Neg(hn::Abs(hn::Sub(get(densities, i), get(greatest, i)))));
      exponentiate(ratios);
      for (Index i = 0; i < capacity; i += lanes) {
        const auto greater = hn::Gt(get(densities, i), get(greatest, i));
        put(totals, i,
            hn::IfThenElse(greater, fused(get(totals, i), get(ratios, i), set(1)),
                           hn::Add(get(totals, i), get(ratios, i))));
        put(greatest, i, hn::IfThenElse(greater, get(densities, i), get(greatest, i)));
      }
    }
    Column& likelihoods = ratios;
    for (Index i = 0; i < capacity; ++i) likelihoods[i] = greatest[i] + log_everywhere(totals[i]);
    task_->log_likelihood.add(0, std::span(likelihoods).first(rows_.size()));

    Column& scales = totals;
    for (Index i = 0; i < capacity; ++i) scales[i] = 1 / totals[i];
    for (Index c = 0; c < shape_.components; ++c) {
      Column& shares = shares_[c];
      for (Index i = 0; i < capacity; ++i) shares[i] -= greatest[i];
      exponentiate(shares);
      for (Index i = 0; i < capacity; ++i) shares[i] *= scales[i];
      for (Index i = 0; task_->hard != 0 && i < capacity; ++i)
        shares[i] = labels_[i] == static_cast<T>(c) ? 1 : 0;
      std::fill(shares.begin() + rows_.size(), shares.end(), 0);
    }
  }

  HWY_INLINE void add_to_totals() {
    Column ones;
    ones.fill(1);
    for (Index c = 0; c < shape_.components; ++c) {
      const Index first = c * shape_.totals();
      if (dot(shares_[c], ones) == 0) continue;
      add_dot(first + shape_.weight_at(), shares_[c], ones);
      centre_on(task_->model[c]);
      for (Index i = 0; i < shape_.width; ++i) {
        Column weighted;
        for (Index p = 0; p < capacity; p += lanes)
          put(weighted, p, hn::Mul(get(shares_[c], p), get(differences_[i], p)));
        add_dot(first + shape_.sums_at() + i, weighted, ones);
        for (Index j = i; j < (shape_.full ? shape_.width : i + 1); ++j)
          add_dot(first + (shape_.full ? i * shape_.width : 0) + j, weighted, differences_[j]);
      }
    }
  }

  /// Passes on the sums of the slices.
  HWY_INLINE void end_grain() {
    const Index slices = task_->order.slices;
    task_->totals.add_across(0, shape_.components * shape_.totals(), [&](Index key) {
      return std::accumulate(&of_slices_[key * slices], &of_slices_[key * slices] + slices, T{0});
    });
    std::ranges::fill(of_slices_, 0);
  }

 private:
  struct alignas(64) Column : std::array<T, capacity> {};

  static HWY_INLINE Vector set(T value) { return hn::Set(Reals{}, value); }
  static HWY_INLINE Vector get(const Column& column, Index i) {
    return hn::Load(Reals{}, &column[i]);
  }
  static HWY_INLINE void put(Column& column, Index i, Vector values) {
    hn::Store(values, Reals{}, &column[i]);
  }

  HWY_INLINE Vector fused(Vector a, Vector b, Vector c) const {
    return multiply_add(a, b, c, task_->order.grain > 0);
  }

  static HWY_INLINE void exponentiate(Column& leads) {
    Column powers;
    // A negligible one is moved up, since a subnormal result would be slow.
    for (Index i = 0; i < capacity; i += lanes)
      put(powers, i, hn::Max(get(leads, i), set(negligible)));
    for (T& power : powers) power = exp_everywhere(power);
    for (Index i = 0; i < capacity; i += lanes)
      put(leads, i, hn::IfThenElseZero(hn::Gt(get(leads, i), set(negligible)), get(powers, i)));
  }

  HWY_INLINE void add_dot(Index key, const Column& a, const Column& b) {
    const Index slices = task_->order.slices;
    if (slices == 0) return task_->totals.add(key, dot(a, b));
    for (Index slice = 0; slice < slices; slice += lanes) {
      T* sums = &of_slices_[key * slices + slice];
      Vector sum = hn::LoadU(Reals{}, sums);
      for (Index i = slice; i < capacity; i += slices) sum = fused(get(a, i), get(b, i), sum);
      hn::StoreU(sum, Reals{}, sums);
    }
  }

  static HWY_INLINE T dot(const Column& a, const Column& b) {
    std::array<Vector, 4> sums{set(0), set(0), set(0), set(0)};
    for (Index first = 0; first < capacity; first += 4 * lanes) {
      SCFREE_UNROLL for (Index v = 0; v < 4; ++v) {
        sums[v] = hn::MulAdd(get(a, first + v * lanes), get(b, first + v * lanes), sums[v]);
      }
    }
    const Vector sum = hn::Add(hn::Add(sums[0], sums[1]), hn::Add(sums[2], sums[3]));
    return hn::GetLane(hn::SumOfLanes(Reals{}, sum));
  }

  HWY_INLINE void centre_on(const T* mean) {
    for (Index j = 0; j < shape_.width; ++j) {
      const Vector origin = set(mean[j]);
      for (Index i = 0; i < capacity; i += lanes)
        put(differences_[j], i, hn::Sub(get(columns_[j], i), origin));
    }
  }

  /// Mahalanobis', of the points from `first` on.
  HWY_INLINE Chains squared_distances(const T* factor, Index first) const {
    const Index stride = shape_.full ? shape_.padded() : 0;
    Chains squares;
    squares.fill(set(0));
    for (Index j = 0; j < shape_.width; ++j) {
      Chains whitened;
      whitened.fill(set(0));
      for (Index i = shape_.full ? 0 : j; i <= j; ++i) {
        const Vector entry = set(factor[i * stride + j]);
        SCFREE_UNROLL for (Index v = 0; v < chains; ++v) {
          whitened[v] = fused(get(differences_[i], first + v * lanes), entry, whitened[v]);
        }
      }
      SCFREE_UNROLL for (Index v = 0; v < chains; ++v) {
        squares[v] = fused(whitened[v], whitened[v], squares[v]);
      }
    }
    return squares;
  }

  Column greatest_{};
  Column labels_{};  // Floats count exactly to 2²⁴, which is as many components as there can be.
  const CpuTask<T>* task_;
  Shape shape_;
  Range rows_;
  std::vector<Column> columns_;
  std::vector<Column> differences_;
  std::vector<Column> shares_;
  std::vector<T> of_slices_;
};

template <class T>
void expect_task(const CpuTask<T>& task) {
  Block<T> block(task);
  for (Index row = task.rows.begin; row < task.rows.end; row += block.capacity) {
    block.load({row, std::min(row + block.capacity, task.rows.end)});
    block.weigh();
    if (task.labels.columns > 0) {
      block.store_labels();
      continue;
    }
    const Index grain = task.order.grain;
    grain > 0 ? block.normalize_in_order() : block.normalize();
    block.add_to_totals();
    const Index next = row + block.capacity;
    if (grain > 0 && (next % grain == 0 || next >= task.rows.end)) block.end_grain();
  }
}

void expect_f32(const CpuTask<float>& task) { expect_task(task); }
void expect_f64(const CpuTask<double>& task) { expect_task(task); }

}  // namespace scfree::em::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace scfree::em {

HWY_EXPORT(expect_f32);
HWY_EXPORT(expect_f64);

void expect_on_cpu(const CpuTask<float>& task) { HWY_DYNAMIC_DISPATCH(expect_f32)(task); }
void expect_on_cpu(const CpuTask<double>& task) { HWY_DYNAMIC_DISPATCH(expect_f64)(task); }

}  // namespace scfree::em
#endif
