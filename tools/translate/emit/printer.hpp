// Expressions and statements as text, in the function language or as the host's C++.
#pragma once

#include <string>

#include "emit/names.hpp"
#include "ir/statement.hpp"

namespace scfree::translate {

class Printer {
 public:
  enum class Language { host, function };

  /// The symbols in `varying` are on lanes.
  explicit Printer(Language language, SymbolSet varying = {})
      : language_(language), varying_(std::move(varying)) {}

  Names& names() { return names_; }
  std::string expression(const Expr& value) { return text_of(value, lowest); }
  /// Whole lines, indented by `depth` levels.
  std::string block(const Block& statements, int depth);
  /// Of a variable, or of an array's values.
  std::string type_of(const Symbol* symbol) const;

 private:
  struct Text {
    std::string text;
    int precedence;
  };
  static constexpr int lowest = 0;

  bool varies(const Expr& value) const { return uses_any(value, varying_); }
  /// In parentheses unless it binds at least as tightly as `precedence`.
  std::string text_of(const Expr& value, int precedence);
  /// The same where only its being 0 matters.
  std::string test_of(const Expr& value, int precedence = lowest);
  Text parts_of(const Expr& value);
  Text conversion(const Expr& value, Type type);
  Text operation(const Expr& value);
  std::string statement(const Statement& one, int depth);
  std::string assignment(const Statement& one);
  std::string emission(const Statement& one);

  Language language_;
  SymbolSet varying_;
  SymbolSet reassigned_;
  Names names_;
};

/// C++ for an expression of outer variables, where they are declared.
std::string host_text(const Expr& value);
/// For a person: without the casts and suffixes that a compiler needs.
std::string plain_text(const Expr& value);

/// `text` as a line at `depth`, or as several if it is long.
std::string line_of(const std::string& text, int depth);

}  // namespace scfree::translate
