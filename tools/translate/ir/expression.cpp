#include "ir/expression.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace scfree::translate {
namespace {

Expr make(Node node) { return std::make_shared<const Node>(std::move(node)); }

std::int64_t wrapped(std::uint64_t bits, Type type) {
  if (type == Type::truth) return bits != 0 ? 1 : 0;
  const int unused = 64 - 8 * bytes_of(type);
  return is_unsigned(type) ? static_cast<std::int64_t>(bits << unused >> unused)
                           : static_cast<std::int64_t>(bits << unused) >> unused;
}

/// Of two constants of `type`.
std::optional<std::uint64_t> folded(Op op, std::int64_t a, std::int64_t b, Type type) {
  const auto x = static_cast<std::uint64_t>(a);
  const auto y = static_cast<std::uint64_t>(b);
  // Unsigned values with the top bit set are left to the compiler.
  const bool is_plain = type != Type::u64 || (a >= 0 && b >= 0);
  const bool can_shift = b >= 0 && b < 8 * bytes_of(type);
  const auto when = [](bool known, auto value) {
    return known ? std::optional<std::uint64_t>(value) : std::nullopt;
  };
  switch (op) {
    case Op::add:
      return x + y;
    case Op::subtract:
      return x - y;
    case Op::multiply:
      return x * y;
    case Op::divide:
      return when(is_plain && b > 0, a / std::max<std::int64_t>(b, 1));
    case Op::remainder:
      return when(is_plain && b > 0, a % std::max<std::int64_t>(b, 1));
    case Op::shift_left:
      return when(can_shift, x << (y & 63));
    case Op::shift_right:
      return when(is_plain && can_shift, a >> (y & 63));
    case Op::less:
      return when(is_plain, a < b);
    case Op::less_equal:
      return when(is_plain, a <= b);
    case Op::greater:
      return when(is_plain, a > b);
    case Op::greater_equal:
      return when(is_plain, a >= b);
    case Op::equal:
      return a == b;
    case Op::not_equal:
      return a != b;
    case Op::bit_and:
      return x & y;
    case Op::bit_xor:
      return x ^ y;
    case Op::bit_or:
      return x | y;
    default:
      return std::nullopt;
  }
}

Expr truth_of(const Expr& value) { return convert(value, Type::truth); }

Expr logical(Op op, const Expr& a, const Expr& b) {
  const std::int64_t neutral = op == Op::logical_and ? 1 : 0;
  if (const auto known = integer_in(a)) return *known == neutral ? b : a;
  if (integer_in(b) == neutral) return a;
  return make({.op = op, .type = Type::truth, .operands = {a, b}});
}

/// A float's square root or magnitude is the same through a double.
bool is_exact_in_floats(const Node& node) {
  return node.op == Op::call && (node.name == "sqrt" || node.name == "abs") &&
         unwidened(node.operands[0])->type == Type::f32;
}

}  // namespace

Variable* Symbols::variable(std::string name, Type type) {
  return &variables_.emplace_back(
      Variable{{.name = std::move(name), .type = type, .id = ++count_}});
}

Variable* Symbols::hidden(std::string name, Type type) {
  Variable* made = variable(std::move(name), type);
  made->is_hidden = true;
  return made;
}

Array* Symbols::array(std::string name, Type type, Expr bytes) {
  return &arrays_.emplace_back(
      Array{{.name = std::move(name), .type = type, .id = ++count_}, std::move(bytes)});
}

std::string_view spelling_of(Op op) {
  constexpr std::array spellings{"-",  "~", "!",  "*",  "/",  "%", "+", "-", "<<", ">>", "<",
                                 "<=", ">", ">=", "==", "!=", "&", "^", "|", "&&", "||"};
  return spellings.at(static_cast<std::size_t>(op) - static_cast<std::size_t>(Op::negate));
}

Expr integer(std::int64_t value, Type type) {
  if (is_floating(type)) return real(static_cast<double>(value), type);
  return make({.type = type, .integer = wrapped(value, type)});
}

Expr real(double value, Type type) {
  return make({.type = type, .real = type == Type::f32 ? static_cast<float>(value) : value});
}

Expr read(const Variable* variable) {
  return make({.op = Op::variable, .type = variable->type, .variable = variable});
}

Expr load(const Array* array, Expr index, Type type, std::string member) {
  return make({.op = Op::load,
               .type = type,
               .operands = {std::move(index)},
               .array = array,
               .name = std::move(member)});
}

Expr convert(Expr value, Type type) {
  if (value->type == type) return value;
  value = unwidened(value);
  if (value->type == type) return value;
  const bool is_integer_cast = value->op == Op::convert && !is_floating(value->type) &&
                               !is_floating(value->operands[0]->type);
  // An integer that was converted to one at least as wide has kept the bits that matter here.
  if (is_integer_cast && type != Type::truth && !is_floating(type) &&
      bytes_of(type) <= bytes_of(value->type))
    return convert(value->operands[0], type);
  if (type == Type::truth) return binary(Op::not_equal, value, integer(0));
  if (const auto known = integer_in(value)) {
    // A longer integer would round twice on its way to a float.
    const bool is_exact =
        *known == static_cast<std::int32_t>(*known) && (*known >= 0 || !is_unsigned(value->type));
    if (!is_floating(type) || is_exact) return integer(*known, type);
  } else if (value->op == Op::constant && is_floating(type)) {
    return real(value->real, type);
  }
  if (type == Type::f32 && is_exact_in_floats(*value))
    return call(value->name, type, value->operands);
  return make({.op = Op::convert, .type = type, .operands = {std::move(value)}});
}

