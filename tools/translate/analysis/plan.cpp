#include "analysis/plan.hpp"

#include <algorithm>
#include <map>

#include "analysis/algebra.hpp"
#include "analysis/arrays.hpp"
#include "analysis/lanes.hpp"
#include "analysis/scalars.hpp"

namespace scfree::translate {
namespace {

/// For one element. On lanes a thread's stack holds 32 times as much.
constexpr std::int64_t max_local_bytes = 32 << 10;

void for_each_body_node(const Block& body, const std::function<void(const Expr&)>& visit) {
  for_each_statement(body, [&](const Statement& statement) {
    for_each_node(statement.target, visit);
    for_each_operand(statement, [&](const Expr& operand) { for_each_node(operand, visit); });
  });
}

void check_range(const Loop& loop) {
  const SymbolSet written = symbols_written(loop.body);
  for_each_statement(loop.body, [&](const Statement& statement) {
    const Symbol* target = statement.target ? symbol_of(*statement.target) : nullptr;
    if (target != nullptr && (target == loop.index || uses_any(loop.end, {target})))
      refuse(statement.origin, "the main loop's range depends on `{}`, which this changes",
             target->name);
  });
  if (uses_any(loop.first, written))
    refuse(loop.origin, "the main loop starts at a value that it changes; copy that to a variable");
}

void set_index(Plan& plan, Symbols& symbols) {
  Variable* element = symbols.variable("element", Type::i64);
  element->is_outer = true;
  plan.element = element;
  Loop& loop = plan.loop;
  const Expr passed = binary(Op::multiply, read(element), integer(loop.step));
  loop.body.insert(loop.body.begin(),
                   assign(loop.origin, read(loop.index),
                          binary(Op::add, convert(loop.first, Type::i64), passed)));
}

/// Lists the local arrays, with lengths that the host checks and that devices take as constants.
void size_local_arrays(Plan& plan, Symbols& symbols, Algebra& algebra) {
  std::map<const Array*, Array*> sized;
  Polynomial total;
  rewrite(plan.loop.body, [&](const Expr& node) {
    if (node->op != Op::load || node->array->is_outer) return node;
    const auto [entry, is_new] = sized.try_emplace(node->array);
    if (is_new) {
      const Polynomial bytes = algebra.polynomial_of(node->array->bytes);
      if (!algebra.is_invariant(bytes))
        refuse(plan.loop.origin, "the length of `{}` must be the same in every iteration",
               node->array->name);
      total = total + bytes;
      const std::optional<Polynomial> values = bytes.over(bytes_of(node->type));
      entry->second = symbols.array(node->array->name, node->type);
      plan.local_arrays.push_back(
          {entry->second, algebra.expression_of(values.value_or(bytes), Type::i32)});
    }
    return load(entry->second, node->operands[0], node->type);
  });
  const std::string problem =
      fmt::format("the loop's local arrays exceed {} KiB", max_local_bytes >> 10);
  if (total.constant() > max_local_bytes) refuse(plan.loop.origin, "{}", problem);
  plan.requirements.push_back(
      {binary(Op::less_equal, algebra.expression_of(total, Type::i64), integer(max_local_bytes)),
       problem});
}

/// The integers that shape local arrays, rows, tables and totals. A device builds anew for each of
/// those shapes anyway.
SymbolSet shaping_variables(const Plan& plan) {
  SymbolSet shaping;
  for (const Argument& argument : plan.arguments) {
    shaping.merge(symbols_in(argument.columns ? argument.columns
                                              : static_cast<const Array*>(argument.source)->bytes));
  }
  for (const Symbol* symbol : symbols_in(plan.loop.end)) shaping.erase(symbol);
  for (const LocalArray& local : plan.local_arrays) shaping.merge(symbols_in(local.length));
  return shaping;
}

void bind_values(Plan& plan, Symbols& symbols) {
  const SymbolSet shaping = shaping_variables(plan);
  std::map<const Variable*, Expr, ById> parameters;
  const auto bind = [&](const Expr& node) {
    const Variable* variable = node->variable;
    if (variable == nullptr || !variable->is_outer || variable == plan.element ||
        std::ranges::count(plan.arguments, variable, &Argument::is_wanted) > 0)
      return node;
    Expr& parameter = parameters[variable];
    if (!parameter) {
      const bool is_constant = shaping.contains(variable) && !is_floating(variable->type);
      Variable* own =
          symbols.variable(variable->name, is_constant ? Type::i32 : promoted(variable->type));
      own->is_outer = true;
      plan.arguments.push_back(
          {is_constant ? Role::constant : Role::value, own, variable, variable->type});
      parameter = convert(read(own), variable->type);
      if (!holds(own->type, variable->type)) {
        plan.requirements.push_back(
            {binary(Op::equal, convert(node, Type::i32), node),
             fmt::format("\"{}\" is too large for an int", variable->name)});
      }
    }
    return parameter;
  };
  rewrite(plan.loop.body, bind);
  for (LocalArray& local : plan.local_arrays) local.length = rewritten(local.length, bind);
}

void list_symbols(Plan& plan, const Loop& source) {
  for_each_body_node(source.body, [&](const Expr& node) {
    if (node->variable != nullptr && node->variable->is_outer && node->variable->may_alias)
      plan.also_read.insert(node->variable);
  });
  for_each_node(source.end, [&](const Expr& node) {
    if (node->variable != nullptr && node->variable->may_alias)
      plan.also_read.insert(node->variable);
  });
  for (const Symbol* symbol : symbols_written(source.body)) {
    plan.also_read.erase(symbol);
    const bool is_bound = std::ranges::any_of(plan.arguments, [&](const Argument& argument) {
      return argument.source->memory == symbol->memory;
    });
    if (!symbol->is_hidden && !is_bound) plan.temporaries.insert(symbol);
  }
}

void remove_branches_on(Block& block, const SymbolSet& variables) {
  std::erase_if(block, [&](const Statement& one) { return uses_any(one.condition, variables); });
  for (Statement& statement : block) {
    remove_branches_on(statement.body, variables);
    remove_branches_on(statement.otherwise, variables);
  }
}

}  // namespace

Plan plan_loop(const Loop& loop, Symbols& symbols) try {
  check_range(loop);
  Algebra algebra(symbols, symbols_written(loop.body));
  if (!algebra.is_invariant(loop.first) || !algebra.is_invariant(loop.end))
    refuse(loop.origin, "the main loop's range is read from an array; copy it to a variable first");
  Plan plan{loop};
  SymbolSet scalars;
  separate_scalars(plan, symbols, algebra, scalars);
  remove_dead_code(plan.loop.body);
  bind_arrays(plan, scalars, symbols, algebra);
  list_symbols(plan, loop);
  set_index(plan, symbols);
  remove_dead_code(plan.loop.body);
  size_local_arrays(plan, symbols, algebra);
  bind_values(plan, symbols);
  for (const Expr& value : algebra.assumptions()) {
    if (symbols_in(value).empty()) continue;
    plan.requirements.push_back(
        {binary(Op::greater_equal, value, integer(0)),
         fmt::format("\"{}\" is negative, but is a length, a stride or an offset",
                     (*symbols_in(value).begin())->name)});
  }
  if (plan.arguments.empty()) {
    // An element function has at least one parameter.
    const Array* unused = symbols.array("unused", Type::i32);
    plan.arguments.push_back({Role::alarm, unused, unused});
  }
  declare_variables(plan.loop.body);
  put_on_lanes(plan, symbols);
  return plan;
} catch (const std::overflow_error& error) {
  refuse(loop.origin, "{}", error.what());
}

std::optional<Plan> without_marks(Plan plan) {
  SymbolSet switches;
  for (const Argument& argument : plan.arguments) {
    if (argument.role == Role::marks) switches.insert(argument.is_wanted);
  }
  if (switches.empty()) return std::nullopt;
  std::erase_if(plan.arguments, [](const Argument& one) { return one.role == Role::marks; });
  remove_branches_on(plan.loop.body, switches);
  return plan;
}

std::optional<Loop> fused(const Loop& first, Loop second, Symbols& symbols) {
  Algebra algebra(symbols, {});
  const auto equal = [&](const Expr& a, const Expr& b) {
    return algebra.polynomial_of(a) == algebra.polynomial_of(b);
  };
  if (!equal(first.first, second.first) || !equal(first.end, second.end) ||
      first.step != second.step || first.index->type != second.index->type ||
      first.is_reversed != second.is_reversed)
    return std::nullopt;
  rewrite(second.body, [&](const Expr& node) {
    return node->variable == second.index ? read(first.index) : node;
  });
  Loop both = first;
  append(both.body, std::move(second.body));
  return both;
}

}  // namespace scfree::translate
