#include "matlab/lexer.hpp"

#include <algorithm>
#include <array>

#include "ir/refusal.hpp"

namespace scfree::translate::matlab {
namespace {

constexpr std::string_view digits = "0123456789";
constexpr std::string_view word_characters =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";
constexpr std::string_view blanks = " \t\f\v";

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

class Lexer {
 public:
  Lexer(const std::string& path, int line) : path_(&path), line_(line) {}

  Tokens run(std::string_view text) {
    for (int comments = 0; !text.empty(); ++line_) {
      rest_ = text.substr(0, text.find_first_of("\r\n"));
      text.remove_prefix(rest_.size());
      text.remove_prefix(text.starts_with("\r\n") ? 2 : text.empty() ? 0 : 1);
      const std::string_view whole = trimmed(rest_);
      comments += whole == "%{" || whole == "#{" ? 1 : 0;
      if (comments == 0) read_line();
      comments -= comments > 0 && (whole == "%}" || whole == "#}") ? 1 : 0;
    }
    line_ = tokens_.code.empty() ? 1 : tokens_.code.back().line;
    add(Token::Kind::line_end, 0);
    add(Token::Kind::file_end, 0);
    return std::move(tokens_);
  }

 private:
  void read_line() {
    has_space_ = true;
    for (;; has_space_ = false) {
      const std::size_t gap = std::min(rest_.find_first_not_of(blanks), rest_.size());
      has_space_ = has_space_ || gap > 0;
      rest_.remove_prefix(gap);
      if (rest_.starts_with("...")) return;
      if (rest_.empty() || rest_[0] == '%' || rest_[0] == '#') break;
      read_token();
    }
    constexpr std::string_view key = "scfree:";
    const std::string_view comment =
        trimmed(rest_.substr(std::min(rest_.find_first_not_of("%#"), rest_.size())));
    if (comment.starts_with(key))
      tokens_.signatures.push_back(
          {Token::Kind::text, std::string(comment.substr(key.size())), line_});
    add(Token::Kind::line_end, 0);
  }

  void read_token() {
    constexpr std::array pairs{".*", "./", ".\\", ".^", ".'", "==", "~=", "!=",
                               "<=", ">=", "&&",  "||", "+=", "-=", "*=", "/="};
    if (is_at(0, digits) || (rest_[0] == '.' && is_at(1, digits))) return read_number();
    if (is_at(0, word_characters)) return add(Token::Kind::word, end_of(0, word_characters));
    if (rest_[0] == '"' || (rest_[0] == '\'' && !follows_value())) return read_text();
    if (std::ranges::count(pairs, rest_.substr(0, 2)) > 0) return add(Token::Kind::symbol, 2);
    if (!is_at(0, "+-*/\\^'<>=&|~!:,;()[]{}@."))
      refuse({*path_, line_},
             "the byte 0x{:02x} has no meaning in MATLAB outside comments and quotes",
             static_cast<unsigned char>(rest_[0]));
    if (is_at(0, "([{")) brackets_ += rest_[0];
    if (is_at(0, ")]}") && !brackets_.empty()) brackets_.pop_back();
    add(Token::Kind::symbol, 1);
  }

  /// A quote is then a transpose.
  bool follows_value() const {
    if (tokens_.code.empty() || (has_space_ && brackets_.ends_with('['))) return false;
    const Token& last = tokens_.code.back();
    return last.kind == Token::Kind::word || last.kind == Token::Kind::number ||
           (last.kind == Token::Kind::symbol &&
            last.text.find_first_of(")]}'") != std::string::npos);
  }

  void read_number() {
    std::size_t end = end_of(0, digits);
    if (is_at(end, ".") && !is_at(end + 1, "*/\\^'") && !rest_.substr(end).starts_with("..."))
      end = end_of(end + 1, digits);
    const std::size_t exponent = end + (is_at(end + 1, "+-") ? 2 : 1);
    if (is_at(end, "eEdD") && is_at(exponent, digits)) end = end_of(exponent, digits);
    if (is_at(end, word_characters))
      refuse({*path_, line_}, "`{}` is no real decimal number",
             rest_.substr(0, end_of(end, word_characters)));
    add(Token::Kind::number, end);
  }

  void read_text() {
    const char quote = rest_[0];
    std::string text;
    std::size_t next = 1;
    for (; next < rest_.size() && (rest_[next] != quote || is_at(next + 1, {&quote, 1})); ++next) {
      text += rest_[next];
      next += rest_[next] == quote ? 1 : 0;
    }
    if (next >= rest_.size()) refuse({*path_, line_}, "the quote is not closed");
    add(Token::Kind::text, next + 1);
    tokens_.code.back().text = text;
  }

  bool is_at(std::size_t place, std::string_view set) const {
    return place < rest_.size() && set.find(rest_[place]) != std::string_view::npos;
  }
  std::size_t end_of(std::size_t place, std::string_view set) const {
    return std::min(rest_.find_first_not_of(set, place), rest_.size());
  }
  void add(Token::Kind kind, std::size_t length) {
    tokens_.code.push_back({kind, std::string(rest_.substr(0, length)), line_, has_space_});
    rest_.remove_prefix(length);
  }

  const std::string* path_;
  int line_;
  std::string_view rest_;  // Of the line.
  std::string brackets_;   // Those that are open.
  bool has_space_ = false;
  Tokens tokens_;
};

}  // namespace

Tokens tokens_of(const std::string& path, std::string_view text, int line) {
  return Lexer(path, line).run(text);
}

}  // namespace scfree::translate::matlab
