#include "codegen/names.hpp"

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include "codegen/user_text.hpp"

namespace scfree::detail {
namespace {

// Each list has a blank before and after every word.
constexpr std::string_view statement_keywords =
    " break case continue default do else for goto if return sizeof switch while ";
constexpr std::string_view other_keywords =
    " const enum false inline static struct true typedef union volatile ";
constexpr std::string_view plain_types =
    " bool char double float int long real short signed uchar uint ulong unsigned ushort void ";
constexpr std::string_view lane_types = " Double Float Int Long Real UInt ULong ";
constexpr std::string_view functions =
    " abs acos acosh any_lane asin asinh at at_if atan atan2 atanh cbrt ceil clamp columns "
    "copysign cos cosh "
    "emit emit_if erf erfc exp exp2 expm1 fabs floor fma fmax fmin fmod hypot isfinite isinf isnan "
    "keys "
    "lgamma log log10 log1p log2 max min pow rint round rows select sin sinh sqrt tan tanh tgamma "
    "trunc ";
constexpr std::string_view stencil_functions = " coordinate extent next radius ";
/// Those whose result all lanes share, whatever their arguments.
constexpr std::string_view uniform_functions = " any_lane columns extent keys radius rows sizeof ";
constexpr std::string_view varying_parameters = " Add Ends Field In InOut Into Out ";
constexpr std::string_view single_macros =
    " CHAR_BIT CHAR_MAX CHAR_MIN FLT_EPSILON FLT_MAX FLT_MIN HUGE_VALF INFINITY INT_MAX INT_MIN "
    "LONG_MAX LONG_MIN "
    "NAN SCHAR_MAX "
    "SCHAR_MIN SHRT_MAX SHRT_MIN UCHAR_MAX UINT_MAX ULONG_MAX USHRT_MAX ";
constexpr std::string_view double_macros =
    " DBL_EPSILON DBL_MAX DBL_MIN HUGE_VAL M_1_PI M_2_PI M_2_SQRTPI M_E M_LN10 M_LN2 M_LOG10E "
    "M_LOG2E M_PI M_PI_2 "
    "M_PI_4 M_SQRT1_2 M_SQRT2 ";
constexpr std::string_view posix_values =
    " " SCFREE_DETAIL_EXPAND_AND_QUOTE(M_1_PI M_2_PI M_2_SQRTPI M_E M_LN10 M_LN2 M_LOG10E M_LOG2E
                                           M_PI M_PI_2 M_PI_4 M_SQRT1_2 M_SQRT2) " ";
constexpr std::string_view opencl_functions =
    " abs_diff acospi add_sat all any asinpi atan2pi atanpi barrier bitselect clz cospi cross ctz "
    "degrees distance "
    "dot exp10 fast_distance fast_length fast_normalize fdim fract frexp hadd ilogb isequal "
    "isgreater "
    "isgreaterequal isless islessequal islessgreater isnormal isnotequal isordered isunordered "
    "ldexp length "
    "lgamma_r logb mad mad24 mad_hi mad_sat maxmag minmag mix modf mul24 mul_hi nan nextafter "
    "normalize popcount "
    "pown powr prefetch radians remainder remquo rhadd rootn rotate rsqrt shuffle shuffle2 sign "
    "signbit sincos "
    "sinpi smoothstep step sub_sat tanpi upsample ";

bool is_among(std::string_view words, std::string_view word) {
  for (std::size_t at = words.find(word); !word.empty() && at != words.npos;
       at = words.find(word, at + 1)) {
    if (words[at - 1] == ' ' && words[at + word.size()] == ' ') return true;
  }
  return false;
}

struct Alias {
  std::string_view name;
  std::string_view meaning;
};

template <class T>
constexpr Alias alias(std::string_view name) {
  return {name, device_type<T>().name};
}

#define SCFREE_SIGNED_AND_NOT(name) alias<std::name>(#name), alias<std::u##name>("u" #name),
constexpr std::array standard_aliases{SCFREE_DETAIL_INTEGER_ALIASES(SCFREE_SIGNED_AND_NOT)  //
                                      alias<std::size_t>("size_t"),
                                      alias<std::ptrdiff_t>("ptrdiff_t"),
                                      alias<std::ptrdiff_t>("ssize_t"),
                                      Alias{"LLONG_MIN", "LONG_MIN"},
                                      Alias{"LLONG_MAX", "LONG_MAX"},
                                      Alias{"ULLONG_MAX", "ULONG_MAX"},
                                      Alias{"INT32_MIN", "INT_MIN"},
                                      Alias{"INT32_MAX", "INT_MAX"},
                                      Alias{"UINT32_MAX", "UINT_MAX"},
                                      Alias{"INT64_MIN", "LONG_MIN"},
                                      Alias{"INT64_MAX", "LONG_MAX"},
                                      Alias{"UINT64_MAX", "ULONG_MAX"},
                                      Alias{"INT8_MIN", "SCHAR_MIN"},
                                      Alias{"INT8_MAX", "SCHAR_MAX"},
                                      Alias{"UINT8_MAX", "UCHAR_MAX"},
                                      Alias{"INT16_MIN", "SHRT_MIN"},
                                      Alias{"INT16_MAX", "SHRT_MAX"},
                                      Alias{"UINT16_MAX", "USHRT_MAX"},
                                      Alias{"SIZE_MAX", "ULONG_MAX"},
                                      Alias{"INT64_C", "(long)"},
                                      Alias{"UINT64_C", "(ulong)"}};
#undef SCFREE_SIGNED_AND_NOT

bool is_keyword(std::string_view name) {
  return is_among(statement_keywords, name) || is_among(other_keywords, name);
}

/// Follows C's scopes, since a local variable may hide a parameter or a name of the language.
class Resolver {
 public:
  explicit Resolver(bool in_stencil) : in_stencil_(in_stencil) {}

