#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

namespace scfree::io {

/// How a file stores one number.
struct ElementType {
  enum class Kind { floating, signed_integer, unsigned_integer, boolean };

  Kind kind = Kind::floating;
  int bytes = 0;
  bool swapped = false;  ///< The byte order is not this machine's.

  bool operator==(const ElementType&) const = default;
};

/// How this machine stores a `T`.
template <class T>
constexpr ElementType element_type_of() {
  using Kind = ElementType::Kind;
  if (std::is_floating_point_v<T>) return {Kind::floating, sizeof(T)};
  return {std::is_signed_v<T> ? Kind::signed_integer : Kind::unsigned_integer, sizeof(T)};
}

/// Where and how a binary file holds a dense array.
struct ArrayLayout {
  ElementType type;
  std::vector<std::int64_t> shape;
  bool fortran_order = false;  ///< The first index runs fastest.
  std::int64_t offset = 0;     ///< Of the first element, in bytes.
};

/// The offset after the last element.
std::int64_t end_of(const ArrayLayout& layout);

/// Converts the elements in `bytes` to `values`, one for one. A value beyond the range of `T`
/// becomes infinite. `T` is `float` or `double`. Elements are `stride` bytes apart, if that is
/// given.
template <class T>
void convert_elements(ElementType type, std::span<const std::byte> bytes, std::span<T> values,
                      std::size_t stride = 0);

/// The shortest text that tells the element at `bytes` from all others; none for NaN.
std::string format_element(ElementType type, const std::byte* bytes);

}  // namespace scfree::io
