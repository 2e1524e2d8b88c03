#pragma once

#include <cstdint>
#include <functional>

namespace scfree::io {

/// Calls `body` on each of [0, parts), on up to `threads` threads, and rethrows from the first part
/// that fails. It is no template, so that its callers need not compile `<future>`.
void for_each_part(std::int64_t parts, int threads, const std::function<void(std::int64_t)>& body);

}  // namespace scfree::io
