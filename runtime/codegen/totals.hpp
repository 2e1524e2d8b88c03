#pragma once

#include <cstddef>

#include <span>

#include "base/scratch_memory.hpp"
#include "codegen/layout.hpp"

namespace scfree::detail {

/// One worker's totals of every reduction object, on the host.
class PartialTotals {
 public:
  /// Starts at each operation's identity, in `memory` if that is large enough.
  PartialTotals(std::span<const Parameter> parameters, const TotalsLayout& layout,
                ScratchMemory memory = {});

  ScratchMemory release() && { return std::move(memory_); }
  std::byte* data() const { return memory_.data(); }
  const WorkspaceHeader& header() const {
    return *reinterpret_cast<const WorkspaceHeader*>(data());
  }
  std::byte* totals_of(std::size_t parameter) const { return data() + layout_->offsets[parameter]; }

  /// Turns floating sums from the float pairs of a device without f64 into doubles.
  void widen_float_pairs();
  /// Adds to those the sums of the device's second block, once that is widened too.
  void add_large_sums(const PartialTotals& large);

 private:
  std::span<const Parameter> parameters_;
  const TotalsLayout* layout_;
  ScratchMemory memory_;
};

/// Whether the parameter is a sum of floating values.
bool is_floating_sum(const Parameter& parameter);

/// Combines, in their order, what `partials` have for the reduction at `position` into `totals`;
/// a large one on up to `threads`.
void merge_totals(const Parameter& reduction, std::size_t position,
                  std::span<const PartialTotals* const> partials, std::byte* totals, int threads);

}  // namespace scfree::detail