  void declare(const Token& name) { visible_.push_back(name); }
  void resolve(std::span<Token> tokens, bool in_struct = false);

 private:
  void resolve_scope(std::span<Token> tokens, bool in_struct);
  void look_up(std::span<Token> tokens, std::size_t index) const;
  Meaning meaning_in_language(std::string_view name, bool is_called) const;

  bool in_stencil_;
  std::vector<Token> visible_;
  std::vector<Token> members_;  // Of the structs in this text.
};

/// The word of its type that the name at `index` follows, if that is the first that a declaration
/// declares.
const Token* type_before(Tokens tokens, std::size_t index) {
  const Token& type = peek(tokens, index - (peek(tokens, index - 1).is("const") ? 2 : 1));
  const bool is_type = type.kind == Token::Kind::name && !is_keyword(type.text);
  return is_type ? &type : nullptr;
}

/// Whether the name at `index` stands where a declaration's name could.
bool may_be_declared(Tokens tokens, std::size_t index) {
  const Token& name = tokens[index];
  return !is_keyword(name.text) && (name.is("real") || !is_among(plain_types, name.text)) &&
         peek(tokens, index + 1).is_any({"=", ";", ",", "[", ""});
}

void Resolver::resolve(std::span<Token> tokens, bool in_struct) {
  const Token* type = nullptr;  // Of the declaration that is under way.
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    Token& token = tokens[i];
    if (token.is(";")) type = nullptr;
    if (token.is("{")) {
      resolve_scope(token.inside, peek(tokens, i - 1).is_any({"struct", "union"}) ||
                                      peek(tokens, i - 2).is_any({"struct", "union"}));
    } else if (token.kind == Token::Kind::brackets) {
      resolve(token.inside);
    } else if (token.is("for")) {
      const std::size_t size = statement_size(tokens.subspan(i));
      token.meaning = Meaning::fixed;
      resolve_scope(tokens.subspan(i + 1, size - 1), false);
      i += size - 1;
    } else if (token.kind == Token::Kind::name) {
      const Token* own_type = peek(tokens, i - 1).is(",") ? type : type_before(tokens, i);
      if (own_type == nullptr || !may_be_declared(tokens, i)) {
        look_up(tokens, i);
        continue;
      }
      type = own_type;
      token.varies = type->varies;
      if (in_struct) token.meaning = Meaning::fixed;
      (in_struct ? members_ : visible_).push_back(token);
    }
  }
}

void Resolver::resolve_scope(std::span<Token> tokens, bool in_struct) {
  const std::size_t outer = visible_.size();
  resolve(tokens, in_struct);
  visible_.resize(outer);
}

void Resolver::look_up(std::span<Token> tokens, std::size_t index) const {
  Token& token = tokens[index];
  const auto found =
      std::ranges::find(visible_.rbegin(), visible_.rend(), token.text, &Token::text);
  if (peek(tokens, index - 1).is_any({".", "->"})) {
    token.meaning = Meaning::fixed;
    token.varies = any_token(
        members_, [&](const Token& member) { return member.is(token.text) && member.varies; });
  } else if (token.is("Index") && peek(tokens, index - 2).is("scfree")) {
    token = {.kind = Token::Kind::name, .text = "int64_t", .meaning = Meaning::type};
  } else if (found != visible_.rend()) {
    token = *found;
  } else {
    token.meaning = meaning_in_language(token.text, peek(tokens, index + 1).is("("));
    token.varies = is_lane_type(token);
  }
}

Meaning Resolver::meaning_in_language(std::string_view name, bool is_called) const {
  if (is_called &&
      (is_among(functions, name) || (in_stencil_ && is_among(stencil_functions, name))))
    return Meaning::built_in;
  const bool is_alias = standard_alias(name).has_value();
  if (is_among(plain_types, name) || is_among(lane_types, name) ||
      (is_alias && name.ends_with("_t")))
    return Meaning::type;
  const bool is_compilers = name.starts_with("__") || name == "_Pragma";
  return is_keyword(name) || is_alias || is_compilers || is_among(single_macros, name) ||
                 is_double_macro(name)
             ? Meaning::fixed
             : Meaning::users;
}

/// Whether `name` is a macro of C's. Programs do redefine POSIX's constants, which C does not
/// reserve.
bool is_standard_macro(std::string_view name, const Token& expansion) {
  if (name.starts_with("M_"))
    return is_double_macro(name) && is_among(posix_values, expansion.text);
  return is_among(single_macros, name) || is_double_macro(name) ||
         (standard_alias(name) && !name.ends_with("_t"));
}

/// The first of `written` that `expanded` lacks, apart from C's own macros.
const Token* first_changed(Tokens written, Tokens expanded) {
  std::size_t next = 0;
  for (std::size_t i = 0; i < written.size(); ++i) {
    const Token& token = written[i];
    const Token& twin = peek(expanded, next);
    if (!is_standard_macro(token.text, twin)) {
      if (!twin.is(token.text) || twin.inside.empty() != token.inside.empty()) return &token;
      if (const Token* inner = first_changed(token.inside, twin.inside)) return inner;
      ++next;
    } else if (peek(written, i + 1).is("(")) {
      next += written[++i].inside.size();  // As `INT64_C(-1)` becomes `-1L`.
    } else {
      next += twin.is("double") ? 2 : 1;  // As `DBL_MAX` can become `double(1.7e308L)`.
    }
  }
  return next == expanded.size() || written.empty() ? nullptr : &written.back();
}

}  // namespace

