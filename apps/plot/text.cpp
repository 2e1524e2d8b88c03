#include "plot/text.hpp"

#include "io/file/unicode.hpp"

namespace scfree::plot {
namespace {

using io::Character;
using io::take_character;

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
      return is_printable(character.code) ? character.bytes : io::replacement_character;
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
