// Turns any bytes into text that fits its place in a picture and is safe in XML.
#pragma once

#include <string>
#include <string_view>

namespace scfree::plot {

/// In ems. The viewer chooses the font, so this is an estimate for a wide sans-serif one.
double text_width(std::string_view text);

/// `text` if it is at most `ems` wide, and else the whole characters that fit before an ellipsis.
std::string shorten(std::string_view text, double ems);

/// Escapes markup. Tabs and line ends become spaces; other control characters, invalid UTF-8 and
/// whatever else XML 1.0 forbids become U+FFFD.
std::string escape(std::string_view text);

}  // namespace scfree::plot
