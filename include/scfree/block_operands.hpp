// What the C++ of a block function receives.
#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>
#include <span>

#include <scfree/detail/exact_sum.hpp>
#include <scfree/detail/loop.hpp>
#include <scfree/range.hpp>

namespace scfree {

namespace detail {
template <class Parameter>
struct BlockOperand;
}

/// An array as a block function sees it on the CPU.
template <class T>
struct Rows {
  T* values = nullptr;  ///< Where row 0 is, or would be.
  Index rows = 0;       ///< Of the whole array.
  Index columns = 0;    ///< The values in a row.

  /// The row with the global index `row`. Of an `In` or `Out`, use only the task's own rows.
  T* operator[](Index row) const { return values + row * columns; }
};

/// The totals of a `Sum<float>` or `Sum<double>` as a block function sees them on the CPU. A key
/// out of range throws `InputError`.
template <class T>
class Sums {
 public:
  /// How many totals there are.
  Index keys() const { return keys_; }

  /// Adds `value(i)`, a `T`, to the key `first + i`, for each `i` below `count`.
  template <class Value>
  [[gnu::always_inline]] void add_across(Index first, Index count, const Value& value) const {
    check_keys(first, count);
    if (totals_ == nullptr) {
      auto* exact = static_cast<detail::ExactSum<T>*>(operand_->values) + first;
      for (Index i = 0; i < count; ++i) exact[i].add(T{value(i)});
    } else {
      double* __restrict totals = totals_ + first;
      // GCC would unroll a short loop whole, and then fail to make vectors of it.
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC unroll 1
#endif
      for (Index i = 0; i < count; ++i) totals[i] += T{value(i)};
    }
  }
  /// Adds `value` to one key.
  [[gnu::always_inline]] void add(Index key, T value) const {
    add_across(key, 1, [value](Index /*i*/) { return value; });
  }
  /// Adds all of `values` to one key.
  void add(Index key, std::span<const T> values) const {
    check_keys(key, 1);
    if (totals_ != nullptr) {
      totals_[key] += std::transform_reduce(values.begin(), values.end(), 0.0, std::plus{},
                                            [](double value) { return value; });
      return;
    }
    std::array<double, 32> some{};
    for (std::size_t first = 0; first < values.size(); first += some.size()) {
      const std::size_t count = std::min(some.size(), values.size() - first);
      std::copy_n(&values[first], count, some.begin());
      detail::add_exactly(*operand_, key, std::span(some).first(count));
    }
  }

 private:
  template <class Parameter>
  friend struct detail::BlockOperand;

  explicit Sums(const detail::Operand& operand)
      : totals_(operand.exact_bytes > 0 ? nullptr : static_cast<double*>(operand.values)),
        keys_(operand.rows),
        operand_(&operand) {}

  [[gnu::always_inline]] void check_keys(Index first, Index count) const {
    const bool fits = count <= keys_ &&
                      static_cast<std::size_t>(first) <= static_cast<std::size_t>(keys_ - count);
    if (count > 0 && !fits)
      detail::throw_key_out_of_range(*operand_, first < 0 ? first : std::max(first, keys_));
  }

  double* totals_;  // Null in reproducible mode, whose totals are exact.
  Index keys_;
  const detail::Operand* operand_;
};

}  // namespace scfree
