#include "io/text_encoding.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include <fmt/core.h>

namespace scfree::io {
namespace {

using namespace std::string_view_literals;

constexpr std::int64_t head_bytes = 4096;
constexpr std::string_view utf8_mark = "\xef\xbb\xbf";
constexpr char32_t replacement_character = 0xfffd;

struct ForeignFormat {
  std::string_view signature;
  std::string_view cause;
};

constexpr ForeignFormat foreign_formats[] = {
    {"\x1f\x8b", "this file is compressed with gzip; unpack it first"},
    {"BZh91AY", "this file is compressed with bzip2; unpack it first"},
    {"\xfd\x37zXZ", "this file is compressed with xz; unpack it first"},
    {"\x28\xb5\x2f\xfd", "this file is compressed with zstd; unpack it first"},
    {"PK\x03\x04", "this is a zip archive, such as .xlsx or .npz; export the table as CSV or .npy"},
    {"\xd0\xcf\x11\xe0", "this is an Excel .xls or other Office file; export the table as CSV"},
    {"PAR1\x15", "this is a Parquet file; export the table as CSV or .npy"},
    {"\x89HDF", "this is an HDF5 file; export the table as CSV or .npy"},
    {"\x89PNG", "this is a PNG image, not text"},
    {"\xff\xfe\0\0"sv, "this text is in UTF-32; save it as UTF-8"},
    {"\0\0\xfe\xff"sv, "this text is in UTF-32; save it as UTF-8"},
};

enum class ByteOrder { little, big };

bool is_control(unsigned char byte) { return byte < ' ' && (byte < '\t' || byte > '\r'); }
bool is_continuation(unsigned char byte) { return (byte & 0xc0) == 0x80; }

void append_utf8(std::string& text, char32_t code) {
  constexpr unsigned char lead_bits[] = {0x00, 0xc0, 0xe0, 0xf0};
  const int continuations = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
  text += static_cast<char>(lead_bits[continuations] | code >> (6 * continuations));
  for (int rest = continuations - 1; rest >= 0; --rest) {
    text += static_cast<char>(0x80 | (code >> (6 * rest) & 0x3f));
  }
}

bool is_utf8(std::string_view text) {
  constexpr char32_t smallest[] = {0, 0x80, 0x800, 0x10000};
  for (std::size_t i = 0; i < text.size();) {
    const auto lead = static_cast<unsigned char>(text[i++]);
    if (lead < 0x80) continue;
    if (is_continuation(lead) || lead >= 0xf8) return false;
    const int continuations = 1 + (lead >= 0xe0) + (lead >= 0xf0);
    char32_t code = lead & (0x3f >> continuations);
    for (int n = 0; n < continuations; ++n) {
      if (i == text.size() || !is_continuation(text[i])) return false;
      code = code << 6 | (text[i++] & 0x3f);
    }
    const bool surrogate = code >= 0xd800 && code < 0xe000;
    if (code < smallest[continuations] || code > 0x10ffff || surrogate) return false;
  }
  return true;
}

char32_t utf16_unit(std::string_view bytes, std::size_t at, ByteOrder order) {
  const char32_t first = static_cast<unsigned char>(bytes[at]);
  const char32_t second = static_cast<unsigned char>(bytes[at + 1]);
  return order == ByteOrder::little ? second << 8 | first : first << 8 | second;
}

/// Recognizes UTF-16 by its byte-order mark or, without one, by being nearly all ASCII.
std::optional<ByteOrder> utf16_order(std::string_view head) {
  if (head.size() < 2) return std::nullopt;
  for (const ByteOrder order : {ByteOrder::little, ByteOrder::big}) {
    if (utf16_unit(head, 0, order) == 0xfeff) return order;
    std::size_t ascii = 0;
    for (std::size_t at = 0; at + 1 < head.size(); at += 2) {
      const char32_t unit = utf16_unit(head, at, order);
      if (unit < 0x80 && !is_control(unit)) ++ascii;
    }
    if (ascii * 10 >= head.size() / 2 * 9) return order;
  }
  return std::nullopt;
}

InputFile utf16_to_utf8(const InputFile& file, ByteOrder order) {
  constexpr std::int64_t piece_bytes = std::int64_t{64} * 1024;
  if (file.size() % 2 != 0) file.fail("this UTF-16 text is cut short in the middle of a character");
  std::int64_t offset = 0;
  std::string text;
  const auto next_piece = [&] {
    // Two bytes more, for a surrogate pair that straddles the end of the piece.
    const std::string bytes = file.peek(offset, piece_bytes + 2);
    const std::size_t end = std::min<std::size_t>(bytes.size(), piece_bytes);
    text.clear();
    std::size_t at = 0;
    for (; at < end; at += 2) {
      char32_t code = utf16_unit(bytes, at, order);
      const char32_t next = at + 2 < bytes.size() ? utf16_unit(bytes, at + 2, order) : 0;
      if ((code & 0xfc00) == 0xd800 && (next & 0xfc00) == 0xdc00) {
        code = 0x10000 + ((code & 0x3ff) << 10 | (next & 0x3ff));
        at += 2;
      } else if ((code & 0xf800) == 0xd800) {
        code = replacement_character;
      }
      append_utf8(text, code);
    }
    offset += static_cast<std::int64_t>(at);
    return std::string_view(text);
  };
  return {file.name(), next_piece};
}

}  // namespace

TextFile decode_text(InputFile file, std::string_view binary_advice) {
  std::string head = file.peek(0, head_bytes);
  for (const ForeignFormat& format : foreign_formats) {
    if (head.starts_with(format.signature)) file.fail(format.cause);
  }
  if (const auto order = utf16_order(head)) {
    file = utf16_to_utf8(file, *order);
    head = file.peek(0, head_bytes);
  }
  // Exports leave the odd NUL in text; an eighth of random bytes are control characters.
  if (std::count_if(head.begin(), head.end(), is_control) * 32 > std::ssize(head)) {
    file.fail(fmt::format("this is binary data, not text; {}", binary_advice));
  }
  return {std::move(file), head.starts_with(utf8_mark) ? std::ssize(utf8_mark) : 0};
}

std::string to_utf8(std::string_view text) {
  if (is_utf8(text)) return std::string(text);
  // Windows-1252 differs from Latin-1 only in the 32 codes from 0x80.
  constexpr std::u32string_view from_0x80 =
      U"€\ufffd‚ƒ„…†‡ˆ‰Š‹Œ\ufffdŽ\ufffd\ufffd‘’“”•–—˜™š›œ\ufffdžŸ";
  static_assert(from_0x80.size() == 32);
  std::string converted;
  for (const unsigned char byte : text) {
    append_utf8(converted, byte >= 0x80 && byte < 0xa0 ? from_0x80[byte - 0x80] : byte);
  }
  return converted;
}

std::string quote(std::string_view text) {
  constexpr std::size_t longest = 60;
  std::string shown;
  for (const unsigned char byte : to_utf8(text)) {
    if (shown.size() > longest + 1) break;
    if (is_control(byte)) {
      shown += fmt::format("<U+{:04X}>", byte);
    } else if (byte == 0xa0 && shown.ends_with('\xc2')) {
      shown.replace(shown.size() - 1, 1, "<U+00A0>");
    } else {
      shown += byte < ' ' ? ' ' : static_cast<char>(byte);
    }
  }
  if (shown.size() > longest) {
    std::size_t end = longest;
    while (is_continuation(shown[end])) --end;
    shown.replace(end, std::string::npos, "...");
  }
  return fmt::format("\"{}\"", shown);
}

}  // namespace scfree::io
