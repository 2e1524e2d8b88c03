#include "io/file/text_encoding.hpp"

#include <unicode/ucnv.h>

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/core.h>

#include <scfree/error.hpp>

namespace scfree::io {
namespace {

constexpr std::int64_t head_bytes = 4096;
constexpr std::string_view utf8_mark = "\ufeff";

struct ForeignFormat {
  std::string_view signature;
  std::string_view what;
};

constexpr ForeignFormat foreign_formats[] = {
    {"BZh91AY", "compressed with bzip2; unpack it first, or use gzip or zstd"},
    {"\xfd\x37zXZ", "compressed with xz; unpack it first, or use gzip or zstd"},
    {"PK\x03\x04", "a zip archive, such as .xlsx; unpack it, or export it as text"},
    {"\xd0\xcf\x11\xe0", "an Excel .xls or other Office file; export it as text"},
    {"PAR1\x15", "a Parquet file, not text"},
    {"\x89HDF", "an HDF5 file, not text"},
    {"\x89PNG", "a PNG image, not text"},
};

bool is_control(unsigned char byte) { return byte < ' ' && (byte < '\t' || byte > '\r'); }

InputFile convert_to_utf8(const InputFile& file, const char* encoding) {
  constexpr std::int64_t piece_bytes = std::int64_t{64} * 1024;
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUConverterPointer from(ucnv_open(encoding, &status));
  const icu::LocalUConverterPointer to(ucnv_open("UTF-8", &status));
  if (U_FAILURE(status) != 0) {
    throw InputError(fmt::format(
        "--encoding {} is unknown; use a name such as utf-16le, windows-1252 or shift_jis",
        quote(encoding)));
  }
  std::array<UChar, 1024> pivot{};
  UChar* pivot_read = pivot.data();
  UChar* pivot_written = pivot.data();
  std::string text(8 * piece_bytes, '\0');
  std::int64_t offset = 0;
  const auto next_piece = [&] {
    char* end = text.data();
    while (end == text.data() && offset < file.size()) {
      const std::string bytes = file.peek(offset, piece_bytes);
      offset += std::ssize(bytes);
      const char* unread = bytes.data();
      ucnv_convertEx(to.getAlias(), from.getAlias(), &end, text.data() + text.size(), &unread,
                     bytes.data() + bytes.size(), pivot.data(), &pivot_read, &pivot_written,
                     pivot.data() + pivot.size(), 0, static_cast<UBool>(offset == file.size()),
                     &status);
      if (U_FAILURE(status) != 0)
        file.fail(fmt::format("cannot read it as {}: {}", encoding, u_errorName(status)));
    }
    // The converters of some code pages write ASCII's SUB for what does not decode.
    std::replace(text.data(), end, '\x1a', '\xff');
    return std::string_view(text.data(), end);
  };
  return {file.name(), next_piece};
}

}  // namespace

bool TextFile::decodes(std::string_view name) const {
  return valid_utf8(name) == name &&
         !(is_converted && name.find(replacement_character) != name.npos);
}

TextFile decode_text(InputFile file, const std::string& encoding, std::string_view binary_advice) {
  std::string head = file.peek(0, head_bytes);
  for (const ForeignFormat& format : foreign_formats) {
    if (head.starts_with(format.signature)) file.fail(fmt::format("this is {}", format.what));
  }
  UErrorCode status = U_ZERO_ERROR;
  const char* const marked =
      ucnv_detectUnicodeSignature(head.data(), static_cast<int>(head.size()), nullptr, &status);
  const char* const name = marked != nullptr  ? marked
                           : encoding.empty() ? "UTF-8"
                                              : encoding.c_str();
  const bool converts = ucnv_compareNames(name, "UTF-8") != 0;
  if (converts) {
    file = convert_to_utf8(file, name);
    head = file.peek(0, head_bytes);
  }
  // Exports leave the odd NUL in text; an eighth of random bytes are control characters.
  if (std::count_if(head.begin(), head.end(), is_control) * 32 > std::ssize(head)) {
    file.fail(fmt::format(
        "this is binary data, or text that needs a flag such as --encoding utf-16le; {}",
        binary_advice));
  }
  return {std::move(file), head.starts_with(utf8_mark) ? std::ssize(utf8_mark) : 0, converts};
}

void cut_footer(TextFile& text, int lines) {
  constexpr std::int64_t scan_bytes = 4096;
  std::int64_t end = text.file.size();
  for (bool in_line = false; lines > 0 && end > text.start;) {
    const std::int64_t count = std::min(scan_bytes, end - text.start);
    for (std::string bytes = text.file.peek(end - count, count); lines > 0 && !bytes.empty();
         --end) {
      const bool ends_line = bytes.back() == '\n' || bytes.back() == '\r';
      if (ends_line && in_line) --lines;
      in_line = !ends_line && (in_line || bytes.back() != ' ');
      bytes.pop_back();
    }
  }
  text.file.end_at(end);
}

}  // namespace scfree::io
