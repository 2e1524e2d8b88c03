#pragma once

#include <memory>

#include "engine/context.hpp"
#include "memory/array_data.hpp"

namespace scfree::detail {

/// Fills `host` from `reader`, on up to `cores` threads.
void load_rows(const RowReader& reader, const HostRows& host, int cores);

/// This rank's part of a spread array of `count` rows: in memory if that fits, and else in a store.
std::unique_ptr<ArrayData> make_own_part(Machine& machine, Index count, Index row_bytes,
                                         RowReader reader);

}  // namespace scfree::detail
