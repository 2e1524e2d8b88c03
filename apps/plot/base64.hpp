#pragma once

#include <string>
#include <string_view>

namespace scfree::plot {

/// For a picture that an SVG embeds.
std::string base64(std::string_view bytes);

}  // namespace scfree::plot
