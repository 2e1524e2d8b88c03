#pragma once

#include <string>
#include <string_view>

namespace scfree::detail {

/// NVIDIA's compiler ignores `#line`, and calls every place `<kernel>:LINE`. Returns `log` with
/// such places named as the directives in `source` name them.
std::string follow_line_directives(std::string_view log, std::string_view source);

}  // namespace scfree::detail
