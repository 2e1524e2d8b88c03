#include <charconv>
#include <optional>
#include <utility>

#include <fmt/core.h>

#include "io/grid_formats.hpp"
#include "io/picture.hpp"
#include "io/table_messages.hpp"

namespace scfree::io {
namespace {

constexpr std::int64_t largest_maxval = 65535;

/// Splits Netpbm's text at white space and comments, through a small buffer.
class WordReader {
 public:
  WordReader(const InputFile& file, std::int64_t start) : file_(file), buffer_start_(start) {}

  /// The next word, or its start if it is very long; empty at the end of the file.
  std::string next() {
    constexpr std::size_t longest = 64;
    for (skip_comment(); is_space(peek()); skip_comment()) advance();
    std::string word;
    for (; word.size() < longest && peek() != end && peek() != '#' && !is_space(peek());
         advance()) {
      word += static_cast<char>(peek());
    }
    return word;
  }

  /// If a comment starts here, moves to its line end.
  void skip_comment() {
    if (peek() != '#') return;
    while (peek() != end && peek() != '\n' && peek() != '\r') advance();
  }

  std::int64_t offset() const { return buffer_start_ + at_; }
  std::int64_t line() const { return line_; }

 private:
  static constexpr int end = -1;
  static constexpr std::int64_t piece_bytes = std::int64_t{64} * 1024;

  static bool is_space(int byte) { return byte == ' ' || (byte >= '\t' && byte <= '\r'); }

  int peek() {
    if (at_ == std::ssize(buffer_)) {
      buffer_start_ += std::exchange(at_, 0);
      buffer_ = file_.peek(buffer_start_, piece_bytes);
    }
    return buffer_.empty() ? end : static_cast<unsigned char>(buffer_[at_]);
  }

  void advance() {
    const char passed = buffer_[at_++];
    if (passed == '\n' || (passed == '\r' && peek() != '\n')) ++line_;
  }

  const InputFile& file_;
  std::string buffer_;
  std::int64_t buffer_start_;
  std::int64_t at_ = 0;
  std::int64_t line_ = 1;
};

std::optional<std::int64_t> whole_number(std::string_view word) {
  std::int64_t number = 0;
  const auto [stop, error] = std::from_chars(word.data(), word.data() + word.size(), number);
  if (error != std::errc() || stop != word.data() + word.size() || number < 0) return std::nullopt;
  return number;
}

/// What a Netpbm picture that starts with `magic` is; nothing if none does.
std::string_view kind_of(std::string_view magic) {
  if (magic == "P1" || magic == "P4") return "PBM bitmap";
  if (magic == "P2" || magic == "P5") return "PGM";
  if (magic == "P3" || magic == "P6") return "PPM colour picture";
  if (magic == "P7") return "PAM picture";
  if (magic == "PF" || magic == "Pf") return "PFM picture";
  return {};
}

class PgmDecoder {
 public:
  PgmDecoder(const InputFile& file, std::int64_t start) : file_(file), words_(file, start) {}

  Picture decode() {
    const std::string magic = words_.next();
    if (kind_of(magic) != "PGM") {
      file_.fail(fmt::format("this is a {} ({}); convert it to PNG or PGM", kind_of(magic), magic));
    }
    picture_.columns = header_number("width");
    picture_.rows = header_number("height");
    maxval_ = header_number("maxval");
    if (maxval_ < 1 || maxval_ > largest_maxval) {
      file_.fail(words_.line(),
                 fmt::format("the maxval is {}; a PGM's is 1 to {}", maxval_, largest_maxval));
    }
    picture_.sample_bytes = maxval_ > 255 ? 2 : 1;
    check_picture_size(file_, picture_);
    magic == "P2" ? read_words() : read_bytes();
    return std::move(picture_);
  }

