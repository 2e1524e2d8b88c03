#include "codegen/syntax.hpp"

#include <array>
#include <charconv>

namespace scfree::detail {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool in_name(char c) {
  return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' ||
         static_cast<unsigned char>(c) > '~';
}

std::size_t number_size(std::string_view text) {
  std::size_t size = 1;
  for (; size < text.size(); ++size) {
    const char c = text[size];
    const bool follows_exponent = std::string_view("eEpP").find(text[size - 1]) != text.npos;
    if (!in_name(c) && c != '.' && c != '\'' && !(follows_exponent && (c == '+' || c == '-')))
      break;
  }
  return size;
}

std::size_t literal_size(std::string_view text) {
  std::size_t last = 1;
  while (last < text.size() && text[last] != text.front()) last += text[last] == '\\' ? 2 : 1;
  return last + 1;
}

std::size_t symbol_size(std::string_view text) {
  constexpr std::array<std::string_view, 22> longest_first{
      "<<=", ">>=", "::", "->", "++", "--", "<<", ">>", "<=", ">=", "==",
      "!=",  "&&",  "||", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^="};
  const auto* const found = std::ranges::find_if(
      longest_first, [&](std::string_view symbol) { return text.starts_with(symbol); });
  return found != longest_first.end() ? found->size() : 1;
}

Token first_token(std::string_view text) {
  const char first = text.front();
  if (is_digit(first) || (first == '.' && text.size() > 1 && is_digit(text[1])))
    return {Token::Kind::number, text.substr(0, number_size(text))};
  if (in_name(first))
    return {Token::Kind::name, {text.begin(), std::ranges::find_if_not(text, in_name)}};
  if (first == '"' || first == '\'')
    return {Token::Kind::literal, text.substr(0, literal_size(text))};
  if (first == '(' || first == '[' || first == '{')
    return {Token::Kind::brackets, text.substr(0, 1)};
  return {Token::Kind::symbol, text.substr(0, symbol_size(text))};
}

/// Takes tokens from `text`, up to and with the bracket that closes them.
std::vector<Token> take_tokens(std::string_view& text) {
  std::vector<Token> tokens;
  while (!text.empty()) {
    Token token = first_token(text);
    text.remove_prefix(token.text.size());
    if (token.is_any({")", "]", "}"})) break;
    if (token.kind == Token::Kind::brackets) token.inside = take_tokens(text);
    if (!token.is(" ")) tokens.push_back(std::move(token));
  }
  return tokens;
}

bool is_cast(const Token& token) {
  return token.is("(") && std::ranges::count(token.inside, Meaning::type, &Token::meaning) > 0 &&
         std::ranges::all_of(token.inside, [](const Token& word) {
           return word.kind == Token::Kind::name || word.is("::");
         });
}

/// Whether the token at `index` binds less tightly than `||`, or is no part of an expression.
bool bounds_logic(Tokens tokens, std::size_t index) {
  const Token& token = tokens[index];
  return token.is_any({",", ";", "?", ":", "{", "return", "else", "do"}) || is_assignment(token) ||
         peek(tokens, index - 1).is_any({"if", "for", "while", "switch"});
}

}  // namespace

std::vector<Token> parse(std::string_view text) { return take_tokens(text); }

const Token& peek(Tokens tokens, std::size_t index) {
  static const Token none;
  return index < tokens.size() ? tokens[index] : none;
}

std::vector<Tokens> split(Tokens tokens, std::string_view separator) {
  std::vector<Tokens> pieces;
  for (std::size_t begin = 0, i = 0; !tokens.empty() && i <= tokens.size(); ++i) {
    if (i < tokens.size() && !tokens[i].is(separator)) continue;
    pieces.push_back(tokens.subspan(begin, i - begin));
    begin = i + 1;
  }
  return pieces;
}

std::size_t statement_size(Tokens tokens) {
  const auto and_statement = [&](std::size_t size) {
    return size >= tokens.size() ? tokens.size() : size + statement_size(tokens.subspan(size));
  };
  const Token& first = peek(tokens, 0);
  if (first.is("{")) return 1;
  if (first.is("do")) return and_statement(and_statement(1));
  if (first.is_any({"if", "for", "while", "switch"})) {
    const std::size_t size = and_statement(2);
    return first.is("if") && peek(tokens, size).is("else") ? and_statement(size + 1) : size;
  }
  const auto semicolon = std::ranges::find(tokens, std::string_view(";"), &Token::text);
  return std::min<std::size_t>(semicolon - tokens.begin() + 1, tokens.size());
}

std::size_t operand_size(Tokens tokens) {
  std::size_t size = 0;
  while (peek(tokens, size).is_any({"+", "-", "!", "~", "++", "--", "*", "&", "sizeof"}) ||
         (is_cast(peek(tokens, size)) && !peek(tokens, size - 1).is("sizeof")))
    ++size;
  for (++size; peek(tokens, size).is_any({"(", "[", "++", "--", ".", "->", "::"});)
    size += tokens[size].is_any({".", "->", "::"}) ? 2 : 1;
  return std::min(size, tokens.size());
}

std::size_t expression_size(Tokens tokens) {
  std::size_t size = 0;
  for (int choices = 0; size < tokens.size(); ++size) {
    if (tokens[size].is(";") || (choices == 0 && tokens[size].is_any({",", ":"}))) break;
    choices += tokens[size].is("?") - tokens[size].is(":");
  }
  return size;
}

bool begins_operand(Tokens tokens, std::size_t index) {
  if (tokens[index].is_any(
          {"{", ";", "return", "else", "do", "if", "for", "while", "switch", "case"}))
    return false;
  if (index == 0 || bounds_logic(tokens, index - 1)) return true;
  const Token& before = tokens[index - 1];
  return before.kind == Token::Kind::symbol && !before.is_any({".", "->", "::", "++", "--"});
}

bool has_arithmetic_condition(Tokens tokens, std::size_t index) {
  for (; index > 0 && !bounds_logic(tokens, index - 1); --index) {
    const Token& token = tokens[index - 1];
    if (token.kind == Token::Kind::symbol && !token.is_any({"+", "-", "*", "/", "."})) return false;
  }
  return true;
}

std::pair<Tokens, Tokens> logical_operands(Tokens tokens, std::size_t index) {
  std::size_t begin = index;
  while (begin > 0 && !bounds_logic(tokens, begin - 1) &&
         !(tokens[index].is("&&") && tokens[begin - 1].is("||")))
    --begin;
  std::size_t end = index + 1;
  while (end < tokens.size() && !bounds_logic(tokens, end) &&
         !tokens[end].is_any({"||", tokens[index].text}))
    ++end;
  return {tokens.subspan(begin, index - begin), tokens.subspan(index + 1, end - index - 1)};
}

std::string spelling_of(const Token& token) {
  std::string text(token.text);
  for (const Token& inner : token.inside) text += spelling_of(inner) + ' ';
  return text.append(closing_of(token));
}

std::string_view closing_of(const Token& token) {
  return token.is("(") ? ")" : token.is("[") ? "]" : token.is("{") ? "}" : "";
}

std::optional<std::int64_t> literal_value(Tokens tokens) {
  const std::string_view text = tokens.size() == 1 ? tokens.front().text : "";
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  const bool is_octal = text.size() > 1 && text.front() == '0';
  return error == std::errc{} && end == text.end() && !is_octal ? std::optional(value)
                                                                : std::nullopt;
}

bool is_assignment(const Token& token) {
  return token.kind == Token::Kind::symbol && token.text.ends_with('=') &&
         !token.is_any({"==", "!=", "<=", ">="});
}

bool have_side_effect(Tokens tokens) {
  return any_token(tokens, [](const Token& token) {
    return is_assignment(token) || token.is_any({"++", "--"});
  });
}

}  // namespace scfree::detail
