#include "codegen/output_analysis.hpp"

#include "base/range_set.hpp"
#include "codegen/names.hpp"

namespace scfree::detail {
namespace {

/// Finds the columns of one output that are definitely assigned. It knows `y[2] = …;`, and
/// `for (int j = 0; j < bound; ++j)` around `y[j] = …;`. Any other use of `y` ends the search.
class DefiniteAssignment {
 public:
  DefiniteAssignment(std::span<const Parameter> parameters, std::size_t position)
      : parameters_(parameters), position_(position) {}

  bool covers_row(Tokens body) {
    for (const Tokens statement : statements_of(body)) {
      if (const std::optional<Index> column = literal_value(assigned_column(statement))) {
        assigned_.add({*column, *column + 1});
      } else if (const std::optional<Index> bound = bound_of_filling_loop(statement)) {
        assigned_.add({0, *bound});
      } else if (uses_output(statement) || jumps(statement, {"return", "goto"})) {
        break;
      }
    }
    return assigned_.gaps({0, parameters_[position_].columns}).empty();
  }

 private:
  static std::vector<Tokens> statements_of(Tokens tokens) {
    if (tokens.size() == 1 && tokens.front().is("{")) return statements_of(tokens.front().inside);
    std::vector<Tokens> statements;
    for (; !tokens.empty(); tokens = tokens.subspan(statements.back().size()))
      statements.push_back(tokens.first(statement_size(tokens)));
    return statements;
  }

  static bool jumps(Tokens tokens, std::initializer_list<std::string_view> keywords) {
    return any_token(tokens, [&](const Token& token) { return token.is_any(keywords); });
  }

  static bool may_change(Tokens tokens, std::string_view name) {
    for (std::size_t i = 0; i < tokens.size(); ++i) {
      const bool is_operand = tokens[i].is(name) ||
                              (tokens[i].is("(") && peek(tokens[i].inside, 0).is_any({name, "("}));
      const Token& next = peek(tokens, i + 1);
      if (is_operand && (is_assignment(next) || next.is_any({"++", "--"}) ||
                         peek(tokens, i - 1).is_any({"++", "--", "&"})))
        return true;
      if (may_change(tokens[i].inside, name)) return true;
    }
    return false;
  }

  bool is_output(const Token& token) const {
    return token.meaning == Meaning::parameter && token.position == position_;
  }

  bool uses_output(Tokens tokens) const {
    for (std::size_t i = 0; i < tokens.size(); ++i) {
      if (is_output(tokens[i]) ||
          (!peek(tokens, i - 1).is("columns") && uses_output(tokens[i].inside)))
        return true;
    }
    return false;
  }

  /// The subscript of `y[…] = value;`, if that is the statement and `value` does not use `y`.
  Tokens assigned_column(Tokens statement) const {
    const bool assigns =
        is_output(peek(statement, 0)) && peek(statement, 1).is("[") && peek(statement, 2).is("=");
    return assigns && !uses_output(statement.subspan(1)) ? Tokens(statement[1].inside) : Tokens{};
  }

  /// The value of a literal, of `columns(x)`, or of `rows(t)` where every element has one table.
  std::optional<Index> constant_value(Tokens tokens) const {
    if (tokens.size() != 2 || tokens[0].meaning != Meaning::built_in ||
        tokens[1].inside.size() != 1 || tokens[1].inside.front().meaning != Meaning::parameter)
      return literal_value(tokens);
    const Parameter& array = parameters_[tokens[1].inside.front().position];
    if (tokens[0].is("columns")) return array.columns;
    return tokens[0].is("rows") && array.array != nullptr ? std::optional(array.rows)
                                                          : std::nullopt;
  }

  std::optional<Index> bound_of_filling_loop(Tokens statement) const {
    const std::vector<Tokens> head = split(peek(statement, 1).inside, ";");
    if (!statement.front().is("for") || head.size() != 3) return std::nullopt;
    const std::string_view index = peek(head[0], 1).text;
    const bool counts_up = head[0].size() == 4 && head[0][0].is_any({"int", "long"}) &&
                           head[0][3].is("0") && peek(head[1], 0).is(index) &&
                           peek(head[1], 1).is("<") && head[2].size() == 2 &&
                           std::ranges::count(head[2], "++", &Token::text) == 1 &&
                           std::ranges::count(head[2], index, &Token::text) == 1;
    const Tokens body = statement.subspan(2);
    if (!counts_up || may_change(body, index) ||
        jumps(body, {"break", "continue", "return", "goto"}))
      return std::nullopt;
    std::vector<Tokens> uses = statements_of(body);
    std::erase_if(uses, [&](Tokens inner) { return !uses_output(inner); });
    const Tokens column = uses.size() == 1 ? assigned_column(uses.front()) : Tokens{};
    return column.size() == 1 && column.front().is(index) ? constant_value(head[1].subspan(2))
                                                          : std::nullopt;
  }

  std::span<const Parameter> parameters_;
  std::size_t position_;
  RangeSet assigned_;
};

}  // namespace

bool needs_zeros(const Source& source, std::span<const Parameter> parameters, std::size_t position,
                 const BlockShape* block) {
  if (parameters[position].role != Role::out || parameters[position].columns == 0) return false;
  if (block != nullptr) return !block->overwrites_outputs;
  return !DefiniteAssignment(parameters, position).covers_row(resolve_names(source));
}

}  // namespace scfree::detail