 private:
  std::int64_t header_number(std::string_view name) {
    const std::string word = words_.next();
    if (word.empty()) file_.fail(fmt::format("this PGM is cut short before its {}", name));
    if (const auto number = whole_number(word)) return *number;
    file_.fail(words_.line(),
               fmt::format("the PGM's {} is {}; write a whole number", name, quote(word)));
  }

  std::string promise() const {
    return fmt::format("its header promises {} x {} pixels", picture_.columns, picture_.rows);
  }

  [[noreturn]] void fail_cut_short(std::int64_t count, std::string_view unit) const {
    file_.fail(fmt::format("this PGM is cut short: {}, but it ends after {}", promise(),
                           count_of(count, unit)));
  }

  std::string above_maxval(std::int64_t pixel, std::int64_t value) const {
    return fmt::format("{} is {}, which is above the maxval of {}", picture_.place(pixel), value,
                       maxval_);
  }

  void read_words() {
    if (const std::int64_t rest = file_.size() - words_.offset(); rest < picture_.pixels()) {
      fail_cut_short(rest, "byte");
    }
    picture_.allocate();
    std::uint8_t* sample = picture_.samples.get();
    for (std::int64_t pixel = 0; pixel < picture_.pixels(); ++pixel) {
      const std::string word = words_.next();
      if (word.empty()) fail_cut_short(pixel, "value");
      const auto value = whole_number(word);
      if (!value) {
        file_.fail(words_.line(), fmt::format("{} is {}; write a whole number from 0 to {}",
                                              picture_.place(pixel), quote(word), maxval_));
      }
      if (*value > maxval_) file_.fail(words_.line(), above_maxval(pixel, *value));
      if (picture_.sample_bytes == 2) *sample++ = *value >> 8;
      *sample++ = *value & 0xff;
    }

    const std::string more = words_.next();
    // One value too many may be anywhere, and moves all those after it.
    if (whole_number(more)) file_.fail(words_.line(), promise() + ", but it has more values");
    if (!more.empty()) note_rest(words_.offset() - std::ssize(more));
  }

  void read_bytes() {
    words_.skip_comment();
    const std::int64_t bytes = picture_.rows * picture_.row_bytes();
    std::int64_t start = std::min(words_.offset() + 1, file_.size());
    // One byte ends the header. With bytes to spare, a line feed after a CR is hardly a pixel.
    if (file_.size() - start > bytes && file_.peek(start - 1, 2) == "\r\n") {
      if (file_.size() - ++start > bytes) {
        file_.fail("this PGM has CRLF line ends and too many bytes; write it in binary mode");
      }
    }
    if (file_.size() - start < bytes) fail_cut_short(file_.size() - start, "byte");
    picture_.allocate();
    file_.read(start, std::as_writable_bytes(std::span(picture_.samples.get(), bytes)));
    for (std::int64_t pixel = 0; pixel < picture_.pixels(); ++pixel) {
      if (picture_.sample(pixel) > maxval_) file_.fail(above_maxval(pixel, picture_.sample(pixel)));
    }
    if (start + bytes < file_.size()) note_rest(start + bytes);
  }

  void note_rest(std::int64_t offset) {
    picture_.notes.push_back(file_.message(ignored_bytes_note(file_.size() - offset, "picture")));
  }

  const InputFile& file_;
  WordReader words_;
  Picture picture_;
  std::int64_t maxval_ = 0;
};

}  // namespace

bool is_netpbm(const InputFile& file, std::int64_t start) {
  WordReader words(file, start);
  const std::string magic = words.next();
  if (kind_of(magic).empty()) return false;
  // A table's header may start "P1 P2", but then goes on with a name, on the same line.
  const std::int64_t line = words.line();
  const std::string next = words.next();
  return next.empty() || words.line() > line || next.find_first_of("0123456789+-") == 0 ||
         next == "WIDTH";
}

std::unique_ptr<GridReader> open_pgm(const InputFile& file, std::int64_t start) {
  return grid_of(PgmDecoder(file, start).decode());
}

}  // namespace scfree::io
