// Text in UTF-8 that may be damaged.
#pragma once

#include <string>
#include <string_view>

namespace scfree::io {

inline constexpr std::string_view replacement_character = "\ufffd";

/// `bytes`, with U+FFFD for whatever is not UTF-8.
std::string valid_utf8(std::string_view bytes);

struct Character {
  char32_t code = 0;
  std::string_view bytes;
};

/// Removes the first character of `text`, which is U+FFFD if no valid UTF-8 starts there.
Character take_character(std::string_view& text);

/// `text` for a message: in quotes, valid UTF-8, on one line, and cut short if it is long.
/// Control characters and the no-break space, which would pass for blanks, are shown by number.
std::string quote(std::string_view text);

}  // namespace scfree::io
