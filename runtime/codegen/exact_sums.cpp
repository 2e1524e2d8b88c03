#include "codegen/exact_sums.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <ranges>

#include <scfree/detail/exact_sum.hpp>

namespace scfree::detail {
namespace {

template <class T>
void merge_sums(void* into, const void* from, Index count) {
  constexpr std::uint64_t infinite_bit = ExactSum<T>::infinite;
  const auto* more = static_cast<const ExactSum<T>*>(from);
  for (ExactSum<T>& sum : std::span(static_cast<ExactSum<T>*>(into), count)) {
    for (int sign = 0; sign < 2; ++sign) {
      auto& own = sum.sides[sign];
      const auto& other = more->sides[sign];
      const std::uint64_t mark = (own.back() | other.back()) & infinite_bit;
      bool carry = false;
      for (std::size_t i = 0; i < own.size(); ++i) {
        const bool first = __builtin_add_overflow(own[i], other[i], &own[i]);
        carry = __builtin_add_overflow(own[i], carry ? 1 : 0, &own[i]) || first;
      }
      own.back() = own.back() % infinite_bit | mark;
    }
    ++more;
  }
}

template <class T>
constexpr ExactSum<T> empty_sum{};

template <class T>
constexpr Operation exact_operation{
    .kind = OperationKind::exact_sum,
    .name = "exact sum",
    .total = {"exact", sizeof(ExactSum<T>)},
    .identity = &empty_sum<T>,
    .clear =
        [](void* totals, Index count) {
          std::fill_n(static_cast<ExactSum<T>*>(totals), count, empty_sum<T>);
        },
    .merge = &merge_sums<T>,
};

/// The nearest double to a long integer times 2^`exponent`; of two, the even one.
double nearest_double(std::span<const std::uint64_t> words, int exponent) {
  while (!words.empty() && words.back() == 0) words = words.first(words.size() - 1);
  if (words.empty()) return 0;
  const int below = static_cast<int>(words.size()) - 1;
  const int gap = std::countl_zero(words.back());
  const std::uint64_t second = below > 0 ? words[below - 1] : 0;
  const std::uint64_t leading = words.back() << gap | second >> 1 >> (63 - gap);
  const bool has_more = second << gap != 0 ||
                        std::ranges::any_of(words.first(std::max(below - 1, 0)), std::identity{});
  // The conversion rounds. Scaling does not, since a subnormal result has lost no digit by then.
  return std::ldexp(static_cast<double>(leading | (has_more ? 1 : 0)), exponent + 64 * below - gap);
}

template <class T>
double rounded(const ExactSum<T>& sum) {
  using Limits = std::numeric_limits<double>;
  const auto& [positive, negative] = sum.sides;
  const bool above = positive.back() >= ExactSum<T>::infinite;
  const bool below = negative.back() >= ExactSum<T>::infinite;
  if (above && below) return Limits::quiet_NaN();
  if (above || below) return above ? Limits::infinity() : -Limits::infinity();

  const bool is_negative = std::lexicographical_compare(positive.rbegin(), positive.rend(),
                                                        negative.rbegin(), negative.rend());
  auto difference = is_negative ? negative : positive;
  const auto& less = is_negative ? positive : negative;
  bool borrow = false;
  for (std::size_t i = 0; i < less.size(); ++i) {
    const bool first = __builtin_sub_overflow(difference[i], less[i], &difference[i]);
    borrow = __builtin_sub_overflow(difference[i], borrow ? 1 : 0, &difference[i]) || first;
  }
  const double size = nearest_double(difference, ExactSum<T>::min_exponent);
  return is_negative ? -size : size;
}

ExactSum<double> widened(const ExactSum<double>& sum) { return sum; }

ExactSum<double> widened(const ExactSum<float>& sum) {
  if (const double whole = rounded(sum); !std::isfinite(whole)) {
    ExactSum<double> special;
    special.add(whole);
    return special;
  }
  ExactSum<double> wide;
  for (int sign = 0; sign < 2; ++sign) {
    for (int half = 0; half < 2 * ExactSum<float>::word_count; ++half) {
      const double digits = static_cast<std::uint32_t>(sum.sides[sign][half / 2] >> half % 2 * 32);
      wide.add(std::ldexp(sign == 0 ? digits : -digits, ExactSum<float>::min_exponent + 32 * half));
    }
  }
  return wide;
}

template <class T>
void add_all_rounded(const std::byte* exact, std::span<double> totals) {
  const auto* sum = reinterpret_cast<const ExactSum<T>*>(exact);
  for (double& total : totals) {
    if (total == 0) {
      total = rounded(*sum++);
      continue;
    }
    ExactSum<double> all = widened(*sum++);
    all.add(total);
    total = rounded(all);
  }
}

template <class T>
std::vector<double> all_magnitudes(const std::byte* exact, Index keys) {
  std::vector<double> magnitudes;
  for (const ExactSum<T>& sum : std::span(reinterpret_cast<const ExactSum<T>*>(exact), keys))
    magnitudes.push_back(rounded<T>({{sum.sides[0], {}}}) + rounded<T>({{sum.sides[1], {}}}));
  return magnitudes;
}

constexpr int max_lanes = 32;
using LaneValues = std::array<double, max_lanes>;

/// Folds as a tree, which runs on vectors.
template <int Count = max_lanes, class Combine>
double fold_lanes(LaneValues values, const Combine& combine) {
#pragma GCC unroll 8
  for (int half = Count / 2; half > 0; half /= 2) {
    for (int i = 0; i < half; ++i) values[i] = combine(values[i], values[i + half]);
  }
  return values[0];
}

/// Each round cuts from every value the digits above one place, which add up without rounding.
template <class T>
void add_lanes(ExactSum<T>& sum, std::span<const double> given) {
  LaneValues values{};
  std::ranges::copy(given, values.begin());
  for (LaneValues parts;;) {
    std::ranges::transform(values, parts.begin(), [](double value) { return std::abs(value); });
    const double size = fold_lanes(parts, std::plus{});
    if (size == 0) return;
    if (!(size > 0x1p-900 && size < 0x1p900)) break;
    constexpr std::uint64_t exponent_bits = std::uint64_t{2047} << 52;
    const double place =
        8 * std::bit_cast<double>(std::bit_cast<std::uint64_t>(size) & exponent_bits);
    for (int i = 0; i < max_lanes; ++i) {
      parts[i] = (values[i] + place) - place;
      values[i] -= parts[i];
    }
    sum.add(fold_lanes(parts, std::plus{}));
  }
  for (const double value : values) sum.add(value);
}

template <class T>
void add_to_key(const Operand& reduction, Index key, std::span<const double> values) {
  ExactSum<T>& sum = static_cast<ExactSum<T>*>(reduction.values)[key];
  if (values.size() == 1 || reduction.keeps_magnitudes) {
    for (const double value : values) sum.add(static_cast<T>(value));
    return;
  }
  for (std::size_t first = 0; first < values.size(); first += max_lanes)
    add_lanes(sum, values.subspan(first, std::min<std::size_t>(max_lanes, values.size() - first)));
}

}  // namespace

const Operation& exact_sum_of(const DeviceType& value) {
  return value.bytes == sizeof(float) ? exact_operation<float> : exact_operation<double>;
}

void add_rounded(const Parameter& reduction, const std::byte* exact, std::span<double> totals) {
  reduction.type.bytes == sizeof(float) ? add_all_rounded<float>(exact, totals)
                                        : add_all_rounded<double>(exact, totals);
}

std::vector<double> magnitudes_of(const Parameter& reduction, const std::byte* exact) {
  return reduction.type.bytes == sizeof(float) ? all_magnitudes<float>(exact, reduction.rows)
                                               : all_magnitudes<double>(exact, reduction.rows);
}

void add_exactly(const Operand& reduction, Index key, std::span<const double> values) {
  if (key < 0 || key >= reduction.rows) throw_key_out_of_range(reduction, key);
  reduction.exact_bytes == sizeof(float) ? add_to_key<float>(reduction, key, values)
                                         : add_to_key<double>(reduction, key, values);
}

}  // namespace scfree::detail
