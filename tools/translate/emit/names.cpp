#include "emit/names.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace scfree::translate {
namespace {

constexpr std::string_view cpp_keywords =
    " alignas alignof and and_eq bitand bitor bool catch char8_t char16_t char32_t class compl"
    " concept const_cast consteval constexpr constinit co_await co_return co_yield decltype delete"
    " dynamic_cast explicit export false friend mutable namespace new noexcept not not_eq nullptr"
    " operator or or_eq private protected public reinterpret_cast requires static_assert"
    " static_cast template this thread_local throw true try typeid typename using virtual wchar_t"
    " xor xor_eq ";

constexpr std::string_view other_words =
    // C, for front ends of other languages.
    " asm auto break case char const continue default do double else enum extern float for goto if"
    " inline int long register restrict return short signed sizeof static struct switch typedef"
    " typeof union unsigned void volatile while"
    // OpenCL C.
    " constant generic global half kernel local pipe read_only read_write write_only uniform quad"
    " complex imaginary vec_step"
    // The function language, and the code around it.
    " any_lane at at_if clamp columns element emit emit_if keys max min real rows select uchar "
    "uint ulong"
    " ushort Constant Double Float In InOut Int Long Max Min Out Real Reduce Sum Table UInt ULong "
    "Memory"
    " Distribution Loop loop run earlier combined std abs acos acosh asin asinh atan atan2 atanh "
    "cbrt ceil "
    "copysign cos cosh erf "
    "erfc"
    " exp exp2 expm1 floor fma fmax fmin fmod hypot lgamma log log10 log1p log2 pow rint round sin"
    " sinh sqrt tan tanh tgamma trunc"
    // Macros of the system's headers.
    " errno i386 linux stderr stdin stdout unix ";

bool is_listed(std::string_view list, std::string_view word) {
  return list.find(fmt::format(" {} ", word)) != std::string_view::npos;
}

bool is_lower(char c) { return c >= 'a' && c <= 'z'; }
bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return is_lower(c) || (c >= 'A' && c <= 'Z'); }

bool is_reserved(std::string_view name) {
  const std::string_view stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
  const bool is_vector_type =
      is_listed(" char uchar short ushort int uint long ulong half float double ", stem);
  const bool may_be_macro = name.size() > 2 && std::ranges::none_of(name, is_lower);
  return is_cpp_keyword(name) || is_listed(other_words, name) || is_vector_type || may_be_macro ||
         name.ends_with("_t") || name.starts_with("cl_");
}

}  // namespace

const std::string& Names::declare(const Symbol* symbol) {
  std::string stem = identifier_from(symbol->name);
  if (stem.starts_with("scfree") || stem.starts_with("Scfree")) stem.insert(0, "own_");
  std::string name = is_reserved(stem) ? stem + "_" : stem;
  for (int number = 2; std::ranges::count(visible_, name) > 0; ++number)
    name = fmt::format("{}_{}", stem, number);
  visible_.push_back(name);
  return names_[symbol] = name;
}

const std::string& Names::of(const Symbol* symbol) {
  const auto found = names_.find(symbol);
  return found == names_.end() ? declare(symbol) : found->second;
}

std::string identifier_from(std::string_view text) {
  std::string name;
  for (const char c : text) {
    if (is_letter(c) || (is_digit(c) && !name.empty())) {
      name += c;
    } else if (!name.empty() && name.back() != '_') {
      name += '_';
    }
  }
  if (name.ends_with('_')) name.pop_back();
  return name.empty() ? "value" : name;
}

bool is_cpp_keyword(std::string_view word) { return is_listed(cpp_keywords, word); }

std::string string_literal(std::string_view text) {
  std::string literal = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\' || c == '?') literal += '\\';
    const bool is_plain = c >= ' ' && c <= '~';
    literal +=
        is_plain ? std::string(1, c) : fmt::format("\\{:03o}", static_cast<unsigned char>(c));
  }
  return literal + '"';
}

}  // namespace scfree::translate
