#include "io/binary/npy_header.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <string_view>

#include <fmt/format.h>

#include "io/file/unicode.hpp"

namespace scfree::io {
namespace {

using Kind = ElementType::Kind;

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::string_view kind_letters = "fiub";  // In the order of `Kind`.
constexpr char native_order = std::endian::native == std::endian::little ? '<' : '>';
constexpr char swapped_order = native_order == '<' ? '>' : '<';
constexpr std::int64_t longest_header = std::int64_t{1} << 20;

/// Parses a type such as "<f8".
ElementType parse_type(const InputFile& file, std::string_view descr) {
  std::string_view code = descr;
  if (code.find_first_of("<>|=") == 0) code.remove_prefix(1);
  if (code.starts_with('c')) {
    file.fail("it holds complex numbers; save their real and imaginary parts as columns");
  }
  if (code.starts_with('O')) {
    file.fail("it holds Python objects; convert it with astype(float) before saving");
  }
  constexpr std::string_view known[] = {"f2", "f4", "f8", "i1", "i2", "i4",
                                        "i8", "u1", "u2", "u4", "u8", "b1"};
  const bool is_long_double = code == fmt::format("f{}", sizeof(long double));
  if (!is_long_double && std::ranges::count(known, code) == 0) {
    file.fail(fmt::format(
        "its type {} is not one of this machine's floats, an integer or bool; convert it with "
        "astype(float) before saving",
        quote(descr)));
  }
  const int bytes = is_long_double ? int{sizeof(long double)} : code[1] - '0';
  return {static_cast<Kind>(kind_letters.find(code[0])), bytes,
          bytes > 1 && descr[0] == swapped_order};
}

/// Parses the Python dictionary in a header.
class DictionaryParser {
 public:
  DictionaryParser(const InputFile& file, std::string_view text) : file_(file), rest_(text) {}

  ArrayLayout parse() {
    ArrayLayout layout;
    bool has_order = false;
    bool has_shape = false;
    expect("{");
    while (!accept("}")) {
      const std::string_view key = string();
      expect(":");
      if (key == "descr") {
        layout.type = type();
      } else if (key == "fortran_order") {
        layout.fortran_order = accept("True");
        if (!layout.fortran_order) expect("False");
        has_order = true;
      } else if (key == "shape") {
        layout.shape = tuple();
        has_shape = true;
      } else {
        fail(fmt::format("it has the unknown key {}", quote(key)));
      }
      accept(",");
    }
    if (layout.type.bytes == 0 || !has_order || !has_shape) {
      fail("it lacks one of descr, fortran_order and shape");
    }
    return layout;
  }

 private:
  [[noreturn]] void fail(std::string_view cause) const {
    file_.fail(fmt::format("the .npy header is damaged: {}", cause));
  }

  void skip_spaces() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
  }

  bool accept(std::string_view token) {
    skip_spaces();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) fail(fmt::format("expected {} at {}", token, quote(rest_)));
  }

  std::string_view string() {
    const std::string_view mark = accept("\"") ? "\"" : "'";
    if (mark == "'") expect(mark);
    const std::string_view text = rest_.substr(0, rest_.find(mark));
    rest_.remove_prefix(text.size());
    expect(mark);
    return text;
  }

  ElementType type() {
    if (accept("[")) {
      file_.fail(
          "it holds a structured array; convert it with "
          "numpy.lib.recfunctions.structured_to_unstructured before saving");
    }
    return parse_type(file_, string());
  }

  std::vector<std::int64_t> tuple() {
    std::vector<std::int64_t> extents;
    expect("(");
    while (!accept(")")) {
      std::int64_t extent = 0;
      const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), extent);
      if (error != std::errc() || extent < 0) fail("expected a size at " + quote(rest_));
      rest_.remove_prefix(end - rest_.data());
      extents.push_back(extent);
      accept("L");  // Python 2 marks long integers.
      accept(",");
    }
    return extents;
  }

  const InputFile& file_;
  std::string_view rest_;
};

/// Divides rather than multiplies, as a damaged shape may overflow any integer.
bool holds_all_elements(const ArrayLayout& layout, std::int64_t end) {
  std::int64_t room = (end - layout.offset) / layout.type.bytes;
  for (const std::int64_t extent : layout.shape) {
    if (extent == 0) return true;
    room /= extent;
  }
  return room > 0;
}

}  // namespace

bool is_npy(const InputFile& file, std::int64_t start) {
  return file.peek(start, std::ssize(magic)) == magic;
}

ArrayLayout read_npy_header(const InputFile& file, std::int64_t start, std::int64_t end) {
  if (!is_npy(file, start)) file.fail(lacks_npy_signature);
  std::int64_t position = start + std::ssize(magic);
  const auto next = [&](std::int64_t count) {
    if (count > end - position) file.fail("the file is cut short inside its .npy header");
    position += count;
    return file.peek(position - count, count);
  };

  const int version = static_cast<unsigned char>(next(2)[0]);
  if (version < 1 || version > 3) {
    file.fail(fmt::format("this is .npy version {}; versions 1 to 3 can be read", version));
  }
  std::int64_t length = 0;
  for (int byte = 0; byte < (version == 1 ? 2 : 4); ++byte) {
    length |= std::int64_t{static_cast<unsigned char>(next(1)[0])} << (8 * byte);
  }
  if (length > longest_header) {
    file.fail(fmt::format("the .npy header is damaged: it claims to be {} bytes long", length));
  }

  const std::string dictionary = next(length);
  ArrayLayout layout = DictionaryParser(file, dictionary).parse();
  layout.offset = position;
  if (!holds_all_elements(layout, end)) {
    file.fail(fmt::format(
        "the file is cut short: its header promises shape ({}) of {}-byte values, but only {} "
        "bytes follow",
        fmt::join(layout.shape, ", "), layout.type.bytes, end - layout.offset));
  }
  return layout;
}

std::string format_npy_header(ElementType type, std::span<const std::int64_t> shape) {
  constexpr std::size_t alignment = 64;
  constexpr std::size_t preamble = magic.size() + 4;
  const char order = type.bytes == 1 ? '|' : type.swapped ? swapped_order : native_order;
  std::string dictionary =
      fmt::format("{{'descr': '{}{}{}', 'fortran_order': False, 'shape': ({}{}), }}", order,
                  kind_letters[static_cast<int>(type.kind)], type.bytes, fmt::join(shape, ", "),
                  shape.size() == 1 ? "," : "");
  dictionary.append(alignment - 1 - (preamble + dictionary.size()) % alignment, ' ');
  dictionary += '\n';

  std::string header(magic);
  header += {1, 0, static_cast<char>(dictionary.size() % 256),
             static_cast<char>(dictionary.size() / 256)};
  return header + dictionary;
}

}  // namespace scfree::io
