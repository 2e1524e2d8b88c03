#include "io/binary/array_layout.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include <fmt/format.h>

namespace scfree::io {
namespace {

/// IEEE binary16: a sign, 5 bits of exponent and 10 of fraction.
struct Half {
  std::uint16_t bits;

  /// Moved into a float's places, the bits lack only the difference of the exponents' biases.
  operator float() const {
    const std::uint32_t magnitude = (bits & 0x7fffU) << 13;
    const bool is_finite = (bits & 0x7c00U) != 0x7c00U;
    const std::uint32_t scaled =
        std::bit_cast<std::uint32_t>(std::bit_cast<float>(magnitude) * 0x1p112F);
    return std::bit_cast<float>((bits & 0x8000U) << 16 | scaled | (is_finite ? 0 : 0x7f800000U));
  }
};

/// A byte of which every value but 0 means true.
struct Boolean {
  std::uint8_t bits;

  operator float() const { return bits != 0 ? 1 : 0; }
};

template <class Stored, class T>
[[gnu::always_inline]] inline void convert(bool swapped, const std::byte* bytes,
                                           std::span<T> values, std::size_t stride) {
  for (T& value : values) {
    std::array<std::byte, sizeof(Stored)> element;
    std::memcpy(element.data(), bytes, sizeof(Stored));
    if (swapped) std::reverse(element.begin(), element.end());
    // NOLINTNEXTLINE(bugprone-signed-char-misuse): it is a number, not a character.
    value = static_cast<T>(std::bit_cast<Stored>(element));
    bytes += stride;
  }
}

/// With a constant stride, the loop compiles to vector instructions.
template <class Stored, class T>
void convert_from(ElementType type, const std::byte* bytes, std::span<T> values,
                  std::size_t stride) {
  if (type.bytes != sizeof(Stored)) return;
  if (stride == 0) return convert<Stored>(type.swapped, bytes, values, sizeof(Stored));
  convert<Stored>(type.swapped, bytes, values, stride);
}

/// Converts from the one of `Stored` whose size is that of `type`.
template <class... Stored, class T>
void convert_by_size(ElementType type, const std::byte* bytes, std::span<T> values,
                     std::size_t stride = 0) {
  (convert_from<Stored>(type, bytes, values, stride), ...);
}

template <class T, class... Stored>
std::string format_as(ElementType type, const std::byte* bytes) {
  T value = 0;
  convert_by_size<Stored...>(type, bytes, std::span(&value, 1));
  return std::isnan(value) ? "" : fmt::to_string(value);
}

}  // namespace

std::int64_t end_of(const ArrayLayout& layout) {
  if (std::ranges::count(layout.shape, 0) > 0) return layout.offset;
  std::int64_t bytes = layout.type.bytes;
  for (const std::int64_t extent : layout.shape) bytes *= extent;
  return layout.offset + bytes;
}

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
void convert_elements(ElementType type, std::span<const std::byte> bytes, std::span<T> values,
                      std::size_t stride) {
  switch (type.kind) {
    case ElementType::Kind::floating:
      return convert_by_size<Half, float, double, long double>(type, bytes.data(), values, stride);
    case ElementType::Kind::signed_integer:
      return convert_by_size<std::int8_t, std::int16_t, std::int32_t, std::int64_t>(
          type, bytes.data(), values, stride);
    case ElementType::Kind::unsigned_integer:
      return convert_by_size<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>(
          type, bytes.data(), values, stride);
    case ElementType::Kind::boolean:
      return convert_by_size<Boolean>(type, bytes.data(), values, stride);
  }
}

template void convert_elements(ElementType, std::span<const std::byte>, std::span<float>,
                               std::size_t);
template void convert_elements(ElementType, std::span<const std::byte>, std::span<double>,
                               std::size_t);

}  // namespace scfree::io
