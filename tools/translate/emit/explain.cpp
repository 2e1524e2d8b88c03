#include "emit/explain.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "emit/printer.hpp"

namespace scfree::translate {
namespace {

/// Whether it only serves another argument.
bool is_auxiliary(const Argument& argument) {
  return argument.role == Role::marks ||
         (argument.update.combiner == Combiner::mark && argument.update.replaces_nan);
}

std::string role_of(const Argument& argument, const Plan& plan) {
  const auto rows = [&](std::string_view use) {
    return fmt::format(
        "{}, split by {}: rows of {} {}{}", use, plan.loop.index->name,
        plain_text(argument.columns), name_of(argument.stored),
        integer_in(argument.first) == 0 ? "" : ", from value " + plain_text(argument.first));
  };
  switch (argument.role) {
    case Role::rows_in:
      return rows("input");
    case Role::rows_out:
      return rows("output");
    case Role::rows_changed:
      return rows("output") + ", which keep what is not written";
    case Role::table:
      return "input, replicated";
    case Role::totals:
      return fmt::format("output, replicated: a reduction by {}",
                         name_of(argument.update.combiner));
    case Role::alarm:
      return "checked at run time: no NaN may reach it";
    case Role::constant:
      return "input, replicated; devices compile it in";
    case Role::marks:
    case Role::value:
      break;
  }
  return "input, replicated";
}

std::string temporaries_of(const Plan& plan) {
  std::set<std::string> names;
  for (const Symbol* symbol : plan.temporaries) names.insert(symbol->name);
  return fmt::format("{}", fmt::join(names, ", "));
}

std::string local_memory_of(const Plan& plan) {
  std::string text;
  for (const Argument& argument : plan.arguments) {
    if (!argument.accesses || is_auxiliary(argument)) continue;
    const Expr& bytes = static_cast<const Array*>(argument.source)->bytes;
    text +=
        fmt::format("    {}: accesses an iteration: {}{}\n", argument.source->name,
                    plain_text(argument.accesses), bytes ? "; bytes: " + plain_text(bytes) : "");
  }
  return text.empty()
             ? ""
             : "  a device's local memory goes to these, by accesses a byte, while they fit:\n" +
                   text;
}

}  // namespace

std::string explain(const Plan& plan) {
  std::size_t width = 0;
  for (const Argument& argument : plan.arguments)
    width = std::max(width, argument.source->name.size());
  std::string text = fmt::format("  iterations: {}{}\n", plain_text(plan.loop.count()),
                                 plan.loop.own_rows ? ", which are each rank's own" : "");
  for (const Argument& argument : plan.arguments) {
    if (is_auxiliary(argument)) continue;
    text += fmt::format("  {:{}}  {}\n", argument.source->name, width, role_of(argument, plan));
  }
  if (!plan.temporaries.empty()) text += fmt::format("  temporaries: {}\n", temporaries_of(plan));
  text += plan.why_no_lanes.empty()
              ? "  the CPU runs it on SIMD lanes\n"
              : fmt::format("  the CPU runs it without lanes: {}\n", plan.why_no_lanes);
  return text + local_memory_of(plan);
}

}  // namespace scfree::translate
