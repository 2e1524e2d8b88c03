#include "codegen/parameters.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>

#include "codegen/exact_sums.hpp"
#include "codegen/totals.hpp"
#include "codegen/user_text.hpp"
#include "data/array_state.hpp"

#include <scfree/reduce_options.hpp>

namespace scfree::detail {
namespace {

Range addresses(const Parameter& parameter) {
  const auto begin = static_cast<Index>(reinterpret_cast<std::intptr_t>(parameter.values));
  if (parameter.values == nullptr) return {};
  if (parameter.is_exact()) return {begin, begin + parameter.rows * Index{sizeof(double)}};
  return {begin, begin + (parameter.spread ? parameter.array->host().bytes() : parameter.bytes())};
}

bool overlap(const Parameter& a, const Parameter& b) {
  return (a.array == b.array && a.bytes() > 0) || !intersect(addresses(a), addresses(b)).empty();
}

}  // namespace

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

ParameterList::ParameterList(const Machine& machine, const Source& source,
                             std::span<const Argument> arguments, Index count,
                             std::span<const double> accesses)
    : source_(&source), count_(count), arguments_(arguments) {
  if (count < 0 || count > unlimited) {
    throw InputError(fmt::format("{} cannot run on {} elements{}", describe(source), count,
                                 count == ReduceOptions{}.count ? "; is its count set?" : ""));
  }
  const std::vector<std::string_view> names = checked_parameter_names(source, arguments.size());
  if ((!accesses.empty() && accesses.size() != names.size()) ||
      !std::ranges::all_of(accesses, [](double a) { return a >= 0; }))
    throw InputError(
        fmt::format("{} takes one count of accesses for each parameter, and none is negative",
                    describe(source)));
  for (std::size_t i = 0; i < names.size(); ++i) {
    const Argument& argument = arguments[i];
    Parameter parameter = Parameter::of(source, names[i], argument);
    parameter.rows = argument.value_count;
    if (!accesses.empty()) parameter.accesses = accesses[i];
    if (is_row(argument.role) || argument.role == Role::table)
      bind_array(parameter, argument, machine);
    if (machine.settings().reproducible && is_floating_sum(parameter)) make_exact(parameter);
    parameters_.push_back(parameter);
  }
  check_overlaps();
}

ParameterList::~ParameterList() {
  for (const Argument& argument : arguments_) {
    if (argument.array != nullptr) argument.array->end_loop(is_output(argument.role));
  }
}

void ParameterList::bind_array(Parameter& parameter, const Argument& argument,
                               const Machine& machine) {
  const bool by_element = parameter.role != Role::table;
  if (argument.array != nullptr) {
    parameter.array = &argument.array->data();
    if (&argument.array->machine() != &machine) refuse(parameter, "is an array of another runtime");
    argument.array->begin_loop();
    parameter.rows = argument.array->rows();
    parameter.columns = argument.array->columns();
    parameter.values = parameter.array->host().values;
    parameter.spread = argument.array->is_spread();
    if (parameter.spread && !by_element) refuse(parameter, "is spread, but a table must be whole");
    if (is_output(parameter.role) && argument.array->has_reader())
      refuse(parameter, "has a reader, and so cannot be an output");
  } else {
    if (by_element && argument.value_count != count_) {
      refuse(parameter, fmt::format("has {} values, but the loop has {} elements; for rows of "
                                    "several values, pass an Array or Array::view",
                                    argument.value_count, count_));
    }
    parameter.columns = argument.columns;
    parameter.rows /= std::max<Index>(argument.columns, 1);
    const Index row_bytes = parameter.columns * static_cast<Index>(parameter.type.bytes);
    parameter.array = &views_.emplace_back(
        HostRows{static_cast<std::byte*>(parameter.values), {0, parameter.rows}, row_bytes});
  }

  constexpr Index most = std::numeric_limits<int>::max();
  if (by_element && parameter.rows != count_) {
    refuse(parameter,
           fmt::format("has {} rows, but the loop has {} elements", parameter.rows, count_));
  }
  if (parameter.columns > most) refuse(parameter, fmt::format("has more than {} columns", most));
  if (!by_element && parameter.rows > most)
    refuse(parameter, fmt::format("is a table of more than {} rows", most));
  if (!by_element && parameter.bytes() == 0 && count_ > 0) refuse(parameter, "is an empty table");
}

void ParameterList::make_exact(Parameter& parameter) const {
  constexpr Index max_bytes = Index{1} << 30;
  parameter.operation = &exact_sum_of(parameter.type);
  if (parameter.bytes() <= max_bytes) return;
  refuse(parameter, fmt::format("has {} keys, but a reproducible sum of this type takes up to {}",
                                parameter.rows, max_bytes / parameter.operation->total.bytes));
}

/// Workers read their inputs at different times, so only an `InOut` is updated in place.
void ParameterList::check_overlaps() const {
  for (const Parameter& written : parameters_) {
    if (!is_output(written.role)) continue;
    for (const Parameter& other : parameters_) {
      if (&other == &written || !overlap(written, other)) continue;
      refuse(written, fmt::format("is an output that shares memory with \"{}\"; give it an array "
                                  "of its own, or make the two one InOut",
                                  other.name));
    }
  }
}

Operand ParameterList::operand(std::size_t position) const {
  const Parameter& parameter = parameters_[position];
  const bool in_memory = parameter.array != nullptr && parameter.values != nullptr;
  return {in_memory ? parameter.array->host().origin() : parameter.values,
          parameter.rows,
          parameter.columns,
          source_,
          static_cast<int>(position),
          parameter.is_exact() ? static_cast<int>(parameter.type.bytes) : 0};
}

void ParameterList::refuse(const Parameter& parameter, const std::string& problem) const {
  throw InputError(
      fmt::format("{}: the argument for \"{}\" {}", describe(*source_), parameter.name, problem));
}

}  // namespace scfree::detail
