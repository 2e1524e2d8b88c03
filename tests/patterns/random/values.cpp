#include "values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <limits>
#include <random>

namespace scfree::test {
namespace {

/// Calls `visit` with a zero of the format's type. Integers count as signed.
template <class Visitor>
auto with_type(Format format, const Visitor& visit) {
  if (format.floating) return format.bytes == sizeof(float) ? visit(0.0F) : visit(0.0);
  if (format.bytes == 1) return visit(std::int8_t{});
  if (format.bytes == 2) return visit(std::int16_t{});
  return format.bytes == 4 ? visit(std::int32_t{}) : visit(std::int64_t{});
}

template <std::integral T>
T hard_value(std::mt19937_64& random) {
  using Limits = std::numeric_limits<T>;
  constexpr std::array<T, 6> special{0, -1, Limits::min(), Limits::min() + 1, Limits::max(), 1};
  switch (random() % 4) {
    case 0:
      return special[random() % special.size()];
    case 1:
      return static_cast<T>(random() % 16 - 4);
    case 2: {  // Near a power of two, where conversions round and narrow types wrap.
      const std::uint64_t power = std::uint64_t{1} << random() % Limits::digits;
      return static_cast<T>(power + random() % 3 - 1);
    }
    default:
      return static_cast<T>(random());
  }
}

template <std::floating_point T>
T hard_magnitude(std::mt19937_64& random) {
  using Limits = std::numeric_limits<T>;
  constexpr std::array<T, 8> special{0,
                                     0,
                                     1,
                                     Limits::denorm_min(),
                                     Limits::min(),
                                     Limits::max(),
                                     Limits::infinity(),
                                     Limits::quiet_NaN()};
  const T fraction = static_cast<T>(static_cast<double>(random()) * 0x1p-64);
  constexpr int min_exponent = Limits::min_exponent - Limits::digits;
  switch (random() % 5) {
    case 0:
      return special[random() % special.size()];
    case 1:  // Ties, for the functions that round.
      return static_cast<T>(random() % 12) / 2;
    case 2:
      return std::ldexp(fraction, min_exponent + static_cast<int>(random() % (Limits::max_exponent -
                                                                              min_exponent)));
    default:
      return 10 * fraction;
  }
}

template <std::floating_point T>
T hard_value(std::mt19937_64& random) {
  const T magnitude = hard_magnitude<T>(random);
  return random() % 2 == 0 ? magnitude : -magnitude;
}

}  // namespace

void Values::fill_with_hard_values(unsigned seed) {
  std::mt19937_64 random(seed);
  with_type(format_, [&]<class T>(T /*zero*/) {
    std::ranges::generate(as<T>(), [&] { return hard_value<T>(random); });
  });
}

std::string Values::text(Index position) const {
  return with_type(format_, [&]<class T>(T value) {
    std::memcpy(&value, &bytes_[position * sizeof value], sizeof value);
    return std::isnan(value) ? std::string("nan") : fmt::to_string(+value);
  });
}

std::string Values::difference_from(const Values& expected) const {
  std::vector<Index> wrong;
  for (Index position = 0; position < rows_ * columns_; ++position) {
    const std::size_t offset = position * format_.bytes;
    if (std::memcmp(&bytes_[offset], &expected.bytes_[offset], format_.bytes) != 0 &&
        text(position) != expected.text(position))
      wrong.push_back(position);
  }
  if (wrong.empty()) return {};
  const Index first = wrong.front();
  return fmt::format("{} values differ; row {}, column {} is {}, not {}", wrong.size(),
                     first / columns_, first % columns_, text(first), expected.text(first));
}

}  // namespace scfree::test
