// The types of numbers, with C's rules for mixing them.
#pragma once

#include <array>
#include <string_view>

namespace scfree::translate {

/// `truth` is what a comparison gives: 0 or 1.
enum class Type { truth, i8, u8, i16, u16, i32, u32, i64, u64, f32, f64 };

constexpr int bytes_of(Type type) {
  return std::array{4, 1, 1, 2, 2, 4, 4, 8, 8, 4, 8}.at(static_cast<std::size_t>(type));
}

/// As both C++ and OpenCL C spell it.
constexpr std::string_view name_of(Type type) {
  return std::array{"int",      "signed char", "unsigned char", "short", "unsigned short", "int",
                    "unsigned", "long",        "unsigned long", "float", "double"}
      .at(static_cast<std::size_t>(type));
}

constexpr bool is_floating(Type type) { return type >= Type::f32; }

constexpr bool is_unsigned(Type type) {
  return type == Type::u8 || type == Type::u16 || type == Type::u32 || type == Type::u64;
}

constexpr Type promoted(Type type) { return type < Type::i32 ? Type::i32 : type; }

/// The usual arithmetic conversions, which the order of the enumerators follows.
constexpr Type common_type(Type a, Type b) { return promoted(a < b ? b : a); }

/// Whether every value of `narrow` is one of `wide`.
constexpr bool holds(Type wide, Type narrow) {
  if (wide == narrow || narrow == Type::truth) return true;
  if (wide == Type::truth || (is_floating(narrow) && !is_floating(wide))) return false;
  return bytes_of(wide) > bytes_of(narrow) && (!is_unsigned(wide) || is_unsigned(narrow));
}

}  // namespace scfree::translate
