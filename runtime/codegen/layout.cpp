#include "codegen/layout.hpp"

#include <algorithm>
#include <numeric>

namespace scfree::detail {
namespace {

/// Two cache lines: processors fetch them in pairs.
constexpr Index totals_alignment = 128;
constexpr Index local_alignment = 16;
/// What an item's registers may hold, of all reductions together and of each row.
constexpr Index register_bytes = 128;

bool is_sum_of_floats(const Parameter& parameter) {
  return parameter.role == Role::reduction && parameter.operation->kind == OperationKind::sum &&
         parameter.type.name == "float";
}

}  // namespace

TotalsLayout::TotalsLayout(std::span<const Parameter> parameters) {
  for (const Parameter& parameter : parameters) {
    offsets.push_back(bytes);
    sums_floats |= is_sum_of_floats(parameter);
    if (parameter.role == Role::reduction) bytes += round_up(parameter.bytes(), totals_alignment);
  }
}

Index local_totals(const Parameter& reduction, Place place) {
  if (place == Place::global) return 0;
  return place == Place::fixed_point ? 2 * reduction.rows + 1 : reduction.rows;
}

std::vector<Place> place_parameters(std::span<const Parameter> parameters, Index local_bytes) {
  std::vector<std::size_t> best_first(parameters.size());
  std::iota(best_first.begin(), best_first.end(), 0);
  std::ranges::stable_sort(best_first, std::greater{}, [&](std::size_t i) {
    return parameters[i].accesses / static_cast<double>(std::max<Index>(parameters[i].bytes(), 1));
  });

  std::vector<Place> places(parameters.size(), Place::global);
  Index registers_left = register_bytes;
  for (const std::size_t i : best_first) {
    const Parameter& parameter = parameters[i];
    const Index row_bytes = parameter.columns * static_cast<Index>(parameter.type.bytes);
    if (is_row(parameter.role) && row_bytes <= register_bytes) places[i] = Place::registers;
    if (parameter.role != Role::reduction && parameter.role != Role::table) continue;

    const Index bytes = round_up(parameter.bytes(), local_alignment);
    if (bytes == 0 || bytes > local_bytes) continue;
    local_bytes -= bytes;
    places[i] = Place::local;
    // Totals in registers still pass through local memory when the group retires.
    if (parameter.role == Role::reduction && !parameter.is_exact() &&
        parameter.bytes() <= registers_left) {
      registers_left -= parameter.bytes();
      places[i] = Place::registers;
    }
  }
  // Sums of floats are faster in fixed point, if there is local memory to spare for it.
  for (const std::size_t i : best_first) {
    const Parameter& parameter = parameters[i];
    const Index more_bytes = parameter.bytes() + local_alignment;
    if (places[i] != Place::local || !is_sum_of_floats(parameter) || more_bytes > local_bytes)
      continue;
    local_bytes -= more_bytes;
    places[i] = Place::fixed_point;
  }
  return places;
}

}  // namespace scfree::detail
