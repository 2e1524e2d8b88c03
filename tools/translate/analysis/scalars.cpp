#include "analysis/scalars.hpp"

#include <algorithm>
#include <iterator>
#include <map>

namespace scfree::translate {
namespace {

bool assigns(const Statement& statement, const Variable* variable) {
  return statement.kind == Kind::assign && statement.target->variable == variable;
}

/// The `e` of `variable = variable + e`, or of `- e`.
Expr added_by(const Statement& statement, const Variable* variable) {
  Expr sum = statement.value;
  if (sum->op == Op::convert) sum = sum->operands[0];
  if (is_floating(sum->type) || (sum->op != Op::add && sum->op != Op::subtract)) return nullptr;
  const Expr own = convert(read(variable), sum->type);
  const Expr& left = sum->operands[0];
  const Expr& right = sum->operands[1];
  if (same(left, own)) return sum->op == Op::add ? right : unary(Op::negate, right);
  return sum->op == Op::add && same(right, own) ? left : nullptr;
}

/// Adds to `exposed` what `block` may read before it is `assigned`, and to that what it surely
/// sets.
void find_exposed(const Block& block, SymbolSet& assigned, SymbolSet& exposed) {
  for (const Statement& statement : block) {
    for_each_operand(statement, [&](const Expr& operand) {
      std::ranges::set_difference(symbols_in(operand), assigned,
                                  std::inserter(exposed, exposed.end()), ById{});
    });
    if (statement.target && statement.target->variable != nullptr)
      assigned.insert(statement.target->variable);
    SymbolSet in_body = assigned;
    SymbolSet otherwise = assigned;
    find_exposed(statement.body, in_body, exposed);
    find_exposed(statement.otherwise, otherwise, exposed);
    std::ranges::set_intersection(in_body, otherwise, std::inserter(assigned, assigned.end()),
                                  ById{});
  }
}

bool is_read_by_others(const Block& body, const Variable* variable) {
  return has_statement(body, [&](const Statement& statement) {
    bool found = false;
    for_each_operand(statement, [&](const Expr& e) { found = found || uses_any(e, {variable}); });
    return found && !assigns(statement, variable);
  });
}

bool remove_unread(Block& block, const SymbolSet& needed) {
  bool changed = false;
  for (Statement& statement : block) {
    changed = remove_unread(statement.body, needed) || changed;
    changed = remove_unread(statement.otherwise, needed) || changed;
    if (statement.body.empty() && !statement.otherwise.empty()) {
      statement.condition = unary(Op::logical_not, statement.condition);
      std::swap(statement.body, statement.otherwise);
    }
  }
  const auto is_dead = [&](const Statement& statement) {
    if (statement.kind == Kind::branch || statement.kind == Kind::count)
      return statement.body.empty() && statement.otherwise.empty();
    return statement.kind == Kind::assign && !needed.contains(symbol_of(*statement.target));
  };
  return std::erase_if(block, is_dead) > 0 || changed;
}

bool names_itself(const Statement& statement, const Variable* variable) {
  bool found = statement.target && statement.target->variable == variable;
  for_each_operand(statement, [&](const Expr& e) { found = found || uses_any(e, {variable}); });
  return found;
}

/// Declares `variable` in `block` or deeper. In a loop that needs an assignment that comes first,
/// since a value could pass from one iteration to the next.
bool declare(Block& block, const Variable* variable, bool in_loop) {
  const auto names = [&](const Statement& one) { return names_itself(one, variable); };
  const auto uses = [&](const Statement& statement) {
    return names(statement) || has_statement(statement.body, names) ||
           has_statement(statement.otherwise, names);
  };
  const auto first = std::ranges::find_if(block, uses);
  if (assigns(*first, variable) && !uses_any(first->value, {variable})) {
    first->declares = true;
    return true;
  }
  if (std::ranges::count_if(block, uses) == 1 && !names(*first) &&
      has_statement(first->body, names) != has_statement(first->otherwise, names)) {
    Block& inner = has_statement(first->body, names) ? first->body : first->otherwise;
    if (declare(inner, variable, in_loop || first->is_loop())) return true;
  }
  SymbolSet assigned;
  SymbolSet exposed;
  find_exposed(block, assigned, exposed);
  if (in_loop && exposed.contains(variable)) return false;
  block.insert(first, assign(first->origin, read(variable), integer(0)))->declares = true;
  return true;
}

}  // namespace

Expr increment_of(const Block& body, const Variable* variable, Algebra& algebra) {
  if (is_floating(variable->type) || variable->type < Type::i32 || may_leave(body)) return nullptr;
  Expr sum = integer(0, variable->type);
  for (const Statement& statement : body) {
    if (!symbols_written({statement}).contains(variable)) continue;
    Expr more = assigns(statement, variable) ? added_by(statement, variable) : nullptr;
    if (statement.kind == Kind::count && statement.step == 1) {
      const Expr trips = binary(Op::subtract, statement.end, statement.value);
      const Expr each = increment_of(statement.body, variable, algebra);
      if (each && algebra.proves(algebra.polynomial_of(trips)))
        more = binary(Op::multiply, convert(trips, variable->type), each);
    }
    if (!more || !algebra.is_invariant(more) || has_node(more, may_trap)) return nullptr;
    sum = binary(Op::add, sum, convert(more, variable->type));
  }
  return sum;
}

void separate_scalars(Plan& plan, Symbols& symbols, Algebra& algebra, SymbolSet& scalars) {
  Loop& loop = plan.loop;
  SymbolSet assigned;
  SymbolSet exposed;
  find_exposed(loop.body, assigned, exposed);
  std::set<const Variable*, ById> written;
  for_each_statement(loop.body, [&](const Statement& statement) {
    const Variable* variable = statement.target ? statement.target->variable : nullptr;
    if (variable != nullptr && variable->is_outer) written.insert(variable);
  });

  std::map<const Variable*, Expr> replacements;
  Block prologue;
  for (const Variable* variable : written) {
    // One that nothing else in the loop reads is a sum, which ranks combine.
    const bool can_count = exposed.contains(variable) && !variable->may_alias &&
                           !loop.is_reversed && !variable->value.empty() &&
                           (variable->memory.empty() || is_read_by_others(loop.body, variable));
    const Expr increment = can_count ? increment_of(loop.body, variable, algebra) : nullptr;
    if (!increment && (variable->is_read_later || exposed.contains(variable))) {
      Array* array =
          symbols.array(variable->name, variable->type, integer(bytes_of(variable->type)));
      array->is_outer = array->is_read_later = true;
      array->memory = variable->memory;
      if (array->memory.empty()) {
        refuse(loop.origin,
               "the pointer `{}` is carried from one iteration to the next, or out of the loop",
               variable->name);
      }
      scalars.insert(array);
      replacements[variable] = load(array, integer(0), variable->type);
      continue;
    }
    const Expr local = replacements[variable] =
        read(symbols.variable(variable->name, variable->type));
    if (!increment) continue;
    plan.counters.push_back(
        {variable, binary(Op::multiply, loop.count(), convert(increment, Type::i64))});
    Variable* start = symbols.variable(variable->name + "_start", variable->type);
    start->is_outer = true;
    start->value = variable->value;
    const Expr passed = binary(Op::subtract, read(loop.index), loop.first);
    const Expr done = convert(binary(Op::divide, passed, integer(loop.step)), variable->type);
    prologue.push_back(assign(loop.origin, local,
                              binary(Op::add, read(start), binary(Op::multiply, done, increment))));
  }
  rewrite(loop.body, [&](const Expr& node) {
    return replacements.contains(node->variable) ? replacements.at(node->variable) : node;
  });
  loop.body.insert(loop.body.begin(), prologue.begin(), prologue.end());
}

void remove_dead_code(Block& body) {
  for (bool changed = true; changed;) {
    SymbolSet needed;
    for_each_statement(body, [&](const Statement& statement) {
      const Symbol* own = statement.target ? symbol_of(*statement.target) : nullptr;
      for_each_operand(statement, [&](const Expr& operand) {
        SymbolSet others = symbols_in(operand);
        if (own != nullptr && statement.kind == Kind::assign) others.erase(own);
        needed.merge(others);
      });
      if (own != nullptr && own->is_outer) needed.insert(own);
    });
    changed = remove_unread(body, needed);
  }
}

void declare_variables(Block& body) {
  std::set<const Variable*, ById> locals;
  SymbolSet indices;
  for_each_statement(body, [&](const Statement& statement) {
    if (statement.kind == Kind::count) indices.insert(statement.target->variable);
    const auto note = [&](const Expr& node) {
      if (node->variable != nullptr && !node->variable->is_outer) locals.insert(node->variable);
    };
    for_each_node(statement.target, note);
    for_each_operand(statement, [&](const Expr& operand) { for_each_node(operand, note); });
  });
  for (const Variable* variable : locals) {
    if (!indices.contains(variable)) declare(body, variable, false);
  }
}

}  // namespace scfree::translate
