// Groups the accesses that may meet, and says why a group cannot run in parallel.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "analysis/accesses.hpp"
#include "analysis/updates.hpp"

namespace scfree::translate {

/// By the sites that take part in each.
using Updates = std::map<int, Update>;

Updates find_updates(const Block& body);

/// No store of one group shares a byte with an access of another.
std::vector<Accesses> conflict_groups(const Accesses& accesses, Algebra& algebra);

/// Whether two updates may go to the same totals.
bool combine_alike(const Update& a, const Update& b);

/// Whether every access of `group` is part of an update, and all of those combine alike.
bool is_reduction(const Accesses& group, const Updates& updates);

/// For a group with a store that is neither rows nor a reduction.
[[noreturn]] void refuse_group(const Accesses& group, const Updates& updates, bool is_scalar);

}  // namespace scfree::translate
