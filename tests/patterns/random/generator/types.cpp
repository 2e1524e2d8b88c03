#include "types.hpp"

#include <map>
#include <vector>

namespace scfree::generator {
namespace {

struct TypeNames {
  std::string_view on_lanes;
  std::vector<std::string_view> spellings;
  std::vector<std::string_view> literals;
};

const TypeNames& names_of(Type type) {
  static const std::map<Type, TypeNames> names{
      {Type::i32,
       {"Int",
        {"int", "signed", "signed int", "int32_t", "std::int32_t"},
        {"0", "1", "(-1)", "7", "017", "'a'", "1'000", "0x7fffffff", "INT_MIN"}}},
      {Type::u32,
       {"UInt",
        {"uint", "unsigned", "unsigned int", "uint32_t", "std::uint32_t"},
        {"0u", "1U", "5u", "0x80000000", "0xffff'ffff", "2654435761u", "UINT32_MAX"}}},
      {Type::i64,
       {"Long",
        {"long", "long long", "long int", "signed long long int", "int64_t", "std::int64_t"},
        {"0L", "(-1LL)", "3ll", "4'000'000'000", "0x100000000", "0x7fffffffffffffffLL",
         "(-9223372036854775807LL - 1)"}}},
      {Type::u64,
       {"ULong",
        {"ulong", "unsigned long", "unsigned long long", "long long unsigned int", "uint64_t",
         "std::uint64_t", "size_t", "std::size_t"},
        {"0UL", "1ULL", "9llu", "0x8000000000000000", "0x9e37'79b9'7f4a'7c15ULL",
         "18446744073709551615ull"}}},
      {Type::f32,
       {"Float",
        {"float"},
        {"0.0f", "(-0.0f)", "1.f", "0.1f", "(-2.5F)", "1'024.5f", "1e-40f", "0x1.fffffep127f",
         "FLT_EPSILON", "INFINITY", "NAN"}}},
      {Type::real, {"Real", {"real"}, {"(real)0", "(real)-0.0f", "(real)0.1", "(real)3"}}},
      {Type::f64,
       {"Double",
        {"double"},
        {"0.0", "(-0.0)", ".5", "0.1", "(-3.)", "16'777'217.0", "1e300", "M_PI", "0x1p-1074"}}}};
  return names.at(type);
}

}  // namespace

std::string_view lane_name(Type type) { return names_of(type).on_lanes; }
std::span<const std::string_view> spellings(Type type) { return names_of(type).spellings; }
std::span<const std::string_view> literals(Type type) { return names_of(type).literals; }

}  // namespace scfree::generator
