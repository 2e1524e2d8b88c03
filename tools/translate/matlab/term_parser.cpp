#include "matlab/term_parser.hpp"

#include <algorithm>
#include <charconv>
#include <limits>
#include <map>
#include <utility>

namespace scfree::translate::matlab {
namespace {

/// From the loosest binding to the tightest. The empty level is that of ranges.
const std::vector<std::map<std::string_view, std::string_view>>& operator_levels() {
  static const std::vector<std::map<std::string_view, std::string_view>> levels{
      {{"||", "||"}},
      {{"&&", "&&"}},
      {{"|", "or"}},
      {{"&", "and"}},
      {{"<", "lt"},
       {"<=", "le"},
       {">", "gt"},
       {">=", "ge"},
       {"==", "eq"},
       {"~=", "ne"},
       {"!=", "ne"}},
      {},
      {{"+", "plus"}, {"-", "minus"}},
      {{"*", "mtimes"},
       {"/", "mrdivide"},
       {"\\", "mldivide"},
       {".*", "times"},
       {"./", "rdivide"},
       {".\\", "ldivide"}}};
  return levels;
}
constexpr std::size_t range_level = 5;

bool is_keyword(std::string_view word) {
  constexpr std::string_view keywords =
      " break case catch classdef continue do else elseif end end_try_catch endfor endfunction "
      "endif"
      " endswitch endwhile for function global if otherwise parfor persistent return switch try"
      " until unwind_protect while ";
  return is_one_of(word, keywords);
}

template <class... Operands>
Term operation(std::string_view name, int line, Operands... operands) {
  Term term{.kind = Term::Kind::operation, .line = line, .name = std::string(name)};
  (term.operands.push_back(std::move(operands)), ...);
  return term;
}

double number_in(std::string text) {
  std::ranges::replace_if(
      text, [](char c) { return c == 'd' || c == 'D'; }, 'e');
  double value = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), value).ec == std::errc{})
    return value;
  return text.find('-') != std::string::npos ? 0 : std::numeric_limits<double>::infinity();
}

}  // namespace

void TermParser::Level::deepen() {
  constexpr int most = 200;
  if (++parser_->depth_ > most) refuse(parser_->origin(), "this is nested more than {} deep", most);
}

bool TermParser::is_next(std::string_view text, std::size_t ahead) const {
  return next(ahead).kind != Token::Kind::text && next(ahead).text == text;
}

bool TermParser::take(std::string_view text) {
  const bool found = is_next(text);
  if (found) skip();
  return found;
}

void TermParser::expect(std::string_view text) {
  if (!take(text)) unexpected();
}

std::string TermParser::name() {
  if (next().kind != Token::Kind::word || is_keyword(next().text)) unexpected();
  return tokens_[place_++].text;
}

void TermParser::unexpected() const {
  const Token& token = next();
  if (is_next("{")) refuse(origin(), "cell arrays are outside the subset");
  if (is_next(".")) refuse(origin(), "structs are outside the subset");
  if (token.kind == Token::Kind::line_end) refuse(origin(), "the line ends too soon");
  if (token.kind == Token::Kind::file_end)
    refuse(origin(), "the file ends too soon; is an `end` missing?");
  refuse(origin(), "`{}` is unexpected here", token.text);
}

Term TermParser::term() {
  const Level level(*this);
  return binary(0);
}

bool TermParser::starts_element() const {
  return is_in_brackets_ && next().follows_space && (is_next("+") || is_next("-")) &&
         !next(1).follows_space;
}

Term TermParser::binary(std::size_t level) {
  if (level == operator_levels().size()) return prefixed(false);
  if (level == range_level) return range();
  Level depth(*this);
  const auto& operators = operator_levels()[level];
  Term left = binary(level + 1);
  while (next().kind == Token::Kind::symbol && operators.contains(next().text) &&
         !starts_element()) {
    const Token& token = tokens_[place_++];
    depth.deepen();
    left = operation(operators.at(token.text), token.line, std::move(left), binary(level + 1));
  }
  return left;
}

Term TermParser::range() {
  Term first = binary(range_level + 1);
  const int line = next().line;
  if (!take(":")) return first;
  Term whole = operation("colon", line, std::move(first), binary(range_level + 1));
  if (take(":")) whole.operands.push_back(binary(range_level + 1));
  return whole;
}

Term TermParser::prefixed(bool is_exponent) {
  Level depth(*this);
  const int line = next().line;
  if (take("-")) return operation("uminus", line, prefixed(is_exponent));
  if (take("+")) return operation("uplus", line, prefixed(is_exponent));
  if (take("~") || take("!")) return operation("not", line, prefixed(is_exponent));
  Term left = primary();
  for (; !is_exponent; depth.deepen()) {
    if (take("'")) {
      left = operation("ctranspose", line, std::move(left));
    } else if (take(".'")) {
      left = operation("transpose", line, std::move(left));
    } else if (const bool is_matrix = take("^"); is_matrix || take(".^")) {
      left = operation(is_matrix ? "mpower" : "power", line, std::move(left), prefixed(true));
    } else {
      break;
    }
  }
  return left;
}

Term TermParser::primary() {
  const Token& token = next();
  if (token.kind == Token::Kind::number || token.kind == Token::Kind::text) {
    skip();
    if (token.kind == Token::Kind::text) return {Term::Kind::text, token.line, token.text};
    return {.line = token.line, .number = number_in(token.text)};
  }
  if (subscripts_ > 0 && take("end")) return {Term::Kind::end, token.line};
  if (take("@")) {
    if (is_next("("))
      refuse(origin(), "anonymous functions are outside the subset; write a local function");
    return {Term::Kind::handle, token.line, name()};
  }
  if (take("[")) return brackets();
  if (!take("(")) return reference();
  Term inner = enclosed();
  expect(")");
  return inner;
}

Term TermParser::enclosed() {
  const bool was_in_brackets = std::exchange(is_in_brackets_, false);
  const bool is_all = subscripts_ > 0 && is_next(":") && (is_next(",", 1) || is_next(")", 1));
  Term inner = is_all ? Term{Term::Kind::all, tokens_[place_++].line} : term();
  is_in_brackets_ = was_in_brackets;
  return inner;
}

Term TermParser::reference() {
  Term whole{Term::Kind::name, next().line, name()};
  const auto opens = [&] { return is_next("(") && !(is_in_brackets_ && next().follows_space); };
  if (opens()) {
    skip();
    whole.kind = Term::Kind::apply;
    ++subscripts_;
    while (!take(")")) {
      if (!whole.operands.empty()) expect(",");
      whole.operands.push_back(enclosed());
    }
    --subscripts_;
  }
  if (opens()) refuse(origin(), "only a variable can be indexed; assign this to one first");
  return whole;
}

Term TermParser::brackets() {
  const bool was_in_brackets = std::exchange(is_in_brackets_, true);
  Term rows = operation("vertcat", next().line);
  for (bool starts_row = true; !take("]");) {
    if (is_next(";") || next().kind == Token::Kind::line_end) {
      skip();
      starts_row = true;
      continue;
    }
    if (std::exchange(starts_row, false))
      rows.operands.push_back(operation("horzcat", next().line));
    rows.operands.back().operands.push_back(term());
    take(",");
  }
  is_in_brackets_ = was_in_brackets;
  for (Term& row : rows.operands) {
    if (row.operands.size() == 1) row = Term(std::move(row.operands[0]));
  }
  return rows.operands.size() == 1 ? std::move(rows.operands[0]) : std::move(rows);
}

}  // namespace scfree::translate::matlab
