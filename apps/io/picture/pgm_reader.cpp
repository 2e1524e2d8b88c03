#include <charconv>
#include <cstring>
#include <optional>
#include <utility>

#include <fmt/core.h>

#include "io/grid/grid_formats.hpp"
#include "io/picture/picture.hpp"
#include "io/table/table_messages.hpp"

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

  /// Moves ahead, past bytes that are no text.
  void move_to(std::int64_t offset) {
    at_ = offset - buffer_start_;
    if (at_ <= std::ssize(buffer_)) return;
    buffer_.clear();
    buffer_start_ += std::exchange(at_, 0);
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

  /// Every picture, or the one that `options` pick.
  std::vector<Picture> decode(const PictureOptions& options) {
    std::vector<Picture> pages;
    std::int64_t count = 0;
    for (std::string word = words_.next(); !word.empty(); word = words_.next()) {
      if (count > 0 && kind_of(word).empty()) fail_rest(word);
      read_picture(word);
      if (++count == options.page || options.page == 0) pages.push_back(std::move(picture_));
      if (count == options.page) break;
    }
    check_page(file_, count, options);
    return pages;
  }

 private:
  void read_picture(const std::string& magic) {
    picture_ = Picture();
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
    picture_.type = maxval_ > 255 ? SampleType::u16 : SampleType::u8;
    picture_.full = static_cast<double>(maxval_);
    check_picture_size(file_, picture_, pixels_);
    pixels_ += picture_.pixels();
    is_plain_ = magic == "P2";
    is_plain_ ? read_words() : read_bytes();
  }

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
    for (std::int64_t pixel = 0; pixel < picture_.pixels(); ++pixel) {
      const std::string word = words_.next();
      if (word.empty()) fail_cut_short(pixel, "value");
      const auto value = whole_number(word);
      if (!value) {
        file_.fail(words_.line(), fmt::format("{} is {}; write a whole number from 0 to {}",
                                              picture_.place(pixel), quote(word), maxval_));
      }
      if (*value > maxval_) file_.fail(words_.line(), above_maxval(pixel, *value));
      if (pixel + 1 == picture_.pixels()) check_last_value(*value);
      store(pixel, *value);
    }
  }

  void check_last_value(std::int64_t value) const {
    if (words_.offset() < file_.size() || value == 0 || 10 * value > maxval_) return;
    file_.fail(words_.line(), fmt::format("this PGM is cut short inside its last value, or lacks "
                                          "its last line end; if {} is all of it, end the line",
                                          value));
  }

  void store(std::int64_t pixel, std::int64_t value) {
    const auto wide = static_cast<std::uint16_t>(value);
    if (picture_.sample_bytes() == 2) {
      std::memcpy(&picture_.samples[2 * pixel], &wide, sizeof wide);
    } else {
      picture_.samples[pixel] = wide;
    }
  }

  void read_bytes() {
    words_.skip_comment();
    const std::int64_t bytes = picture_.rows * picture_.row_bytes();
    std::int64_t start = std::min(words_.offset() + 1, file_.size());
    // One byte ends the header. With bytes to spare, a line feed after a CR is hardly a pixel.
    if (file_.size() - start > bytes && file_.peek(start - 1, 2) == "\r\n") {
      if (file_.size() - ++start > bytes && kind_of(file_.peek(start + bytes, 2)).empty()) {
        file_.fail("this PGM has CRLF line ends and too many bytes; write it in binary mode");
      }
    }
    if (file_.size() - start < bytes) fail_cut_short(file_.size() - start, "byte");
    picture_.allocate();
    file_.read(start, std::as_writable_bytes(std::span(picture_.samples.get(), bytes)));
    for (std::int64_t pixel = 0; pixel < picture_.pixels(); ++pixel) {
      const std::uint8_t* const sample = &picture_.samples[pixel * picture_.sample_bytes()];
      const int value = picture_.sample_bytes() == 2 ? sample[0] << 8 | sample[1] : sample[0];
      if (value > maxval_) file_.fail(above_maxval(pixel, value));
      store(pixel, value);
    }
    words_.move_to(start + bytes);
  }

  /// One value too many may be anywhere, and moves all those after it.
  [[noreturn]] void fail_rest(const std::string& word) const {
    const std::string advice = "correct its size, or pass --page 1 to ignore the rest";
    if (is_plain_) {
      file_.fail(words_.line(), fmt::format("{}, but it has more values; {}", promise(), advice));
    }
    const std::int64_t rest = file_.size() - words_.offset() + std::ssize(word);
    file_.fail(
        fmt::format("{}, but it has {} more; {}", promise(), count_of(rest, "byte"), advice));
  }

  const InputFile& file_;
  WordReader words_;
  Picture picture_;
  std::int64_t maxval_ = 0;
  bool is_plain_ = false;
  std::int64_t pixels_ = 0;  ///< Of all the pictures so far.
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

std::unique_ptr<GridReader> open_pgm(const InputFile& file, std::int64_t start,
                                     const PictureOptions& options) {
  return grid_of(PgmDecoder(file, start).decode(options), file, options);
}

}  // namespace scfree::io
