#include "io/array_layout.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include <fmt/format.h>

namespace scfree::io {
namespace {

/// IEEE binary16: a sign, 5 bits of exponent and 10 of fraction.
struct Half {
  std::uint16_t bits;

  operator float() const {
    const int exponent = (bits >> 10) & 0x1f;
    const int fraction = bits & 0x3ff;
    float magnitude = std::numeric_limits<float>::quiet_NaN();
    if (exponent == 0) {
      magnitude = std::ldexp(static_cast<float>(fraction), -24);
    } else if (exponent < 0x1f) {
      magnitude = std::ldexp(static_cast<float>(0x400 + fraction), exponent - 25);
    } else if (fraction == 0) {
      magnitude = std::numeric_limits<float>::infinity();
    }
    return (bits & 0x8000) != 0 ? -magnitude : magnitude;
  }
};

/// A byte of which every value but 0 means true.
struct Boolean {
  std::uint8_t bits;

  operator float() const { return bits != 0 ? 1 : 0; }
};

template <class Stored, class T>
void convert(bool swapped, const std::byte* bytes, std::span<T> values) {
  for (T& value : values) {
    std::array<std::byte, sizeof(Stored)> element;
    std::memcpy(element.data(), bytes, sizeof(Stored));
    if (swapped) std::reverse(element.begin(), element.end());
    value = static_cast<T>(std::bit_cast<Stored>(element));
    bytes += sizeof(Stored);
  }
}

/// Converts from the one of `Stored` whose size is that of `type`.
template <class... Stored, class T>
void convert_by_size(ElementType type, const std::byte* bytes, std::span<T> values) {
  ((type.bytes == sizeof(Stored) ? convert<Stored>(type.swapped, bytes, values) : void()), ...);
}

template <class T, class... Stored>
std::string format_as(ElementType type, const std::byte* bytes) {
  T value = 0;
  convert_by_size<Stored...>(type, bytes, std::span(&value, 1));
  return std::isnan(value) ? "" : fmt::to_string(value);
}

}  // namespace

std::string format_element(ElementType type, const std::byte* bytes) {
  switch (type.kind) {
    case ElementType::Kind::floating:
      return type.bytes <= int{sizeof(float)} ? format_as<float, Half, float>(type, bytes)
                                              : format_as<double, double, long double>(type, bytes);
    case ElementType::Kind::signed_integer:
      return format_as<std::int64_t, std::int8_t, std::int16_t, std::int32_t, std::int64_t>(type,
                                                                                            bytes);
    case ElementType::Kind::unsigned_integer:
      return format_as<std::uint64_t, std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>(
          type, bytes);
    case ElementType::Kind::boolean:
      break;
  }
  return format_as<float, Boolean>(type, bytes);
}

template <class T>
void convert_elements(ElementType type, std::span<const std::byte> bytes, std::span<T> values) {
  switch (type.kind) {
    case ElementType::Kind::floating:
      return convert_by_size<Half, float, double, long double>(type, bytes.data(), values);
    case ElementType::Kind::signed_integer:
      return convert_by_size<std::int8_t, std::int16_t, std::int32_t, std::int64_t>(
          type, bytes.data(), values);
    case ElementType::Kind::unsigned_integer:
      return convert_by_size<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>(
          type, bytes.data(), values);
    case ElementType::Kind::boolean:
      return convert_by_size<Boolean>(type, bytes.data(), values);
  }
}

template void convert_elements(ElementType, std::span<const std::byte>, std::span<float>);
template void convert_elements(ElementType, std::span<const std::byte>, std::span<double>);

}  // namespace scfree::io
