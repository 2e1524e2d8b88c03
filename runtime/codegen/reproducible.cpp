#include "codegen/reproducible.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cfenv>
#include <limits>

#include "codegen/user_text.hpp"

namespace scfree::detail {
namespace {

/// Those that C and OpenCL both have, and that neither rounds correctly.
constexpr std::array inexact_functions{
    "sin",   "cos",   "tan",   "asin",  "acos", "atan", "atan2",  "sinh",  "cosh",
    "tanh",  "asinh", "acosh", "atanh", "pow",  "cbrt", "hypot",  "exp2",  "exp10",
    "expm1", "log2",  "log10", "log1p", "erf",  "erfc", "tgamma", "lgamma"};

bool has_floats(std::string_view text) {
  return mentions(text, "float") || mentions(text, "double");
}

/// Whether `holds` for the function's text, or for that of something that it names.
template <class Predicate>
bool any_text(const Source& source, std::span<const std::string_view> types,
              const Predicate& holds) {
  return holds(source.text) ||
         std::ranges::any_of(declarations_used(source, types), holds, &Declaration::text);
}

bool calls_anywhere(const Source& source, std::string_view function) {
  return any_text(source, {}, [&](std::string_view text) { return calls(text, function); });
}

/// Such as `1.5f`, `2e3f` or `0x1p4f`.
bool has_float_literal(std::string_view text) {
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t begin = at++;
    if (!in_identifier(text[begin])) continue;
    const bool is_number = std::isdigit(static_cast<unsigned char>(text[begin])) != 0;
    while (at < text.size() && (in_identifier(text[at]) || (is_number && text[at] == '.'))) ++at;
    // An exponent's sign cuts a number in two, and its second part is then such a word.
    const std::string_view word = text.substr(begin, at - begin);
    const bool is_whole_hexadecimal =
        word.starts_with("0x") && word.find_first_of(".pP") == word.npos;
    if (is_number && !is_whole_hexadecimal && (word.ends_with('f') || word.ends_with('F')))
      return true;
  }
  return false;
}

/// A block function is taken at its word: what it writes and emits is of its `real`.
bool computes_in_f32(const Kernel& kernel) {
  if (kernel.block != nullptr) return kernel.real.name == "float";
  const auto has_f32 = [&](std::string_view text) {
    return mentions(text, "float") || mentions(text, "Float") || has_float_literal(text) ||
           (kernel.real.name == "float" && (mentions(text, "real") || mentions(text, "Real")));
  };
  const auto is_f32 = [](const Parameter& parameter) { return parameter.type.name == "float"; };
  return std::ranges::any_of(kernel.parameters, is_f32) ||
         any_text(*kernel.source, type_names(kernel.parameters), has_f32);
}

}  // namespace

std::optional<std::string> why_irreproducible(const Source& source,
                                              std::span<const Parameter> parameters,
                                              const BlockShape* block) {
  if (block != nullptr && block->reproducible_grain == 0)
    return "it is a block function, and sets no reproducible_grain";
  if (block != nullptr && !block->rounds_as_written) {
    return "the compiler fuses or rearranges the arithmetic of its C++; compile its file and any "
           "precompiled header with -ffp-contract=off and without fast math, and with GCC add "
           "-fno-tree-vectorize to a -march that has FMA";
  }
  for (const Parameter& parameter : parameters) {
    if (parameter.role != Role::reduction || parameter.operation->kind != OperationKind::user)
      continue;
    Source declarations = source;
    declarations.text = {};
    if (std::ranges::any_of(declarations_used(declarations, std::array{parameter.operation->name}),
                            has_floats, &Declaration::text)) {
      return fmt::format(
          "\"{}\" combines floating values by {}, in no fixed order; use Sum, Min, Max or integers",
          parameter.name, parameter.operation->name);
    }
  }
  for (const std::string_view function : inexact_functions) {
    if (calls_anywhere(source, function))
      return fmt::format("it calls {}, whose last bits differ between workers", function);
  }
  return std::nullopt;
}

std::optional<std::string> why_irreproducible(const Kernel& kernel, const Capabilities& device) {
  if ((device.denormals && device.exact_division) || !computes_in_f32(kernel)) return std::nullopt;
  if (!device.denormals) return "it has no denormal floats, which reproducible mode needs";
  return "it has no correctly rounded division and square root of floats, which reproducible mode "
         "needs";
}

std::optional<std::string> why_host_is_irreproducible() {
  if (std::fegetround() != FE_TONEAREST) return "this thread does not round to nearest";
  const volatile float least = std::numeric_limits<float>::denorm_min();
  if (least + least == 0)
    return "this thread flushes denormals to zero, as in a program linked with -ffast-math";
  return std::nullopt;
}

bool has_exact_arithmetic(const Kernel& kernel, const Capabilities& device) {
  const Source& source = *kernel.source;
  if (kernel.block != nullptr || why_irreproducible(source, kernel.parameters) ||
      why_host_is_irreproducible())
    return false;
  if (!device.reproducible && (calls_anywhere(source, "exp") || calls_anywhere(source, "log")))
    return false;
  const auto divides = [](std::string_view text) {
    return text.find('/') != text.npos || calls(text, "sqrt");
  };
  return device.exact_division || !computes_in_f32(kernel) || !any_text(source, {}, divides);
}

}  // namespace scfree::detail
