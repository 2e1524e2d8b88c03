#include "io/file/unicode.hpp"

#include <unicode/utf8.h>

#include <cstdint>

#include <fmt/core.h>

namespace scfree::io {

Character take_character(std::string_view& text) {
  const std::string_view start = text.substr(0, U8_MAX_LENGTH);
  const auto* const bytes = reinterpret_cast<const std::uint8_t*>(start.data());
  int size = 0;
  UChar32 code = 0;
  U8_NEXT(bytes, size, static_cast<int>(start.size()), code);
  text.remove_prefix(size);
  if (code < 0) return {0xfffd, replacement_character};
  return {static_cast<char32_t>(code), start.substr(0, size)};
}

std::string valid_utf8(std::string_view bytes) {
  std::string text;
  while (!bytes.empty()) text += take_character(bytes).bytes;
  return text;
}

std::string quote(std::string_view text) {
  constexpr std::size_t longest = 60;
  std::string shown;
  while (!text.empty() && shown.size() < longest) {
    const auto [code, bytes] = take_character(text);
    if (code >= '\t' && code <= '\r') {
      shown += ' ';
    } else if (code < ' ' || code == U'\u00a0') {
      shown += fmt::format("<U+{:04X}>", static_cast<unsigned>(code));
    } else {
      shown += bytes;
    }
  }
  return fmt::format("\"{}{}\"", shown, text.empty() ? "" : "...");
}

}  // namespace scfree::io
