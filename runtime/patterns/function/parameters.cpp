#include "patterns/function/parameters.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <iterator>
#include <limits>

#include "patterns/array_state.hpp"
#include "patterns/function/exact_sums.hpp"
#include "patterns/function/totals.hpp"
#include "patterns/function/user_text.hpp"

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

std::optional<std::string> Parameter::integer_text() const {
  constexpr std::array<std::string_view, 4> integers{"char", "short", "int", "long"};
  const std::string_view kind = type.name.substr(type.name.starts_with('u') ? 1 : 0);
  if (role != Role::value || std::ranges::count(integers, kind) == 0) return std::nullopt;
  static_assert(std::endian::native == std::endian::little);
  std::uint64_t bits = 0;
  std::memcpy(&bits, values, type.bytes);
  return fmt::format("({}){}UL", type.name, bits);
}

ParameterList::ParameterList(const Machine& machine, const Source& source,
                             std::span<const Argument> arguments, Index count,
                             std::span<const double> accesses)
    : source_(&source), count_(count) {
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
    // Only writable memory binds to an output or a reduction.
    Parameter parameter{.name = names[i],
                        .role = argument.role,
                        .type = argument.type,
                        .rows = argument.value_count,
                        .values = const_cast<void*>(argument.values),
                        .operation = argument.operation,
                        .accesses = accesses.empty() ? 1 : accesses[i],
                        .is_constant = is_constant(source.parameters, names[i])};
    if (argument.role == Role::in || argument.role == Role::out || argument.role == Role::table)
      bind_array(parameter, argument, machine);
    if (machine.settings().reproducible && is_floating_sum(parameter)) make_exact(parameter);
    parameters_.push_back(parameter);
  }
  check_overlaps();
}

void ParameterList::bind_array(Parameter& parameter, const Argument& argument,
                               const Machine& machine) {
  const bool by_element = parameter.role != Role::table;
  if (argument.array != nullptr) {
    parameter.array = &argument.array->data();
    if (&argument.array->machine() != &machine) refuse(parameter, "is an array of another runtime");
    parameter.rows = argument.array->rows();
    parameter.columns = argument.array->columns();
    parameter.values = parameter.array->host().values;
    parameter.spread = argument.array->is_spread();
    if (parameter.spread && !by_element) refuse(parameter, "is spread, but a table must be whole");
    if (parameter.role == Role::out && argument.array->has_reader())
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
  constexpr Index most_bytes = Index{1} << 30;
  parameter.operation = &exact_sum_of(parameter.type);
  if (parameter.bytes() <= most_bytes) return;
  refuse(parameter, fmt::format("has {} keys, but a reproducible sum of this type takes up to {}",
                                parameter.rows, most_bytes / parameter.operation->total.bytes));
}

/// A task may be run again, so nothing is updated in place.
void ParameterList::check_overlaps() const {
  for (const Parameter& written : parameters_) {
    if (written.role != Role::out) continue;
    for (const Parameter& other : parameters_) {
      if (&other == &written || !overlap(written, other)) continue;
      refuse(written,
             fmt::format("is an output that shares memory with \"{}\"; give it an array of its own",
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

std::string ParameterList::key() const {
  std::string key;
  for (const Parameter& parameter : parameters_) {
    const bool by_element = parameter.role == Role::in || parameter.role == Role::out;
    fmt::format_to(std::back_inserter(key), ",{} {} {} {} {} {} {}",
                   static_cast<int>(parameter.role), parameter.type.name,
                   by_element ? 0 : parameter.rows, parameter.columns,
                   static_cast<const void*>(parameter.operation), parameter.accesses,
                   parameter.is_constant ? parameter.integer_text().value_or("") : "");
  }
  return key;
}

void ParameterList::refuse(const Parameter& parameter, const std::string& problem) const {
  throw InputError(
      fmt::format("{}: the argument for \"{}\" {}", describe(*source_), parameter.name, problem));
}

}  // namespace scfree::detail
