#pragma once

#include <string>
#include <vector>

namespace scfree::translate::matlab {

struct Token {
  enum class Kind { word, number, text, symbol, line_end, file_end };

  Kind kind = Kind::file_end;
  std::string text{};
  int line = 0;
  bool follows_space = false;
};

struct Tokens {
  std::vector<Token> code;  ///< Ends with the end of the file.
  /// What follows `scfree:` in each comment that starts so, as one token of text.
  std::vector<Token> signatures;
};

/// `text` starts at `line`. Throws `Refusal`.
Tokens tokens_of(const std::string& path, std::string_view text, int line = 1);

}  // namespace scfree::translate::matlab
