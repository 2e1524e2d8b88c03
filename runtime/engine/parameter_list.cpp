#include "engine/parameter_list.hpp"

#include <algorithm>
#include <limits>

#include <fmt/format.h>

#include <scfree/reduce_options.hpp>

#include "codegen/exact_sums.hpp"
#include "codegen/totals.hpp"
#include "codegen/user_text.hpp"
#include "data/array_state.hpp"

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

ParameterList::ParameterList(const Context& context, const Source& source,
                             std::span<const Argument> arguments, Index count,
                             std::span<const double> accesses)
    : source_(&source), count_(count), is_trial_(context.is_trial), arguments_(arguments) {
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
      bind_array(parameter, argument, context);
    if (context.settings.reproducible && is_floating_sum(parameter)) make_exact(parameter);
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
                               const Context& context) {
  const bool by_element = parameter.role != Role::table;
  if (argument.array != nullptr) {
    parameter.array = &argument.array->data();
    if (&argument.array->context() != &context) refuse(parameter, "is an array of another runtime");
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
          parameter.is_exact() ? static_cast<int>(parameter.type.bytes) : 0,
          true,
          is_trial_};
}

void ParameterList::refuse(const Parameter& parameter, const std::string& problem) const {
  throw InputError(
      fmt::format("{}: the argument for \"{}\" {}", describe(*source_), parameter.name, problem));
}

}  // namespace scfree::detail