std::optional<std::string_view> first_macro(std::string_view written, std::string_view expanded) {
  const std::vector<Token> tokens = parse(written);
  const Token* changed = first_changed(tokens, parse(expanded));
  return changed != nullptr ? std::optional(changed->text) : std::nullopt;
}

std::vector<Token> resolve_names(const Source& function) {
  const bool is_stencil = function.kind == FunctionKind::stencil;
  Resolver resolver(is_stencil);
  if (!is_stencil)
    resolver.declare(
        {.kind = Token::Kind::name, .text = "element", .meaning = Meaning::fixed, .varies = true});
  std::size_t position = 0;
  for (const std::string_view name : parameter_names(function.parameters)) {
    const std::vector<Token> type = parse(parameter_type(function.parameters, name));
    const bool varies =
        any_token(type, [](const Token& word) { return is_among(varying_parameters, word.text); });
    resolver.declare({Token::Kind::name, name, {}, Meaning::parameter, position++, varies});
  }
  std::vector<Token> tokens = parse(function.text);
  resolver.resolve(tokens);
  return tokens;
}

std::vector<Token> resolve_names(const Declaration& declaration) {
  std::vector<Token> tokens = parse(declaration.text);
  Resolver(false).resolve(tokens);
  return tokens;
}

bool vary(Tokens tokens) {
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const Token& before = peek(tokens, i - 1);
    if (before.meaning != Meaning::users && is_among(uniform_functions, before.text)) continue;
    if (tokens[i].varies || vary(tokens[i].inside)) return true;
  }
  return false;
}

bool is_lane_type(const Token& token) {
  return token.meaning == Meaning::type && is_among(lane_types, token.text);
}

std::optional<std::string_view> standard_alias(std::string_view name) {
  const auto* const found = std::ranges::find(standard_aliases, name, &Alias::name);
  return found != standard_aliases.end() ? std::optional(found->meaning) : std::nullopt;
}

bool is_double_macro(std::string_view name) { return is_among(double_macros, name); }

bool is_built_in(std::string_view name) { return is_among(functions, name); }

bool is_opencl_function(std::string_view name) { return is_among(opencl_functions, name); }

}  // namespace scfree::detail
