#include "codegen/parameters.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include <fmt/format.h>

#include "codegen/user_text.hpp"

namespace scfree::detail {

Parameter Parameter::of(const Source& source, std::string_view name, const Argument& argument) {
  if (argument.misfit) {
    throw InputError(
        fmt::format("{}: the argument for \"{}\" is {}, which its type, {}, cannot hold",
                    describe(source), name,
                    std::abs(*argument.misfit) < 1e20L ? fmt::format("{:.0f}", *argument.misfit)
                                                       : fmt::format("{:g}", *argument.misfit),
                    argument.type.name));
  }
  // Only writable memory binds to an output or a reduction.
  return {.name = name,
          .role = argument.role,
          .type = argument.type,
          .values = const_cast<void*>(argument.values),
          .operation = argument.operation,
          .is_constant = detail::is_constant(source.parameters, name),
          .keeps_name = source.kind == FunctionKind::block};
}

std::string Parameter::symbol() const { return keeps_name ? std::string(name) : device_name(name); }

std::optional<std::string> Parameter::integer_text() const {
  constexpr std::array<std::string_view, 4> integers{"char", "short", "int", "long"};
  const std::string_view kind = type.name.substr(type.name.starts_with('u') ? 1 : 0);
  if (role != Role::value || std::ranges::count(integers, kind) == 0) return std::nullopt;
  static_assert(std::endian::native == std::endian::little);
  std::uint64_t bits = 0;
  std::memcpy(&bits, values, type.bytes);
  return fmt::format("({}){}UL", type.name, bits);
}

std::vector<std::string_view> type_names(std::span<const Parameter> parameters) {
  std::vector<std::string_view> names;
  for (const Parameter& parameter : parameters) {
    names.push_back(parameter.type.name);
    if (parameter.role == Role::reduction && parameter.operation->kind == OperationKind::user)
      names.push_back(parameter.operation->name);
  }
  return names;
}

}  // namespace scfree::detail
