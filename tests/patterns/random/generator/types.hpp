// The types of the function language, their spellings and their literals.
#pragma once

#include <initializer_list>
#include <span>
#include <string_view>

namespace scfree::generator {

/// The types of expressions, in such an order that an operation has the later one of its operands.
enum class Type { i32, u32, i64, u64, f32, real, f64 };

using Types = std::initializer_list<Type>;
inline const Types signed_types{Type::i32, Type::i64};
inline const Types unsigned_types{Type::u32, Type::u64};
inline const Types integer_types{Type::i32, Type::u32, Type::i64, Type::u64};
inline const Types floating_types{Type::f32, Type::real, Type::f64};
inline const Types all_types{Type::i32, Type::u32,  Type::i64, Type::u64,
                             Type::f32, Type::real, Type::f64};

constexpr bool is_floating(Type type) { return type >= Type::f32; }
constexpr bool is_unsigned(Type type) { return type == Type::u32 || type == Type::u64; }
/// Of `real`, the least.
constexpr int bits(Type type) {
  return type == Type::i64 || type == Type::u64 || type == Type::f64 ? 64 : 32;
}

/// The name of `type` where its values differ by element.
std::string_view lane_name(Type type);

/// Its other names.
std::span<const std::string_view> spellings(Type type);

/// The integers that become an `int` when they are read.
inline const std::initializer_list<const char*> narrow_spellings{
    "char",   "signed char",    "uchar",     "unsigned char", "short",
    "ushort", "unsigned short", "short int", "int8_t",        "std::uint16_t"};

/// Literals of exactly that type, which need no further parentheses.
std::span<const std::string_view> literals(Type type);

}  // namespace scfree::generator
