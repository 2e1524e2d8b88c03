#include "emit/printer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace scfree::translate {
namespace {

constexpr int choice = 1;
constexpr int comparison = 7;
constexpr int prefix = 12;
constexpr int primary = 13;

int precedence_of(Op op) {
  if (op <= Op::remainder) return 11;
  if (op <= Op::subtract) return 10;
  if (op <= Op::shift_right) return 9;
  if (is_comparison(op)) return comparison;
  return 6 - (static_cast<int>(op) - static_cast<int>(Op::bit_and));
}

std::string_view lane_name_of(Type type) {
  return std::array{"Int", "UInt", "Long", "ULong", "Float", "Double"}.at(
      static_cast<std::size_t>(promoted(type)) - static_cast<std::size_t>(Type::i32));
}

std::string real_text(double value, Type type) {
  if (!std::isfinite(value)) {
    return fmt::format("{}{}{}", value < 0 ? "-" : "", type == Type::f64 ? "(double)" : "",
                       std::isnan(value) ? "NAN" : "INFINITY");
  }
  std::string text =
      type == Type::f32 ? fmt::format("{}", static_cast<float>(value)) : fmt::format("{}", value);
  if (text.find_first_of(".e") == std::string::npos) text += ".0";
  return type == Type::f32 ? text + "f" : text;
}

std::string integer_text(std::int64_t value, Type type) {
  if (type == Type::u32) return fmt::format("{}u", value);
  if (type == Type::u64) return fmt::format("{}UL", static_cast<std::uint64_t>(value));
  const char* suffix = type == Type::i64 ? "L" : "";
  const std::int64_t least = type == Type::i64 ? std::numeric_limits<std::int64_t>::min()
                                               : std::numeric_limits<int>::min();
  return value == least ? fmt::format("({}{} - 1)", value + 1, suffix)
                        : fmt::format("{}{}", value, suffix);
}

Expr without_integer_casts(const Expr& value) {
  if (value->op == Op::convert && !is_floating(value->type))
    return without_integer_casts(value->operands[0]);
  auto copy = std::make_shared<Node>(*value);
  for (Expr& operand : copy->operands) operand = without_integer_casts(operand);
  if (!is_floating(copy->type)) copy->type = Type::i32;
  return copy;
}

}  // namespace

std::string Printer::type_of(const Symbol* symbol) const {
  return std::string(varying_.contains(symbol) ? lane_name_of(symbol->type)
                                               : name_of(promoted(symbol->type)));
}

std::string Printer::text_of(const Expr& value, int precedence) {
  const Text parts = parts_of(value);
  return parts.precedence < precedence ? "(" + parts.text + ")" : parts.text;
}

std::string Printer::test_of(const Expr& value, int precedence) {
  const bool tests_integer = value->op == Op::not_equal && integer_in(value->operands[1]) == 0;
  return text_of(tests_integer ? value->operands[0] : value, precedence);
}

Printer::Text Printer::parts_of(const Expr& value) {
  const std::vector<Expr>& operands = value->operands;
  switch (value->op) {
    case Op::constant: {
      const std::string text = is_floating(value->type) ? real_text(value->real, value->type)
                                                        : integer_text(value->integer, value->type);
      return {text, prefix};
    }
    case Op::variable:
      return {names_.of(value->variable), primary};
    case Op::load: {
      const std::string index = expression(unwidened(operands[0]));
      const std::string& name = names_.of(value->array);
      if (operands.size() > 1)
        return {fmt::format("at_if({}, {}, {}, 0)", test_of(operands[1]), name, index), primary};
      if (value->array->is_table) return {fmt::format("at({}, {}, 0)", name, index), primary};
      return {fmt::format("{}[{}]", name, index), primary};
    }
    case Op::convert:
      return conversion(operands[0], value->type);
    case Op::call: {
      std::vector<std::string> arguments;
      arguments.reserve(operands.size());
      for (const Expr& operand : operands) arguments.push_back(expression(operand));
      return {fmt::format("{}{}({})", language_ == Language::host ? "std::" : "", value->name,
                          fmt::join(arguments, ", ")),
              primary};
    }
    case Op::choose:
      if (varies(value)) {
        return {fmt::format("select({}, {}, {})", test_of(operands[0]), expression(operands[1]),
                            expression(operands[2])),
                primary};
      }
      return {fmt::format("{} ? {} : {}", test_of(operands[0], comparison),
                          text_of(operands[1], choice + 1), text_of(operands[2], choice)),
              choice};
    default:
      return operation(value);
  }
}

// Narrow integers are held as the ints that they promote to.
Printer::Text Printer::conversion(const Expr& value, Type type) {
  if (type < Type::i32 && holds(type, value->type)) return conversion(value, Type::i32);
  if (type < Type::i32) {
    const int values = 1 << 8 * bytes_of(type);
    const Expr low = binary(Op::bit_and, convert(value, Type::i32), integer(values - 1));
    const Expr half = integer(values / 2);
    return parts_of(is_unsigned(type) ? low
                                      : binary(Op::subtract, binary(Op::bit_xor, low, half), half));
  }
  const Type held = promoted(value->type);
  // C++ has a `bool` here, which lanes and `select` would not promote as C does.
  const bool is_bool = value->type == Type::truth && !varies(value);
  if (held == type && !is_bool) return parts_of(value);
  return {fmt::format("({}){}", varies(value) ? lane_name_of(type) : name_of(type),
                      text_of(value, prefix)),
          prefix};
}

