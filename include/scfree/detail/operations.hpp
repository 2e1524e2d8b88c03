// The operations that combine a reduction's values.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <type_traits>

#include <scfree/detail/lanes.hpp>
#include <scfree/detail/source.hpp>
#include <scfree/range.hpp>

namespace scfree::detail {

enum class OperationKind { sum, min, max, user, exact_sum };

/// Sums widen: floats add up as doubles, integers in 64 bits.
template <Number T>
struct SumOperation {
  using Value = T;
  using Total =
      std::conditional_t<std::is_floating_point_v<T>, double,
                         std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>>;
  static constexpr OperationKind kind = OperationKind::sum;
  static constexpr std::string_view name = "sum";
  static constexpr Total identity = 0;

  SCFREE_DETAIL_INLINE static Total combine(Total a, Total b) {
    if constexpr (std::is_floating_point_v<T>) {
      return a + b;
    } else {  // Integers wrap, as they do on a device.
      return static_cast<Total>(static_cast<std::uint64_t>(a) + static_cast<std::uint64_t>(b));
    }
  }
};

template <Number T>
struct MinOperation {
  using Value = T;
  using Total = T;
  using Limits = std::numeric_limits<T>;
  static constexpr OperationKind kind = OperationKind::min;
  static constexpr std::string_view name = "min";
  static constexpr T identity = Limits::has_infinity ? Limits::infinity() : Limits::max();

  SCFREE_DETAIL_INLINE static T combine(T a, T b) { return b < a ? b : a; }
};

template <Number T>
struct MaxOperation {
  using Value = T;
  using Total = T;
  using Limits = std::numeric_limits<T>;
  static constexpr OperationKind kind = OperationKind::max;
  static constexpr std::string_view name = "max";
  static constexpr T identity = Limits::has_infinity ? -Limits::infinity() : Limits::lowest();

  SCFREE_DETAIL_INLINE static T combine(T a, T b) { return a < b ? b : a; }
};

template <class Op>
concept FloatingSum = Op::kind == OperationKind::sum&& std::is_floating_point_v<typename Op::Total>;

/// An operation without its types.
struct Operation {
  OperationKind kind;
  std::string_view name;
  DeviceType total;
  const void* identity;
  /// Sets `count` totals to the identity.
  void (*clear)(void* totals, Index count);
  /// `into[i] = into[i] op from[i]` for `count` totals.
  void (*merge)(void* into, const void* from, Index count);
};

template <class Op>
inline constexpr Operation untyped_operation{
    Op::kind,
    Op::name,
    device_type<typename Op::Total>(),
    &Op::identity,
    [](void* totals, Index count) {
      std::fill_n(static_cast<typename Op::Total*>(totals), count, Op::identity);
    },
    [](void* into, const void* from, Index count) {
      auto* totals = static_cast<typename Op::Total*>(into);
      const auto* more = static_cast<const typename Op::Total*>(from);
      for (Index i = 0; i < count; ++i) totals[i] = Op::combine(totals[i], more[i]);
    },
};

}  // namespace scfree::detail
