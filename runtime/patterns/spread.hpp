// What a spread array has and does beyond any other.
#pragma once

#include <memory>
#include <vector>

#include "memory/array_data.hpp"
#include "patterns/machine.hpp"

namespace scfree::detail {

struct Spread {
  /// Makes this rank's part of an array of `count` rows, in memory if that fits. Collective.
  std::unique_ptr<ArrayData> make_part(Machine& machine, Index count, Index row_bytes,
                                       RowReader reader);
  /// Gathers `rows` from the ranks that have them. Collective.
  const void* read(Machine& machine, ArrayData& part, Index count, Range rows);

  bool has_reader = false;
  HostBudget::Lease lease;
  std::vector<std::byte> last_read;
};

}  // namespace scfree::detail
