#include "expressions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "text.hpp"

namespace scfree::generator {
namespace {

// A rule gives an expression of a wanted type. `$same` is an operand of that type, and `$lower` one
// that converts to it; `apply` and `part` have the other words. Masks and shifts keep signed
// integers from overflowing.
// clang-format off
const Rules tests{
    "($number < $number)", "($number <= $number)", "($number > $number)", "($number >= $number)",
    "($integer == $integer)", "($number != $number)", "($floating < $floating)", "(!$number)",
    "($test && $number)", "($number || $test)", "(($integer & 3) == 1)",
    "($number < $number || !$number && $number)",
    "isnan($floating)", "isinf($floating)", "isfinite($floating)"};
const Rules for_numbers{
    "select($test, $a, $b)", "select($number, $a, $b)", "min($a, $b)", "max($a, $b)",
    "clamp($a, $lower, $b)", "($uniform_test ? $cast$lower : $cast$lower)", "$cast$integer"};
const Rules for_integers{
    "($a & $b)", "($a | $b)", "($a ^ $b)", "(~$same)", "($same >> ($integer & $top_bit))",
    "(($a | 1) / ($b | 1))", "($a % (($b & 255) + 1))", "$cast$uniform_narrow"};
const Rules for_signed{
    "(($a >> 1) + ($b >> 1))", "(($a >> 1) - ($b >> 1))",
    "(($same >> $half_bits) * ($lower & 0x7fff))", "(-($same | 1))", "abs($same | 1)",
    "(($same & 0xffff) << ($integer & 15))", "$cast fmin(fmax($floating, -$limit), $limit)"};
const Rules for_unsigned{
    "($a + $b)", "($a - $b)", "($a * $b)", "(-$same)", "abs($same)", "($test - $same)",
    "($same << ($integer & $top_bit))", "$cast fmin(fmax($floating, -0.5f), 2 * $limit)"};
const Rules for_floating{
    "($a + $b)", "($a - $b)", "($a * $b)", "($a / $b)", "($a * $b + $lower)", "($lower - $a * $b)",
    "($lower / -$same / $lower)", "(-$same)", "abs($same)", "fabs($same)", "sqrt($same)",
    "floor($same)", "ceil($same)", "rint($same)", "round($same)", "trunc($same)",
    "fmin($fa, $fb)", "fmax($fa, $fb)", "fmin($fa * 0, $fb * 0)", "fmax($fa * 0, $fb * 0)",
    "min($same, 0)", "max($same, -0.0f)", "fmod($fa, $fb)", "fma($fa, $fb, $fa)",
    "copysign($fa, fmin($fb, 1.0f))",  // The sign of a NaN is not fixed.
    "$cast$floating"};
const Rules for_reproducible_floating{"exp($same)", "log($same)"};
// Not for a helper, which serves both twins and has no other to call.
const Rules for_integers_of_functions{
    "$lazy_select($test && $leaf != 0$then ($same | 1) / $cast$leaf$else $lower)",
    "$lazy_select($leaf == 0$then $lower$else ($same | 1) % $cast$leaf)"};
const Rules for_floating_of_functions{"$helper($fa, $fb, $int)", "$helper($same, $same, $int)"};
// clang-format on

std::vector<std::string_view> rules_for(Type type, bool reproducible, bool in_helper) {
  std::vector<std::string_view> rules(for_numbers.begin(), for_numbers.end());
  const auto add = [&](Rules more) { rules.insert(rules.end(), more.begin(), more.end()); };
  if (is_floating(type)) {
    add(for_floating);
    if (reproducible) add(for_reproducible_floating);
    if (!in_helper) add(for_floating_of_functions);
  } else {
    add(for_integers);
    add(is_unsigned(type) ? for_unsigned : for_signed);
    if (type == Type::i32) add(tests);
    if (!in_helper) add(for_integers_of_functions);
  }
  return rules;
}

}  // namespace

Expressions Expressions::uniform() const {
  Expressions shared = *this;
  shared.uniform_ = true;
  return shared;
}

Expressions Expressions::operands() const {
  Expressions inner = *this;
  --inner.depth_;
  return inner;
}

std::string Expressions::of(Type type) const {
  if (depth_ <= 0 || (depth_ == 1 && random_.one_in(3))) return leaf(type);
  return apply(random_.pick(rules_for(type, reproducible_, scope_.helper.empty())), type);
}

/// `$a` and `$b` are operands whose common type is `type`, and `$fa` and `$fb` floating ones.
/// `$leaf` is one value throughout the rule.
std::string Expressions::apply(std::string_view rule, Type type) const {
  const Expressions inner = operands();
  const bool first_is_same = random_.one_in(2);
  std::string repeated;
  return expand(rule, [&](std::string_view word) {
    if (word == "a") return inner.part(first_is_same ? "same" : "lower", type);
    if (word == "b") return inner.part(first_is_same ? "lower" : "same", type);
    if (word == "fa") return inner.part(first_is_same ? "same" : "lower_floating", type);
    if (word == "fb") return inner.part(first_is_same ? "lower_floating" : "same", type);
    if (word == "leaf") return repeated.empty() ? repeated = inner.leaf(type) : repeated;
    return inner.part(word, type);
  });
}

std::string Expressions::part(std::string_view word, Type type) const {
  constexpr std::string_view shared = "uniform_";
  if (word.starts_with(shared)) return uniform().part(word.substr(shared.size()), type);

  const auto one_of = [&](Types types, Type highest = Type::f64) {
    return of(random_.pick(std::span(types.begin(), std::ranges::upper_bound(types, highest))));
  };
  if (word == "same") return one_of({type});
  if (word == "lower") return one_of(all_types, type);
  if (word == "lower_floating") return one_of(floating_types, type);
  if (word == "as_unsigned") return one_of({bits(type) == 32 ? Type::u32 : Type::u64});
  if (word == "int") return one_of({Type::i32});
  if (word == "integer") return one_of(integer_types);
  if (word == "floating") return one_of(floating_types);
  if (word == "number") return one_of(all_types);

  if (word == "test") return apply(random_.pick(tests), Type::i32);
  if (word == "cast")
    return fmt::format("({})", uniform_ ? random_.pick(spellings(type)) : lane_name(type));
  if (word == "narrow")
    return apply(fmt::format("({})$integer", random_.pick(narrow_spellings)), type);
  if (word == "top_bit") return std::to_string(bits(type) - 1);
  if (word == "half_bits") return std::to_string(bits(type) / 2);
  if (word == "limit") return bits(type) == 32 ? "0x1.fffffep30f" : "0x1.fffffep62f";
  if (word == "helper") return scope_.helper;
  // Only a lane function may divide by zero in the arm that `select` discards.
  if (word == "lazy_select") return either("select", "");
  if (word == "then") return either(",", " ?");
  if (word == "else") return either(",", " :");
  throw std::logic_error(fmt::format("a rule has the unknown word ${}", word));
}

std::string Expressions::leaf(Type type) const {
  // Mostly what differs by element, since that meets all of the data.
  const bool shared = uniform_ || random_.one_in(5);
  const bool from_tables = random_.one_in(2);
  const auto readable = [&](const Symbol& symbol) {
    if (symbol.kind == Symbol::Kind::table) return from_tables;
    return !symbol.is_reduction() && symbol.uniform == shared;
  };
  const auto exact = scope_.where([&](const Symbol& s) { return readable(s) && s.type == type; });
  const auto convertible = scope_.where(
      [&](const Symbol& s) { return readable(s) && is_floating(s.type) == is_floating(type); });
  if (convertible.empty() || (shared && random_.one_in(2)))
    return std::string(random_.pick(literals(type)));
  if (!exact.empty()) return access(random_.pick(exact));
  const std::string cast = part("cast", type);
  return cast + access(random_.pick(convertible));
}

std::string Expressions::access(const Symbol& symbol, std::string_view counter) const {
  if (symbol.kind == Symbol::Kind::table) return table_value(symbol, counter);
  if (symbol.kind == Symbol::Kind::field) return neighbour(symbol, counter);
  std::string text = symbol.text;
  for (const Axis& axis : symbol.axes)
    text += fmt::format("[{}]", uniform().index(axis, &axis == &symbol.axes.back() ? counter : ""));
  return text;
}

std::string Expressions::index(const Axis& axis, std::string_view counter) const {
  const bool computed = !counter.empty() || (depth_ >= 0 && random_.one_in(uniform_ ? 5 : 2));
  if (!computed) return std::to_string(axis.first + random_.below(axis.count));
  const std::string whole =
      counter.empty() ? apply("($integer & 0xfff)", Type::i32) : fmt::format("{}++", counter);
  const std::string place = fmt::format("{} % {}", whole, axis.count_text);
  return axis.first == 0 ? place : fmt::format("(int)({}) - {}", place, -axis.first);
}

std::string Expressions::table_value(const Symbol& table, std::string_view counter) const {
  const Axis& rows = table.axes[0];
  const std::string column = uniform().index(table.axes[1], counter);
  if (depth_ < 0 || !counter.empty() || random_.one_in(2))
    return fmt::format("at({}, {}, {})", table.name, index(rows), column);
  return apply(fmt::format("at_if($leaf >= 0 && $leaf < {}, {}, $leaf, {})", rows.count_text,
                           table.name, column),
               random_.pick(integer_types));
}

/// The plain twin has a row of all the cells within the radius, in their order in the grid.
std::string Expressions::neighbour(const Symbol& field, std::string_view counter) const {
  int stride = 1;
  for (const Axis& axis : field.axes) stride *= axis.count;
  std::string text = field.name + either("(", fmt::format("[{}", stride / 2));
  if (counter.empty() && random_.one_in(4)) return text + either(")", "]");
  for (const Axis& axis : field.axes) {
    stride /= axis.count;
    const bool last = &axis == &field.axes.back();
    text += either("", fmt::format(" + {} * (", stride));
    text += uniform().index(axis, last ? counter : "");
    text += last ? either(")", ")]") : either(", ", ")");
  }
  return text;
}

}  // namespace scfree::generator
