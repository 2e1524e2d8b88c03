#include "plot/text.hpp"

#include <array>
#include <bit>

namespace scfree::plot {
namespace {

struct Character {
  char32_t code = 0;
  std::string_view bytes;
};

constexpr Character replacement{0xfffd, "\xef\xbf\xbd"};

/// Removes the first character of `text`, or one byte if no valid UTF-8 starts there.
Character take_character(std::string_view& text) {
  constexpr std::array<char32_t, 5> least_code_of_length{0, 0, 0x80, 0x800, 0x10000};
  const std::string_view start = text;
  const auto lead = static_cast<unsigned char>(start.front());
  const std::size_t length = std::countl_one(lead);
  text.remove_prefix(1);
  if (length == 0) return {lead, start.substr(0, 1)};
  if (length == 1 || length > 4 || length > start.size()) return replacement;

  char32_t code = lead & (0x7f >> length);
  for (const char byte : start.substr(1, length - 1)) {
    if ((byte & 0xc0) != 0x80) return replacement;
    code = code << 6 | (byte & 0x3f);
  }
  const bool surrogate = code >= 0xd800 && code <= 0xdfff;
  if (code < least_code_of_length[length] || code > 0x10ffff || surrogate) return replacement;
  text.remove_prefix(length - 1);
  return {code, start.substr(0, length)};
}

bool is_printable(char32_t code) {
  return code >= ' ' && (code < 0x7f || code > 0x9f) && code != 0xfffe && code != 0xffff;
}

double width_of(char32_t code) {
  const auto among = [&](std::u32string_view set) { return set.find(code) != set.npos; };
  if (code >= 0x300 && code <= 0x36f) return 0;  // An accent stays with the letter before it.
  if (code >= 0x1100 || !is_printable(code) || among(U"%@MWmw")) return 1.05;
  if (among(U" !'(),-./:;I[]fijlrt|")) return 0.38;
  const bool ordinary = (code >= 'a' && code <= 'z') || (code >= '0' && code <= '9') || code == '_';
  return ordinary ? 0.64 : 0.8;
}

std::string_view escaped(Character character) {
  switch (character.code) {
    case '&':
      return "&amp;";
    case '<':
      return "&lt;";
    case '>':
      return "&gt;";
    case '\t':
    case '\n':
    case '\r':
      return " ";
    default:
      return is_printable(character.code) ? character.bytes : replacement.bytes;
  }
}

}  // namespace

double text_width(std::string_view text) {
  double width = 0;
  while (!text.empty()) width += width_of(take_character(text).code);
  return width;
}

std::string shorten(std::string_view text, double ems) {
  if (text_width(text) <= ems) return std::string(text);
  std::string kept;
  for (double width = text_width("…"); !text.empty();) {
    const Character character = take_character(text);
    width += width_of(character.code);
    if (width > ems) break;
    kept += character.bytes;
  }
  return kept + "…";
}

std::string escape(std::string_view text) {
  std::string xml;
  while (!text.empty()) xml += escaped(take_character(text));
  return xml;
}

}  // namespace scfree::plot
