#include "io/text/line_scanner.hpp"

#include <algorithm>
#include <charconv>

#include "io/text/cell.hpp"

namespace scfree::io {
namespace {

constexpr std::int64_t buffer_bytes = std::int64_t{64} * 1024;

std::size_t line_length(std::string_view text) {
  std::size_t length = 0;
  while (length < text.size() && text[length] != '\n' && text[length] != '\r') ++length;
  return length;
}

/// What to do about `word`, which stands where a number should.
std::string_view advice_for(std::string_view word) {
  if (word.find_first_of(",;\"") == word.npos && word.find("\u00a0") == word.npos) {
    return "check this line and the count above it";
  }
  return "write numbers with a decimal point, no quotes, and only blanks between them";
}

}  // namespace

int count_words(std::string_view text) {
  int count = 0;
  while (!take_word(text).empty()) ++count;
  return count;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return lower;
}

std::optional<std::int64_t> to_integer(std::string_view word) {
  if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
  const char* const end = word.data() + word.size();
  std::int64_t value = 0;
  const auto [stop, error] = std::from_chars(word.data(), end, value);
  if (error != std::errc() || stop != end) return std::nullopt;
  return value;
}

LineScanner::LineScanner(const TextFile& text, std::string_view comment_marks)
    : LineScanner(text, comment_marks, text.start, text.file.size()) {}

LineScanner::LineScanner(const TextFile& text, std::string_view comment_marks, std::int64_t begin,
                         std::int64_t end)
    : text_(&text), comment_marks_(comment_marks), begin_(begin), end_(end), offset_(begin) {}

std::int64_t LineScanner::line_start(std::int64_t offset) const {
  if (offset <= offset_ || offset >= end_) return std::clamp(offset, offset_, end_);
  LineScanner across(*text_, "", offset - 1, end_);
  across.next_raw_line();
  return across.offset_;
}

LineScanner LineScanner::part(std::int64_t index, std::int64_t parts) const {
  const std::int64_t share = (bytes_left() + parts - 1) / parts;
  return {*text_, comment_marks_, line_start(offset_ + index * share),
          line_start(offset_ + (index + 1) * share)};
}

bool LineScanner::next_raw_line() {
  line_ = rest_ = {};
  if (bytes_left() == 0) return false;
  std::size_t length = line_length(unread_);
  // The byte after a line's end is needed too, to tell CR from CRLF.
  while (length + 2 > unread_.size() && std::ssize(unread_) < bytes_left()) {
    buffer_.resize(std::min(bytes_left(), buffer_bytes + 2 * std::ssize(unread_)));
    file().read(offset_, std::as_writable_bytes(std::span(buffer_)));
    unread_ = {buffer_.data(), buffer_.size()};
    length = line_length(unread_);
  }
  line_ = rest_ = unread_.substr(0, length);
  const std::size_t ending = unread_.substr(length).starts_with("\r\n") ? 2 : 1;
  const std::size_t taken = std::min(length + ending, unread_.size());
  unread_.remove_prefix(taken);
  offset_ += static_cast<std::int64_t>(taken);
  ++lines_read_;
  return true;
}

std::string_view LineScanner::take_bytes(std::size_t count) {
  line_ = rest_ = {};
  if (unread_.size() < count) {
    buffer_.resize(std::min(bytes_left(), buffer_bytes + static_cast<std::int64_t>(count)));
    file().read(offset_, std::as_writable_bytes(std::span(buffer_)));
    unread_ = {buffer_.data(), buffer_.size()};
  }
  const std::string_view bytes = unread_.substr(0, count);
  unread_.remove_prefix(bytes.size());
  offset_ += std::ssize(bytes);
  return bytes;
}

void LineScanner::drop_comment() {
  for (const char mark : comment_marks_) rest_ = rest_.substr(0, rest_.find(mark));
  rest_ = trim(rest_);
  if (rest_.empty() && starts_with_spreadsheet_error(trim(line_))) rest_ = trim(line_);
}

bool LineScanner::next_line() {
  while (next_raw_line()) {
    drop_comment();
    if (!rest_.empty()) return true;
  }
  return false;
}

void LineScanner::need_line(std::string_view what) {
  if (!next_line()) fail("the file ends where {} should follow; check that it is complete", what);
}

std::string_view LineScanner::word(std::string_view what) {
  const std::string_view found = word();
  if (found.empty()) fail("the line ends where {} should follow; complete it", what);
  return found;
}

std::int64_t LineScanner::integer(std::string_view what, std::int64_t least, std::int64_t most) {
  const std::string_view found = word(what);
  const std::optional<std::int64_t> value = to_integer(found);
  if (!value) {
    fail("expected {}, a whole number, but found {}; {}", what, quote(found), advice_for(found));
  }
  if (*value < least) fail("{} is out of range for {}; the least is {}", *value, what, least);
  if (*value > most) fail("{} is out of range for {}; the most is {}", *value, what, most);
  return *value;
}

double LineScanner::to_number(std::string_view word, std::string_view what) const {
  const CellKind kind = classify(word);
  if (kind == CellKind::whole || kind == CellKind::decimal_point) return parse_number<double>(word);
  if (kind == CellKind::missing) fail("{} is not finite; {} must be", quote(word), what);
  fail("expected {} but found {}; {}", what, quote(word), advice_for(word));
}

void LineScanner::skip_number(std::string_view what) {
  const std::string_view found = word(what);
  if (classify(found) != CellKind::word) return;
  fail("expected {} but found {}; {}", what, quote(found), advice_for(found));
}

std::int64_t LineScanner::count(std::string_view things, int words_each, std::int64_t most) {
  const std::int64_t promised = integer(fmt::format("the number of {}", things), 0);
  // A word takes a character and a blank, but for the last in the file.
  if (promised > (bytes_left() + 1) / (2 * words_each)) {
    fail("{} {} cannot fit in the {} bytes that follow; check that the file is complete", promised,
         things, bytes_left());
  }
  if (promised > most) fail("{} {} are too many; the most is {}", promised, things, most);
  return promised;
}

void LineScanner::end_line(std::string_view what) {
  if (!rest().empty()) fail("unexpected {} after {}; correct the line", quote(rest()), what);
}

std::int64_t LineScanner::line_number() const {
  LineScanner before(*text_, "", text_->start, begin_);
  while (before.next_raw_line()) {
  }
  return std::max<std::int64_t>(1, before.lines_read_ + lines_read_);
}

void refuse_format(const TextFile& text, std::string_view cause) {
  LineScanner scanner(text);
  if (!scanner.next_line()) text.file.fail("the file has only blank lines");
  scanner.fail("the file starts with {}, and {}", quote(scanner.rest()), cause);
}

}  // namespace scfree::io
