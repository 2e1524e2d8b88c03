#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "io/input_file.hpp"

namespace scfree::io {

/// A text file in an encoding that extends ASCII.
struct TextFile {
  InputFile file;
  std::int64_t start = 0;  ///< The offset after any byte-order mark.
};

/// Converts UTF-16 to UTF-8, and leaves other text as it is. Throws `InputError` for a file that
/// is not text, and names its format where that is a known one, or else gives `binary_advice`.
TextFile decode_text(InputFile file, std::string_view binary_advice =
                                         "if it holds bare floats, pass --raw f32:COLUMNS");

/// `text` if it is valid UTF-8; otherwise `text` read as Windows-1252, which extends Latin-1.
std::string to_utf8(std::string_view text);

/// `text` for a message: in quotes, valid UTF-8, on one line, and cut short if it is long.
/// Control characters and the no-break space, which would pass for blanks, are shown by number.
std::string quote(std::string_view text);

}  // namespace scfree::io
