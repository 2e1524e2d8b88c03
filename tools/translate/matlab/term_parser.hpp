#pragma once

#include <string>
#include <vector>

#include "ir/refusal.hpp"
#include "matlab/lexer.hpp"
#include "matlab/syntax.hpp"

namespace scfree::translate::matlab {

/// Reads expressions from tokens. Every function throws `Refusal`.
class TermParser {
 public:
  TermParser(std::string path, std::vector<Token> tokens)
      : path_(std::move(path)), tokens_(std::move(tokens)) {}

  Term term();
  /// A variable, perhaps with subscripts.
  Term reference();

  const Token& next(std::size_t ahead = 0) const {
    return tokens_[std::min(place_ + ahead, tokens_.size() - 1)];
  }
  /// Whether the next token is this word or symbol.
  bool is_next(std::string_view text, std::size_t ahead = 0) const;
  bool take(std::string_view text);
  void skip() { ++place_; }
  void expect(std::string_view text);
  std::string name();
  Origin origin() const { return {path_, next().line}; }
  [[noreturn]] void unexpected() const;

  /// Counts a level of nesting while it lasts, and refuses too many.
  class Level {
   public:
    explicit Level(TermParser& parser) : parser_(&parser), before_(parser.depth_) { deepen(); }
    Level(const Level&) = delete;
    Level& operator=(const Level&) = delete;
    ~Level() { parser_->depth_ = before_; }
    void deepen();

   private:
    TermParser* parser_;
    int before_;
  };

 private:
  Term binary(std::size_t level);
  Term range();
  Term prefixed(bool is_exponent);
  Term primary();
  Term enclosed();
  Term brackets();
  /// In brackets, `a -b` is two elements.
  bool starts_element() const;

  std::string path_;
  std::vector<Token> tokens_;
  std::size_t place_ = 0;
  int depth_ = 0;
  int subscripts_ = 0;
  bool is_in_brackets_ = false;
};

}  // namespace scfree::translate::matlab
