#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/core.h>

#include "io/file/text_encoding.hpp"

namespace scfree::io {

/// Points, atoms and vertices are numbered with an `int`.
constexpr std::int64_t max_items = std::numeric_limits<int>::max();

/// How far down a reader looks for the line that starts its format.
constexpr int max_title_lines = 100;

constexpr bool is_blank(char letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r'); }

constexpr std::string_view trim(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

/// Removes the first word of `text` and the blanks before it, and returns the word.
constexpr std::string_view take_word(std::string_view& text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  std::size_t length = 0;
  while (length < text.size() && !is_blank(text[length])) ++length;
  const std::string_view word = text.substr(0, length);
  text.remove_prefix(length);
  return word;
}

int count_words(std::string_view text);
std::string lower_case(std::string_view text);
/// The value of a whole number with an optional sign, if that is all of `word`.
std::optional<std::int64_t> to_integer(std::string_view word);

/// Reads a text line by line, and each line word by word. Lines end in LF, CRLF or CR. A view that
/// it returns lasts until the next line is read. A failure is an `InputError` at the current line,
/// in which `what` names the thing that was expected, as in "a node tag".
class LineScanner {
 public:
  /// Each character of `comment_marks` starts a comment. Both arguments must outlive the scanner.
  explicit LineScanner(const TextFile& text, std::string_view comment_marks = "");
  LineScanner(LineScanner&&) = default;

  /// A scanner of the lines after the current one.
  LineScanner ahead() const { return part(0, 1); }
  /// The same, with other marks for comments.
  LineScanner ahead(std::string_view comment_marks) const {
    return {*text_, comment_marks, offset_, end_};
  }
  /// A scanner of one of `parts` shares of those lines. Threads may call this at the same time.
  LineScanner part(std::int64_t index, std::int64_t parts) const;
  std::int64_t bytes_left() const { return end_ - offset_; }

  /// Moves to the next line, whatever it holds. False at the end.
  bool next_raw_line();
  /// Takes the comment off a raw line. One that starts with a spreadsheet's error has none.
  void drop_comment();
  /// Moves to the next line that holds more than blanks and a comment. False at the end.
  bool next_line();
  /// As `next_line`, where the end means that the file is cut short.
  void need_line(std::string_view what);

  /// Takes the next `count` bytes as they are, in the place of a line. Fewer at the end.
  std::string_view take_bytes(std::size_t count);

  /// The whole line, with its blanks and its comment.
  std::string_view line() const { return line_; }
  /// What is unread of the line, without its comment and the blanks around it.
  std::string_view rest() const { return trim(rest_); }
  /// Takes `length` characters of `rest()` as read.
  void skip(std::size_t length) { rest_ = rest().substr(length); }

  /// The next word, which is empty at the end of the line.
  std::string_view word() { return take_word(rest_); }
  std::string_view word(std::string_view what);
  std::int64_t integer(std::string_view what,
                       std::int64_t least = std::numeric_limits<std::int64_t>::min(),
                       std::int64_t most = std::numeric_limits<std::int64_t>::max());
  /// A finite number, whose exponent may be Fortran's.
  double number(std::string_view what) { return to_number(word(what), what); }
  double to_number(std::string_view word, std::string_view what) const;
  /// Passes over a number whose value is not needed, and so may be of any spelling or not finite.
  void skip_number(std::string_view what);
  /// How many `things` follow, each of at least `words_each` words. Fails if that is above `most`,
  /// or more than the rest of the file can hold, so the result is safe to allocate for.
  std::int64_t count(std::string_view things, int words_each,
                     std::int64_t most = std::numeric_limits<std::int64_t>::max());
  /// Fails if the line has another word after `what`.
  void end_line(std::string_view what);

  const TextFile& text() const { return *text_; }
  const InputFile& file() const { return text_->file; }
  /// From 1. In a scanner that starts inside the text, this has to count all the lines before it.
  std::int64_t line_number() const;

  template <class... Arguments>
  [[noreturn]] void fail(fmt::format_string<Arguments...> cause, Arguments&&... arguments) const {
    file().fail(line_number(), fmt::vformat(cause, fmt::make_format_args(arguments...)));
  }

 private:
  LineScanner(const TextFile& text, std::string_view comment_marks, std::int64_t begin,
              std::int64_t end);
  /// The first offset from `offset` on at which one of the lines to come starts.
  std::int64_t line_start(std::int64_t offset) const;

  const TextFile* text_;
  std::string_view comment_marks_;
  std::int64_t begin_;
  std::int64_t end_;
  std::int64_t offset_;  ///< Of the next line.
  std::int64_t lines_read_ = 0;
  std::vector<char> buffer_;
  std::string_view unread_;  ///< The part of `buffer_` from `offset_` on.
  std::string_view line_;
  std::string_view rest_;
};

/// Fails at the first line of a text in no known format. `cause` goes on from "the file".
[[noreturn]] void refuse_format(const TextFile& text, std::string_view cause);

}  // namespace scfree::io
