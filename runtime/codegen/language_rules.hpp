#pragma once

#include <span>
#include <string_view>

#include <scfree/detail/source.hpp>

namespace scfree::detail {

/// Throws `InputError` if the function, or a declaration that it uses, has something that both
/// compilers would accept with different meanings. That holds whichever workers there are.
void check_language(const Source& source, std::span<const std::string_view> type_names);

}  // namespace scfree::detail