Printer::Text Printer::operation(const Expr& value) {
  const std::string_view spelling = spelling_of(value->op);
  const Expr& left = value->operands.front();
  const Expr& right = value->operands.back();
  if (value->operands.size() == 1)
    return {fmt::format("{}{}", spelling, text_of(left, primary)), prefix};
  const int own = precedence_of(value->op);
  // Beyond arithmetic and comparisons, parentheses are written wherever a compiler suggests them.
  const bool is_logical = value->op >= Op::logical_and;
  const bool is_plain = value->op <= Op::subtract || is_comparison(value->op);
  const int needed = is_logical ? comparison : is_plain ? own + 1 : prefix;
  const bool chains = !is_comparison(value->op) && (is_plain || left->op == value->op);
  const auto side = [&](const Expr& operand, int precedence) {
    return is_logical ? test_of(operand, precedence) : text_of(operand, precedence);
  };
  const std::string first = side(left, chains ? own : needed);
  return {fmt::format("{} {} {}", first, spelling, side(right, needed)), own};
}

std::string Printer::block(const Block& statements, int depth) {
  for_each_statement(statements, [&](const Statement& one) {
    if (one.target && !one.declares) reassigned_.insert(symbol_of(*one.target));
  });
  const std::size_t scope = names_.open_scope();
  std::string text;
  for (const Statement& one : statements) text += statement(one, depth);
  names_.close_scope(scope);
  return text;
}

std::string Printer::statement(const Statement& one, int depth) {
  if (one.kind == Kind::assign) return line_of(assignment(one), depth);
  if (one.kind == Kind::emit) return line_of(emission(one), depth);
  if (one.kind == Kind::leave) return line_of("break;", depth);
  const std::size_t scope = names_.open_scope();
  std::string head;
  if (one.kind == Kind::count) {
    const std::string first = expression(one.value);
    const std::string& index = names_.declare(one.target->variable);
    const char sign = one.step > 0 ? '+' : '-';
    head = fmt::format("for ({} {} = {}; {} {} {}; {})", type_of(one.target->variable), index,
                       first, text_of(convert(one.target, one.end->type), prefix),
                       one.step > 0 ? '<' : '>', text_of(one.end, comparison + 1),
                       std::abs(one.step) == 1
                           ? fmt::format("{0}{0}{1}", sign, index)
                           : fmt::format("{} {}= {}", index, sign, std::abs(one.step)));
  } else {
    head =
        fmt::format("{} ({})", one.kind == Kind::branch ? "if" : "while", test_of(one.condition));
  }
  std::string text = line_of(head + " {", depth);
  text += block(one.body, depth + 1);
  if (!one.otherwise.empty()) text += line_of("} else {", depth) + block(one.otherwise, depth + 1);
  names_.close_scope(scope);
  return text + line_of("}", depth);
}

std::string Printer::assignment(const Statement& one) {
  const Expr& value = one.value;
  if (one.declares) {
    const Variable* variable = one.target->variable;
    const std::string text = expression(value);
    return fmt::format("{}{} {} = {};", reassigned_.contains(variable) ? "" : "const ",
                       type_of(variable), names_.declare(variable), text);
  }
  const bool is_compound = value->op >= Op::multiply && value->op <= Op::subtract &&
                           same(value->operands[0], one.target);
  const std::string target = expression(one.target);
  return fmt::format("{} {}= {};", target, is_compound ? spelling_of(value->op) : "",
                     expression(is_compound ? value->operands[1] : value));
}

std::string Printer::emission(const Statement& one) {
  const std::string rest =
      fmt::format("{}, {}, {}", names_.of(one.target->array),
                  expression(unwidened(one.target->operands[0])), expression(one.value));
  return one.condition ? fmt::format("emit_if({}, {});", test_of(one.condition), rest)
                       : fmt::format("emit({});", rest);
}

std::string host_text(const Expr& value) {
  Printer printer(Printer::Language::host);
  for_each_node(value, [&](const Expr& node) {
    const Variable* variable = node->variable;
    if (variable != nullptr) printer.names().give(variable, variable->value);
  });
  return printer.expression(value);
}

std::string plain_text(const Expr& value) {
  Printer printer(Printer::Language::host);
  for (const Symbol* symbol : symbols_in(value)) printer.names().give(symbol, symbol->name);
  return printer.expression(without_integer_casts(value));
}

std::string line_of(const std::string& text, int depth) {
  constexpr std::size_t width = 100;
  std::string lines;
  std::string line(2 * static_cast<std::size_t>(depth), ' ');
  const std::string continuation = line + "    ";
  std::size_t gap = 0;  // The last place where the line may break.
  bool in_string = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    line += text[i];
    if (text[i] == '\\' && i + 1 < text.size())
      line += text[++i];
    else if (text[i] == '"')
      in_string = !in_string;
    else if (text[i] == ' ' && !in_string && i > 0 &&
             std::string_view(",+-*/&|=?:").find(text[i - 1]) != std::string_view::npos)
      gap = line.size() - 1;
    if (line.size() > width && gap > continuation.size()) {
      lines += line.substr(0, gap) + '\n';
      line.replace(0, std::exchange(gap, 0) + 1, continuation);
    }
  }
  return lines + line + '\n';
}

}  // namespace scfree::translate
