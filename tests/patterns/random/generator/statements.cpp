#include "statements.hpp"

#include <fmt/format.h>

#include "text.hpp"

namespace scfree::generator {
namespace {

constexpr int deepest_nesting = 2;

// What may follow a target. A signed one wraps only by way of an unsigned operand.
const Rules integer_updates{" = $integer",      " ^= $integer",         " |= $lower",
                            " += $as_unsigned", " -= $as_unsigned",     " *= $as_unsigned",
                            " >>= $int & 7",    " /= ($lower & 15) + 1"};
const Rules floating_updates{" = $number",    " += $number", " -= $lower",
                             " *= $floating", " /= $number", "++"};

// `$index` and `$mask` are new variables. `$active` is the mask of the enclosing block.
const Rules control_rules{
    "if ($uniform_test) {\n$block}\n",
    "if ($uniform_test) {\n$block} else {\n$block}\n",
    "for (int $index = 0; $index < 3; ++$index) {\n$block}\n",
    "for (int $index = $uniform_int & 3; $index >= 0; $index--) {\n"
    "if ($uniform_test) continue;\n$block}\n",
    "int $index = 0;\ndo {\n$block} while (++$index < 3 && $uniform_test);\n",
    "switch ($uniform_int & 1) {\ncase 0: {\n$block}\ndefault: {\n$block}\n}\n",
    "const Int $mask = $active && $test;\nif (any_lane($mask)) {\n$block}\n",
    "const Int $mask = $active && $test && $test;\nif (any_lane($mask)) {\n$block}\n",
    "Int $mask = $active && $test;\n"
    "for (int $index = 0; $index < 3 && any_lane($mask); ++$index) {\n"
    "{\n$block}\n$mask = $mask && $test;\n}\n",
    "Int $mask = select($active, $int & 3, 0);\n"
    "while (any_lane($mask > 0)) {\n$block$mask -= $mask > 0;\n}\n"};

}  // namespace

std::string Statements::filled(std::string_view rule, Type type) const {
  return expand(rule, [&](std::string_view word) { return expressions().part(word, type); });
}

std::string Statements::any() {
  const auto kind = random_.pick({&Statements::assignment, &Statements::assignment,
                                  &Statements::emission, &Statements::side_effect,
                                  &Statements::control_flow, &Statements::control_flow});
  return (this->*kind)();
}

std::string Statements::variable(const std::string& name, Type type) {
  const std::string value = expressions().of(type);
  scope_.symbols.push_back({.name = name, .type = type, .writable = true});
  return fmt::format("{} {} = {};\n", lane_name(type), name, value);
}

/// A variable, a uniform one or an array.
std::string Statements::declaration(const std::string& name) {
  // A name is hidden in its own initializer too.
  std::erase_if(scope_.symbols, [&](const Symbol& symbol) { return symbol.name == name; });
  const Type type = random_.pick(all_types);
  if (random_.one_in(3)) return variable(name, type);

  Symbol symbol{.name = name, .type = type, .uniform = random_.one_in(2), .writable = true};
  std::string text;
  if (symbol.uniform) {
    text = fmt::format("{} {} = $uniform_same;\n", random_.pick(spellings(type)), name);
  } else {
    symbol.axes = {{2, "2"}};
    text = fmt::format("{} {}[2] = {{$cast$lower, $cast$lower}};\n", lane_name(type), name);
  }
  text = filled(text, type);
  scope_.symbols.push_back(symbol);
  return text;
}

/// Often the latest variable, which is yet to be recorded.
Symbol Statements::target(bool may_be_uniform) const {
  const auto targets = scope_.where(
      [&](const Symbol& symbol) { return symbol.writable && (may_be_uniform || !symbol.uniform); });
  return random_.one_in(4) ? targets.back() : random_.pick(targets);
}

std::string Statements::assignment() {
  const Symbol symbol = target(scope_.mask.empty());
  const std::string place = expressions().access(symbol);
  if (!scope_.mask.empty())
    return filled(fmt::format("{0} = select({1}, $lower, {0});\n", place, scope_.mask),
                  symbol.type);
  const Expressions operands = symbol.uniform ? expressions().uniform() : expressions();
  const char* update = random_.pick(is_floating(symbol.type) ? floating_updates : integer_updates);
  return expand(fmt::format("{}{};\n", place, update),
                [&](std::string_view word) { return operands.part(word, symbol.type); });
}

/// A value that fits the reduction's type, and whose total has the same bits in any order.
std::string Statements::emitted_value(const Symbol& reduction) const {
  const Type type = reduction.type;
  if (type == Type::i64) return filled("$lower", type);
  if (!is_floating(type)) return expressions().of(type);
  // Adding zero turns -0 into 0, which is otherwise kept or not by the order.
  if (reduction.kind == Symbol::Kind::extreme)
    return filled(reproducible_ ? "$lower_floating" : "$lower_floating + 0.0f", type);
  if (!reproducible_) return filled("$cast($integer & 0xffff)", type);
  // One NaN or huge value would hide all the others.
  return filled(random_.one_in(4) ? "$lower_floating" : "fmin(fmax($lower_floating, -9.0f), 9.0f)",
                type);
}

std::string Statements::emission() {
  const auto reductions = scope_.where(&Symbol::is_reduction);
  return reductions.empty() ? assignment() : emission_to(random_.pick(reductions));
}

std::string Statements::to_every_reduction() {
  std::string text;
  for (const Symbol& reduction : scope_.where(&Symbol::is_reduction))
    text += emission_to(reduction);
  return text;
}

std::string Statements::emission_to(const Symbol& reduction) {
  const std::string value = emitted_value(reduction);
  const bool counts = scope_.mask.empty() && random_.one_in(3);
  const std::string key = expressions().index(reduction.axes[0], counts ? lane_counter : "");
  const std::string arguments = fmt::format("{}, {}, {}", reduction.name, key, value);
  if (!scope_.mask.empty()) return fmt::format("emit_if({}, {});\n", scope_.mask, arguments);
  if (random_.one_in(2)) return fmt::format("emit({});\n", arguments);
  return fmt::format("emit_if({}, {});\n", filled("$test", Type::i32), arguments);
}

/// An assignment in which a subscript, or the right of `&&` or `||`, increments a counter.
std::string Statements::side_effect() {
  if (!scope_.mask.empty()) return assignment();
  const Symbol symbol = target(false);
  if (!symbol.axes.empty() && random_.one_in(2))
    return filled(expressions().access(symbol, uniform_counter) + " = $lower;\n", symbol.type);

  const std::string place = expressions().access(symbol);
  const auto sources = scope_.where([&](const Symbol& source) {
    return !source.axes.empty() && !source.is_reduction() && source.type <= symbol.type;
  });
  if (!sources.empty() && random_.one_in(2)) {
    const Symbol source = random_.pick(sources);
    return fmt::format("{} = {};\n", place, expressions().access(source, uniform_counter));
  }
  // Lanes cannot skip the right side, so both are uniform.
  const char* logic = random_.pick({"&&", "||"});
  return filled(fmt::format("{} = $uniform_test {} {}++;\n", place, logic, uniform_counter),
                symbol.type);
}

std::string Statements::control_flow() {
  if (nesting_ == deepest_nesting) return assignment();
  std::string index;
  std::string mask;
  return expand(random_.pick(control_rules), [&](std::string_view word) -> std::string {
    if (word == "index") return index.empty() ? index = names_.fresh("i") : index;
    if (word == "mask") return mask.empty() ? mask = names_.fresh("mask") : mask;
    if (word == "active") return scope_.mask.empty() ? "1" : scope_.mask;
    if (word != "block") return expressions().part(word, Type::i32);
    Statements inner = *this;
    ++inner.nesting_;
    if (!mask.empty()) inner.scope_.mask = mask;
    if (!index.empty())
      inner.scope_.symbols.push_back({.name = index, .type = Type::i32, .uniform = true});
    return inner.block();
  });
}

std::string Statements::block() {
  std::string text;
  if (random_.one_in(2))
    text = declaration(random_.one_in(2) ? random_.pick(scope_.parameters) : names_.fresh("w"));
  text += any();
  return text += assignment();
}

}  // namespace scfree::generator
