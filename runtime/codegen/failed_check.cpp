#include "codegen/failed_check.hpp"

#include <fmt/core.h>

#include "codegen/user_text.hpp"

namespace scfree::detail {
namespace {

constexpr std::uint32_t codes_for_a_parameter = 8;
constexpr std::string_view advice =
    "; where an index may be out of range, even in an arm that select discards,";

std::string problem_of(Check check, std::string_view name, Index value, Index limit) {
  const auto outside = [&](std::string_view what) {
    return fmt::format("uses {} {} of \"{}\", which has {}, from 0", what, value, name, limit);
  };
  const std::string guard = fmt::format("{} write at_if(condition, {}, row, column)", advice, name);
  switch (check) {
    case Check::column:
      return outside("column") +
             "; an array's columns are set when it is made, and plain memory has one";
    case Check::end:
      return outside("end") + "; the type Mesh<Arity> sets the ends";
    case Check::axis:
      return outside("axis");
    case Check::table_row:
      return outside("row") + guard;
    case Check::table_column:
      return outside("column") +
             (limit == 1
                  ? "; plain memory is a table of one column, so pass an Array::view with more"
                  : "") +
             guard;
    case Check::emitted_value:
      return fmt::format(
          "emitted {} to \"{}\", whose type cannot hold that; give it a wider type, or cast the "
          "value",
          value, name);
    case Check::offset_count:
      return fmt::format("reads \"{}\" without one offset for each axis", name);
    case Check::offset:
      break;
  }
  return fmt::format(
      "reads \"{}\" at an offset of {} under any_lane, beyond a radius of {}; give the sweep a "
      "radius that covers it",
      name, value, limit);
}

}  // namespace

std::string_view without_advice(std::string_view message) {
  return message.substr(0, message.find(advice));
}

std::uint32_t check_code(std::size_t position, Check check) {
  return (position + 1) * codes_for_a_parameter + static_cast<std::uint32_t>(check);
}

void throw_failed_check(const Operand& argument, Check check, Index value, Index limit) {
  const Source& function = *argument.function;
  const std::string_view name = parameter_names(function.parameters).at(argument.position);
  throw CheckError(fmt::format("{} {}", describe(function), problem_of(check, name, value, limit)));
}

void throw_failed_check(const Source& function, const Failure& failure) {
  throw_failed_check({.function = &function,
                      .position = static_cast<int>(failure.code / codes_for_a_parameter) - 1},
                     static_cast<Check>(failure.code % codes_for_a_parameter), failure.value,
                     failure.limit);
}

}  // namespace scfree::detail
