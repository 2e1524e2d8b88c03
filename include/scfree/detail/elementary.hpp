// exp and log from the operations that round alike everywhere; cl_kernels/common/elementary.cl has
// their twins. Both are within about an ulp, and have no branches, so they run on lanes.
#pragma once

#include <bit>
#include <cstdint>
#include <limits>
#include <type_traits>

#include <scfree/detail/lanes.hpp>

namespace scfree::detail {

template <class V>
struct Elementary {
  using T = ValueOf<V>;
  using Limits = std::numeric_limits<T>;
  using Word = std::make_unsigned_t<IntegerLike<T>>;
  using Bits = Varying<Word, SetOf<V>>;

  SCFREE_DETAIL_INLINE static V exp(const V& given) {
    SCFREE_DETAIL_EXACT
    constexpr T farthest = single ? 105 : 750;
    const V x = if_less(given, -farthest, -farthest, if_less(farthest, given, farthest, given));
    const V doublings = whole(x * T(1.4426950408889634));
    const V r = (x - doublings * ln2_high) - doublings * ln2_low;
    const V near_one = T(1) + (r + r * r * exp_series<2>(r));
    // In two halves, since the power of two itself may be out of range.
    const V half = whole(doublings * T(0.5));
    return near_one * power_of_two(half) * power_of_two(doublings - half);
  }

  SCFREE_DETAIL_INLINE static V log(const V& x) {
    SCFREE_DETAIL_EXACT
    // x = m 2^e, with m from √½ to √2.
    constexpr Word root_half = std::bit_cast<Word>(T(0.7071067811865476));
    constexpr Word one = std::bit_cast<Word>(T(1));
    const V normal = if_less(x, Limits::min(), x * integers, x);
    const Bits moved = cast<Bits>(normal) + (one - root_half);
    const V biased = cast<V>(moved >> fraction_bits | std::bit_cast<Word>(integers)) - integers;
    const V e = biased - if_less(x, Limits::min(), T(bias + fraction_bits), T(bias));
    const V f = cast<V>((moved & ((Word{1} << fraction_bits) - 1)) + root_half) - T(1);

    // ln(1 + f) = 2 atanh s, arranged so that the terms with rounding errors are small.
    const V s = f / (T(2) + f);
    const V half_square = T(0.5) * f * f;
    const V rest = s * (half_square + s * s * atanh_series<3>(s * s)) + e * ln2_low;
    const V result = e * ln2_high + (f - (half_square - rest));
    const V below = if_less(x, T(0), Limits::quiet_NaN(), -Limits::infinity());
    return if_less(x, Limits::infinity(), if_less(T(0), x, result, below), x);
  }

 private:
  static constexpr bool single = sizeof(T) == 4;
  static constexpr int fraction_bits = Limits::digits - 1;
  static constexpr int bias = Limits::max_exponent - 1;
  /// From here to twice this, the values are the whole numbers.
  static constexpr T integers = Word{1} << fraction_bits;
  /// The first is so short that its product with an exponent is exact.
  static constexpr T ln2_high = single ? 0x1.62e4p-1 : 0x1.62e42feep-1;
  static constexpr T ln2_low = single ? 0x1.7f7d1cp-20 : 0x1.a39ef35793c76p-33;

  template <class To, class From>
  SCFREE_DETAIL_INLINE static To cast(const From& from) {
    if constexpr (OnLanes<From>) {
      To to;
      SCFREE_DETAIL_UNROLL
      for (int p = 0; p < To::part_count; ++p)
        to.parts[p] = reinterpret_cast<typename To::Part>(from.parts[p]);
      return to;
    } else {
      return std::bit_cast<To>(from);
    }
  }

  SCFREE_DETAIL_INLINE static V if_less(const V& a, const V& b, const V& yes, const V& no) {
    if constexpr (OnLanes<V>) {
      return choose<Comparison::less>(a, b, yes, no);
    } else {
      // By a mask, which unlike a branch lets a compiler vectorize a loop around it.
      const Word mask = a < b ? ~Word{0} : 0;
      return cast<V>((cast<Word>(yes) & mask) | (cast<Word>(no) & ~mask));
    }
  }

  SCFREE_DETAIL_INLINE static V whole(const V& x) {
    return (x + T(1.5) * integers) - T(1.5) * integers;
  }
  SCFREE_DETAIL_INLINE static V power_of_two(const V& exponent) {
    return cast<V>(cast<Bits>(exponent + (integers + bias)) << fraction_bits);
  }

  static constexpr T factorial(int n) { return n == 1 ? 1 : static_cast<T>(n) * factorial(n - 1); }

  /// 1/N! + r/(N + 1)! + …
  template <int N>
  SCFREE_DETAIL_INLINE static V exp_series(const V& r) {
    SCFREE_DETAIL_EXACT
    constexpr T own = 1 / factorial(N);
    if constexpr (N == (single ? 7 : 13)) {
      return own;
    } else {
      return own + r * exp_series<N + 1>(r);
    }
  }

  /// 2/N + 2z/(N + 2) + …
  template <int N>
  SCFREE_DETAIL_INLINE static V atanh_series(const V& z) {
    SCFREE_DETAIL_EXACT
    if constexpr (N == (single ? 11 : 23)) {
      return T(2) / N;
    } else {
      return T(2) / N + z * atanh_series<N + 2>(z);
    }
  }
};

}  // namespace scfree::detail
