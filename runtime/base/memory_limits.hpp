// What `ulimit -v` and `ulimit -d` leave this process.
#pragma once

#include <string_view>

#include <scfree/range.hpp>

namespace scfree::detail {

/// The bytes that it can still allocate, after `reserved` more of addresses alone.
Index free_under_limits(Index reserved = 0);

/// Drivers crash where an allocation fails. So this throws `DeviceError` unless `step` can have its
/// `bytes`, and `reserved` more of addresses alone.
void require_memory(std::string_view step, Index bytes, Index reserved = 0);

}  // namespace scfree::detail
