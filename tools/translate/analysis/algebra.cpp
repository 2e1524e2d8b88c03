#include "analysis/algebra.hpp"

#include <algorithm>
#include <cstdlib>
#include <ranges>

namespace scfree::translate {
namespace {

/// A constant that is there to make unsigned arithmetic wrap around, as in a hash.
bool may_wrap(const Node& constant) {
  constexpr std::int64_t modest = 1 << 24;
  return is_unsigned(constant.type) && (constant.integer < 0 || constant.integer > modest);
}

}  // namespace

Polynomial Algebra::polynomial_of(const Expr& value, const KnownValues& known) {
  try {
    if (const auto exact = exact_polynomial(value, known)) return *exact;
  } catch (const std::overflow_error&) {
    return unknown();
  }
  // The host computes an invariant before the loop, even if the loop would not.
  if (!is_invariant(value) || has_node(value, may_trap)) return unknown();
  for (const auto& [variable, definition] : definitions_) {
    if (same(definition, value)) return Polynomial::of(variable);
  }
  const Variable* variable = symbols_->variable("invariant", value->type);
  definitions_[variable] = value;
  return Polynomial::of(variable);
}

// Other arithmetic is taken not to wrap around: the index would be outside its array.
std::optional<Polynomial> Algebra::exact_polynomial(const Expr& value, const KnownValues& known) {
  const auto operand = [&](int i) { return polynomial_of(value->operands[i], known); };
  switch (value->op) {
    case Op::constant:
      if (may_wrap(*value)) break;
      return value->integer;
    case Op::variable:
      if (known.contains(value->variable)) return known.at(value->variable);
      if (is_invariant(value->variable)) return Polynomial::of(value->variable);
      return std::nullopt;
    case Op::convert: {
      const Type from = value->operands[0]->type;
      if (is_floating(from) || (value->type < Type::i32 && !holds(value->type, from))) break;
      return operand(0);
    }
    case Op::negate:
      return operand(0) * -1;
    case Op::add:
      return operand(0) + operand(1);
    case Op::subtract:
      return operand(0) - operand(1);
    case Op::multiply:
      return operand(0) * operand(1);
    case Op::shift_left:
      if (const auto places = integer_in(value->operands[1]); places >= 0 && places < 31)
        return operand(0) * (std::int64_t{1} << *places);
      break;
    case Op::divide:
      if (const auto divisor = integer_in(value->operands[1]); divisor > 0 && is_invariant(value))
        return operand(0).over(*divisor);
      break;
    default:
      break;
  }
  return std::nullopt;
}

Polynomial Algebra::unknown() { return Polynomial::of(symbols_->variable("unknown", Type::i64)); }

Expr Algebra::meaning_of(const Variable* variable) const {
  return definitions_.contains(variable) ? definitions_.at(variable) : read(variable);
}

Expr Algebra::expression_of(const Polynomial& polynomial, Type type) const {
  Expr sum;
  for (const bool positive : {true, false}) {
    for (const auto& [monomial, coefficient] : polynomial.terms()) {
      if ((coefficient > 0) != positive) continue;
      Expr term;
      for (const Variable* variable : monomial) {
        const Expr factor = convert(meaning_of(variable), type);
        term = term ? binary(Op::multiply, term, factor) : factor;
      }
      const Expr size = integer(std::abs(coefficient), type);
      if (!term || std::abs(coefficient) != 1)
        term = term ? binary(Op::multiply, term, size) : size;
      if (sum) sum = binary(positive ? Op::add : Op::subtract, sum, term);
      if (!sum) sum = positive ? term : unary(Op::negate, term);
    }
  }
  return sum ? sum : integer(0, type);
}

bool Algebra::is_invariant(const Variable* variable) const {
  return definitions_.contains(variable) || (variable->is_outer && !written_.contains(variable));
}

bool Algebra::is_invariant(const Expr& value) const {
  return !has_node(value, [&](const Node& node) {
    return node.op == Op::load || (node.op == Op::variable && !is_invariant(node.variable));
  });
}

bool Algebra::is_invariant(const Polynomial& polynomial) const {
  return polynomial.has_only([&](const Variable* variable) { return is_invariant(variable); });
}

std::optional<Polynomial> Algebra::least(Polynomial value, std::span<const IndexRange> loops) {
  for (; !loops.empty(); loops = loops.first(loops.size() - 1)) {
    const IndexRange& loop = loops.back();
    const auto outer = loops.first(loops.size() - 1);
    const std::optional<Polynomial> slope = value.slope(loop.index);
    if (!slope) return std::nullopt;
    const bool rises = proves(*slope, outer);
    if (!rises && !proves(*slope * -1, outer)) return std::nullopt;
    value = value.at(loop.index, rises ? loop.first : loop.last);
  }
  return value;
}

std::optional<Polynomial> Algebra::greatest(const Polynomial& value,
                                            std::span<const IndexRange> loops) {
  const std::optional<Polynomial> opposite = least(value * -1, loops);
  return opposite ? std::optional(*opposite * -1) : std::nullopt;
}

bool Algebra::proves(const Polynomial& value, std::span<const IndexRange> loops) {
  if (const auto constant = value.constant()) return *constant >= 0;
  const auto before = assumed_;
  const std::optional<Polynomial> bound = least(value, loops);
  if (!bound || !is_invariant(*bound) ||
      std::ranges::any_of(bound->terms(), [](const auto& term) { return term.second < 0; })) {
    assumed_ = before;
    return false;
  }
  for (const auto& term : bound->terms()) assumed_.insert(term.first.begin(), term.first.end());
  return true;
}

bool Algebra::proves_all(const std::vector<Polynomial>& values, std::span<const IndexRange> loops) {
  const auto before = assumed_;
  if (std::ranges::all_of(values, [&](const Polynomial& value) { return proves(value, loops); }))
    return true;
  assumed_ = before;
  return false;
}

std::vector<Expr> Algebra::assumptions() const {
  std::vector<Expr> values;
  for (const Variable* variable : assumed_) {
    if (!is_unsigned(variable->type)) values.push_back(meaning_of(variable));
  }
  return values;
}

}  // namespace scfree::translate
