#include "ir/statement.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

namespace scfree::translate {

Statement assign(const Origin& origin, const Expr& target, const Expr& value) {
  return {.origin = origin, .target = target, .value = convert(value, target->type)};
}

Statement branch(const Origin& origin, const Expr& condition, Block body, Block otherwise) {
  return {.kind = Kind::branch,
          .origin = origin,
          .condition = convert(condition, Type::truth),
          .body = std::move(body),
          .otherwise = std::move(otherwise)};
}

Statement count_up(const Origin& origin, const Variable* index, const Expr& end, Block body) {
  return {.kind = Kind::count,
          .origin = origin,
          .target = read(index),
          .value = integer(0, index->type),
          .end = convert(end, index->type),
          .step = 1,
          .body = std::move(body)};
}

Expr Loop::count() const {
  const Expr span = binary(Op::subtract, convert(end, Type::i64), convert(first, Type::i64));
  return binary(Op::divide, binary(Op::add, span, integer(step - 1)), integer(step));
}

void for_each_statement(const Block& block, const std::function<void(const Statement&)>& visit) {
  for (const Statement& statement : block) {
    visit(statement);
    for_each_statement(statement.body, visit);
    for_each_statement(statement.otherwise, visit);
  }
}

bool has_statement(const Block& block, const std::function<bool(const Statement&)>& test) {
  bool found = false;
  for_each_statement(block, [&](const Statement& statement) { found = found || test(statement); });
  return found;
}

void for_each_operand(const Statement& statement, const std::function<void(const Expr&)>& visit) {
  if (statement.target && statement.target->op == Op::load) visit(statement.target->operands[0]);
  for (const Expr& operand : {statement.value, statement.condition, statement.end}) {
    if (operand) visit(operand);
  }
}

void rewrite(Block& block, const Change& change) {
  for (Statement& statement : block) {
    for (Expr* part : {&statement.target, &statement.value, &statement.condition, &statement.end})
      *part = rewritten(*part, change);
    rewrite(statement.body, change);
    rewrite(statement.otherwise, change);
  }
}

void append(Block& block, Block more) { std::ranges::move(more, std::back_inserter(block)); }

const Symbol* symbol_of(const Node& node) {
  if (node.variable != nullptr) return node.variable;
  return node.array;
}

SymbolSet symbols_in(const Expr& value) {
  SymbolSet symbols;
  for_each_node(value, [&](const Expr& node) {
    if (const Symbol* symbol = symbol_of(*node)) symbols.insert(symbol);
  });
  return symbols;
}

SymbolSet symbols_read(const Block& block) {
  SymbolSet symbols;
  for_each_statement(block, [&](const Statement& statement) {
    for_each_operand(statement, [&](const Expr& operand) { symbols.merge(symbols_in(operand)); });
  });
  return symbols;
}

SymbolSet symbols_written(const Block& block) {
  SymbolSet symbols;
  for_each_statement(block, [&](const Statement& statement) {
    if (statement.target) symbols.insert(symbol_of(*statement.target));
  });
  return symbols;
}

bool uses_any(const Expr& value, const SymbolSet& symbols) {
  return std::ranges::any_of(symbols_in(value),
                             [&](const Symbol* symbol) { return symbols.contains(symbol); });
}

bool may_leave(const Block& body) {
  return std::ranges::any_of(body, [](const Statement& statement) {
    return statement.kind == Kind::leave ||
           (!statement.is_loop() && (may_leave(statement.body) || may_leave(statement.otherwise)));
  });
}

}  // namespace scfree::translate
