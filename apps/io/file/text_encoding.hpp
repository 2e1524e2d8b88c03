#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "io/file/input_file.hpp"
#include "io/file/unicode.hpp"

namespace scfree::io {

/// A text file in UTF-8, which may have bytes that are not.
struct TextFile {
  InputFile file;
  std::int64_t start = 0;  ///< The offset after any byte-order mark.
  bool is_converted = false;

  /// Whether `name`, a part of the file, is what its writer meant. Two that are not could merge.
  bool decodes(std::string_view name) const;
};

inline constexpr std::string_view encoding_advice =
    "name the file's encoding, as in --encoding windows-1252";

/// Reads `file` by its byte-order mark, or else in `encoding`, or if that is empty as UTF-8. Throws
/// `InputError` for a file that is not text, and names its format where that is a known one, or
/// else gives `binary_advice`.
TextFile decode_text(InputFile file, const std::string& encoding, std::string_view binary_advice);

/// Ends `text` above its last `lines`. Blank lines do not count.
void cut_footer(TextFile& text, int lines);

}  // namespace scfree::io
