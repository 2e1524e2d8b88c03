// The text of user code as a tree of tokens. Its C++ compiler has accepted it, so it is well
// formed.
#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace scfree::detail {

/// What a name stands for.
enum class Meaning {
  users,      ///< A local variable, a declaration, or something that only the host knows.
  parameter,  ///< Of the loop's function.
  built_in,   ///< A function of the language, where it is called.
  type,       ///< A type of the language, or one word of it.
  fixed,      ///< Any other word that devices take as it is: a keyword, a member, a limit.
};

/// A token, or a pair of brackets with all that is between them.
struct Token {
  enum class Kind { name, number, literal, symbol, brackets };

  bool is(std::string_view spelling) const { return text == spelling; }
  bool is_any(std::initializer_list<std::string_view> spellings) const {
    return std::ranges::find(spellings, text) != spellings.end();
  }

  Kind kind = Kind::symbol;
  std::string_view text;  ///< Of brackets, the opening one.
  std::vector<Token> inside{};

  // `resolve_names` sets these.
  Meaning meaning = Meaning::users;
  std::size_t position = 0;  ///< A parameter's.
  bool varies = false;       ///< Whether it has a lane type.
};

using Tokens = std::span<const Token>;

std::vector<Token> parse(std::string_view text);

/// `tokens[index]`, or an empty token if there is none. `index` may have wrapped round.
const Token& peek(Tokens tokens, std::size_t index);
/// The pieces between each `separator`; none, if there are no tokens.
std::vector<Tokens> split(Tokens tokens, std::string_view separator);
/// The size of the statement that `tokens` begin with.
std::size_t statement_size(Tokens tokens);
/// The same of an operand, with its casts and its unary and postfix operators.
std::size_t operand_size(Tokens tokens);
/// The same of an expression, with no comma operator.
std::size_t expression_size(Tokens tokens);
/// Whether an operand begins at `index`, and no part of one stands before that but unary operators.
bool begins_operand(Tokens tokens, std::size_t index);
/// Whether the condition of the `?` at `index` has no operator that binds less tightly than `+`.
bool has_arithmetic_condition(Tokens tokens, std::size_t index);
/// The two sides of the `&&` or `||` at `index`.
std::pair<Tokens, Tokens> logical_operands(Tokens tokens, std::size_t index);

/// Its text, with that of all that is inside it.
std::string spelling_of(const Token& token);
/// Empty unless it is a pair of brackets.
std::string_view closing_of(const Token& token);

/// Theirs, if they are one plain decimal integer.
std::optional<std::int64_t> literal_value(Tokens tokens);
bool is_assignment(const Token& token);
/// Whether they assign, increment or decrement something.
bool have_side_effect(Tokens tokens);

/// Whether `test` holds for some token, at any depth.
template <class Test>
bool any_token(Tokens tokens, const Test& test) {
  return std::ranges::any_of(
      tokens, [&](const Token& token) { return test(token) || any_token(token.inside, test); });
}

}  // namespace scfree::detail
