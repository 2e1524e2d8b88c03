#include "codegen/totals.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>

#include <scfree/detail/parallel_for.hpp>

namespace scfree::detail {
namespace {

/// A thread pays for itself from about this many totals.
constexpr Index totals_for_a_thread = Index{1} << 19;

}  // namespace

bool is_floating_sum(const Parameter& parameter) {
  return parameter.role == Role::reduction && parameter.operation->kind == OperationKind::sum &&
         parameter.operation->total.name == "double";
}

PartialTotals::PartialTotals(std::span<const Parameter> parameters, const TotalsLayout& layout,
                             ScratchMemory memory)
    : parameters_(parameters), layout_(&layout), memory_(std::move(memory)) {
  memory_.reserve(layout.bytes);
  if (data() == nullptr)
    throw Error(
        fmt::format("there is not enough memory for a worker's {} bytes of totals", layout.bytes));
  std::memset(data(), 0, sizeof(WorkspaceHeader));
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    if (parameters[i].role == Role::reduction)
      parameters[i].operation->clear(totals_of(i), parameters[i].rows);
  }
}

void PartialTotals::widen_float_pairs() {
  for (std::size_t i = 0; i < parameters_.size(); ++i) {
    if (!is_floating_sum(parameters_[i])) continue;
    for (double& total : std::span(reinterpret_cast<double*>(totals_of(i)), parameters_[i].rows)) {
      const auto pair = std::bit_cast<std::array<float, 2>>(total);
      total = double{pair[0]} + double{pair[1]};
    }
  }
}

void PartialTotals::add_large_sums(const PartialTotals& large) {
  constexpr double scale = 0x1p64;  // SCFREE_LARGE_VALUE in cl_kernels/common/workspace.cl.
  for (std::size_t i = 0; i < parameters_.size(); ++i) {
    if (!is_floating_sum(parameters_[i])) continue;
    auto* totals = reinterpret_cast<double*>(totals_of(i));
    const auto* more = reinterpret_cast<const double*>(large.totals_of(i));
    for (Index key = 0; key < parameters_[i].rows; ++key) totals[key] += scale * more[key];
  }
}

void merge_totals(const Parameter& reduction, std::size_t position,
                  std::span<const PartialTotals* const> partials, std::byte* totals, int threads) {
  if (partials.empty()) return;
  const Index grain =
      std::max(ceil_div(reduction.rows, threads), totals_for_a_thread / std::ssize(partials));
  parallel_for(reduction.rows, grain, threads, [&](Range keys) {
    const Index offset = keys.begin * static_cast<Index>(reduction.operation->total.bytes);
    for (const PartialTotals* partial : partials)
      reduction.operation->merge(totals + offset, partial->totals_of(position) + offset,
                                 keys.size());
  });
}

}  // namespace scfree::detail
