#include "codegen/reproducible.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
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
    const auto calls_it = [&](std::string_view text) { return calls(text, function); };
    if (calls_it(source.text) ||
        std::ranges::any_of(declarations_used(source, {}), calls_it, &Declaration::text))
      return fmt::format("it calls {}, whose last bits differ between workers", function);
  }
  return std::nullopt;
}

std::optional<std::string> why_irreproducible(const Capabilities& device) {
  if (!device.denormals) return "it has no denormal floats, which reproducible mode needs";
  if (!device.exact_division)
    return "it has no correctly rounded division and square root, which reproducible mode needs";
  return std::nullopt;
}

std::optional<std::string> why_host_is_irreproducible() {
  if (std::fegetround() != FE_TONEAREST) return "this thread does not round to nearest";
  const volatile float least = std::numeric_limits<float>::denorm_min();
  if (least + least == 0)
    return "this thread flushes denormals to zero, as in a program linked with -ffast-math";
  return std::nullopt;
}

}  // namespace scfree::detail
