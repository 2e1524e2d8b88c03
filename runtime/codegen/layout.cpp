#include "codegen/layout.hpp"

#include <algorithm>
#include <numeric>

#include "codegen/totals.hpp"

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

bool takes_lock(const Parameter& parameter, const Capabilities& device) {
  return parameter.role == Role::reduction &&
         atomic_method(parameter, device) == AtomicMethod::lock;
}

}  // namespace

AtomicMethod atomic_method(const Parameter& reduction, const Capabilities& device) {
  if (is_floating_sum(reduction)) {
    if (!device.f64) return AtomicMethod::float_pair;
    if (device.ptx) return AtomicMethod::f64_add;
  } else if (reduction.operation->kind == OperationKind::sum || reduction.is_exact()) {
    return AtomicMethod::carry;
  }
  const std::size_t bytes = reduction.operation->total.bytes;
  return bytes == 4 || (bytes == 8 && device.int64_atomics) ? AtomicMethod::swap
                                                            : AtomicMethod::lock;
}

TotalsLayout::TotalsLayout(std::span<const Parameter> all) : parameters(all) {
  for (const Parameter& parameter : parameters) {
    offsets.push_back(bytes);
    sums_floats |= is_sum_of_floats(parameter);
    if (parameter.role == Role::reduction) bytes += round_up(parameter.bytes(), totals_alignment);
  }
}

Index TotalsLayout::locked_bytes(const Capabilities& device, std::size_t position) const {
  Index sum = 0;
  for (const Parameter& parameter : parameters.first(position))
    sum += takes_lock(parameter, device) ? round_up(parameter.bytes(), totals_alignment) : 0;
  return sum;
}

int TotalsLayout::group_blocks(const Capabilities& device) const {
  constexpr Index most_bytes = Index{32} << 20;
  const Index each = device.locks_between_groups() ? 0 : locked_bytes(device);
  return each == 0
             ? 0
             : static_cast<int>(std::clamp<Index>(most_bytes / each, 1, device.usual_groups()));
}

std::optional<Index> TotalsLayout::group_offset(const Capabilities& device,
                                                std::size_t position) const {
  if (group_blocks(device) == 0 || !takes_lock(parameters[position], device)) return std::nullopt;
  return shared_bytes(device) + locked_bytes(device, position);
}

Index local_totals(const Parameter& reduction, Place place, int replicas) {
  if (place == Place::global) return 0;
  if (place == Place::registers) return replicas * reduction.rows;
  return place == Place::fixed_point ? 2 * reduction.rows + 1 : reduction.rows;
}

std::vector<Place> place_parameters(std::span<const Parameter> parameters, int replicas,
                                    Index local_bytes) {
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
    const Index more_bytes = (replicas - 1) * parameter.bytes();
    if (parameter.role == Role::reduction && !parameter.is_exact() &&
        parameter.bytes() <= registers_left && more_bytes <= local_bytes) {
      local_bytes -= more_bytes;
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
