#pragma once

#include <functional>

#include <scfree/range.hpp>

namespace scfree::detail {

/// Puts the values of `rows` at `values`.
using RowReader = std::function<void(Range rows, void* values)>;

}  // namespace scfree::detail
