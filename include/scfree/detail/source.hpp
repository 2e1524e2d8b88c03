// The text of user code, kept for devices.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <type_traits>

#include <scfree/detail/padding.hpp>

#define SCFREE_DETAIL_QUOTE(...) #__VA_ARGS__
#define SCFREE_DETAIL_EXPAND_AND_QUOTE(...) SCFREE_DETAIL_QUOTE(__VA_ARGS__)

/// Applies `each` to the signed types of <cstdint>.
#define SCFREE_DETAIL_INTEGER_ALIASES(each)                                                     \
  each(int8_t) each(int16_t) each(int32_t) each(int64_t) each(int_least8_t) each(int_least16_t) \
      each(int_least32_t) each(int_least64_t) each(int_fast8_t) each(int_fast16_t)              \
          each(int_fast32_t) each(int_fast64_t) each(intmax_t) each(intptr_t)

namespace scfree::detail {

enum class DeclarationKind { constant, structure, helper, operation };

/// What devices get of a declaration.
struct DeviceText {
  std::string_view text;                ///< As C; of a number, only its type.
  std::string_view expanded{};          ///< The same after C++'s preprocessor.
  std::optional<long double> number{};  ///< As the host computed it.
};

/// A helper, struct, constant or operation that functions may name.
struct Declaration {
  /// Joins the list that `latest` heads.
  Declaration(const Declaration*& latest, DeclarationKind declared_kind,
              std::string_view declared_name, DeviceText device_text, std::string_view file_name,
              int line_number) noexcept
      : kind(declared_kind),
        name(declared_name),
        text(device_text.text),
        expanded(device_text.expanded),
        number(device_text.number),
        file(file_name),
        line(line_number),
        previous(latest) {
    latest = this;
  }

  DeclarationKind kind;
  std::string_view name;
  std::string_view text;
  std::string_view expanded;
  std::optional<long double> number;
  std::string_view file;
  int line;
  const Declaration* previous;
};

/// Each translation unit has a list of its own, so that names in different files never meet.
[[maybe_unused]] static const Declaration* latest_declaration = nullptr;

/// Which macro, or `BlockFunction`, made a function.
enum class FunctionKind { plain, lanes, stencil, block };

/// A function for a loop.
struct Source {
  FunctionKind kind = FunctionKind::plain;
  std::string_view name;
  std::string_view parameters;  ///< Comma-separated; each ends with its name.
  std::string_view text;        ///< An element function's body, or a block function's OpenCL C.
  std::string_view file;
  int line = 0;
  const Declaration* declarations = nullptr;  ///< What was declared before it, latest first.
  std::string_view expanded{};  ///< An element function's body after C++'s preprocessor.
  bool char_is_signed = std::is_signed_v<char>;  ///< For the compiler of its C++.
};

/// A type as OpenCL C knows it.
struct DeviceType {
  std::string_view name;
  std::size_t bytes = 0;
  /// Of a struct: zeroes the bytes between the members of `count` values.
  void (*clear_padding)(std::byte* values, std::size_t count) = nullptr;
};

/// Declared by SCFREE_STRUCT.
template <class T>
concept DeviceStruct = requires(const T* value) {
  scfree_struct_name(value);
};

template <class T>
constexpr DeviceType device_type() {
  if constexpr (DeviceStruct<T>) {
    return {scfree_struct_name(static_cast<const T*>(nullptr)), sizeof(T), &clear_padding<T>};
  } else if constexpr (std::is_floating_point_v<T>) {
    static_assert(sizeof(T) <= sizeof(double), "devices have no long double");
    return {sizeof(T) == sizeof(float) ? "float" : "double", sizeof(T)};
  } else {
    static_assert(std::is_integral_v<T> && !std::is_same_v<T, bool>,
                  "a function's data are numbers (not bool) or structs from SCFREE_STRUCT");
    constexpr std::string_view name = sizeof(T) == 1   ? "uchar"
                                      : sizeof(T) == 2 ? "ushort"
                                      : sizeof(T) == 4 ? "uint"
                                                       : "ulong";
    return {name.substr(std::is_signed_v<T> ? 1 : 0), sizeof(T)};
  }
}

template <class T>
constexpr DeviceText constant_text([[maybe_unused]] const T& value, std::string_view declaration,
                                   std::string_view expanded) noexcept {
  if constexpr (std::is_arithmetic_v<T>)
    return {device_type<std::conditional_t<std::is_same_v<T, bool>, int, T>>().name, {}, value};
  return {declaration, expanded};
}

}  // namespace scfree::detail