Expr call(std::string function, Type type, std::vector<Expr> arguments) {
  for (Expr& argument : arguments) argument = convert(argument, type);
  return make({.op = Op::call,
               .type = type,
               .operands = std::move(arguments),
               .name = std::move(function)});
}

Expr choose(const Expr& condition, const Expr& yes, const Expr& no) {
  const Type type = common_type(yes->type, no->type);
  if (const auto known = integer_in(condition)) return convert(*known != 0 ? yes : no, type);
  return make({.op = Op::choose,
               .type = type,
               .operands = {truth_of(condition), convert(yes, type), convert(no, type)}});
}

Expr unary(Op op, const Expr& operand) {
  if (op == Op::logical_not) {
    const Expr truth = truth_of(operand);
    if (truth->op == Op::logical_not) return truth->operands[0];
    if (truth->op == Op::constant) return integer(1 - truth->integer, Type::truth);
    if (truth->op == Op::equal || truth->op == Op::not_equal) {
      return binary(truth->op == Op::equal ? Op::not_equal : Op::equal, truth->operands[0],
                    truth->operands[1]);
    }
    return make({.op = op, .type = Type::truth, .operands = {truth}});
  }
  const Expr value = convert(operand, promoted(operand->type));
  if (const auto known = integer_in(value)) {
    const auto flipped = ~static_cast<std::uint64_t>(*known);
    return integer(static_cast<std::int64_t>(op == Op::negate ? flipped + 1 : flipped),
                   value->type);
  }
  if (value->op == Op::constant) return real(-value->real, value->type);
  return make({.op = op, .type = value->type, .operands = {value}});
}

Expr binary(Op op, const Expr& a, const Expr& b) {
  if (op == Op::logical_and || op == Op::logical_or) return logical(op, truth_of(a), truth_of(b));
  const bool is_shift = op == Op::shift_left || op == Op::shift_right;
  const Type operands = is_shift ? promoted(a->type) : common_type(a->type, b->type);
  const Type type = is_comparison(op) ? Type::truth : operands;
  Expr left = convert(a, operands);
  Expr right = convert(b, operands);
  const auto x = integer_in(left);
  const auto y = integer_in(right);
  if (const auto result = x && y ? folded(op, *x, *y, operands) : std::nullopt)
    return integer(static_cast<std::int64_t>(*result), type);

  // (j + 1) - 1, as subscripts from 1 give.
  if (op == Op::subtract && y && left->op == Op::add) {
    for (const int side : {0, 1}) {
      if (integer_in(left->operands[side]) == y) return left->operands[1 - side];
    }
  }
  const bool scales = op == Op::multiply || op == Op::divide;
  if ((scales && y == 1) || ((op == Op::add || op == Op::subtract) && y == 0)) return left;
  if ((op == Op::multiply && x == 1) || (op == Op::add && x == 0)) return right;
  return make({.op = op, .type = type, .operands = {std::move(left), std::move(right)}});
}

std::optional<std::int64_t> integer_in(const Expr& value) {
  if (value->op != Op::constant || is_floating(value->type)) return std::nullopt;
  return value->integer;
}

Expr unwidened(Expr value) {
  while (value->op == Op::convert && holds(value->type, value->operands[0]->type))
    value = value->operands[0];
  return value;
}

Expr exact_quotient(const Expr& product, std::int64_t factor) {
  if (const auto known = integer_in(product))
    return *known % factor == 0 ? integer(*known / factor, Type::i64) : nullptr;
  if (factor == 1) return convert(product, Type::i64);
  if (product->op == Op::convert && bytes_of(product->operands[0]->type) == 8 &&
      !is_floating(product->operands[0]->type))
    return exact_quotient(product->operands[0], factor);
  if (product->op != Op::multiply) return nullptr;
  for (const int side : {1, 0}) {
    if (const Expr part = exact_quotient(product->operands[side], factor))
      return binary(Op::multiply, convert(product->operands[1 - side], Type::i64), part);
  }
  return nullptr;
}

bool same(const Expr& a, const Expr& b) {
  return a->op == b->op && a->type == b->type && a->integer == b->integer &&
         std::bit_cast<std::uint64_t>(a->real) == std::bit_cast<std::uint64_t>(b->real) &&
         a->variable == b->variable && a->array == b->array && a->name == b->name &&
         std::ranges::equal(a->operands, b->operands, same);
}

void for_each_node(const Expr& value, const std::function<void(const Expr&)>& visit) {
  if (!value) return;
  for (const Expr& operand : value->operands) for_each_node(operand, visit);
  visit(value);
}

bool has_node(const Expr& value, const std::function<bool(const Node&)>& test) {
  bool found = false;
  for_each_node(value, [&](const Expr& node) { found = found || test(*node); });
  return found;
}

Expr rewritten(const Expr& value, const Change& change) {
  if (!value) return value;
  Node copy = *value;
  for (Expr& operand : copy.operands) operand = rewritten(operand, change);
  if (copy.op == Op::convert) return convert(copy.operands[0], copy.type);
  if (copy.op == Op::subtract) return binary(copy.op, copy.operands[0], copy.operands[1]);
  return change(make(std::move(copy)));
}

bool may_trap(const Node& node) {
  return (node.op == Op::divide || node.op == Op::remainder) && !is_floating(node.type) &&
         integer_in(node.operands[1]).value_or(0) <= 0;
}

}  // namespace scfree::translate
