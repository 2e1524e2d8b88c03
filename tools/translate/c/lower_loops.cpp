#include <algorithm>
#include <utility>

#include "c/lowerer.hpp"
#include "emit/printer.hpp"

namespace scfree::translate::c {
namespace {

/// What `statement` adds to `index`, if it is a small constant; else 0.
std::int64_t step_of(const Statement& statement, const Expr& index) {
  constexpr std::int64_t longest = 1 << 20;
  if (statement.kind != Kind::assign || !same(statement.target, index)) return 0;
  const Expr& sum = statement.value;
  if ((sum->op != Op::add && sum->op != Op::subtract) || !same(sum->operands[0], index)) return 0;
  const std::int64_t step = integer_in(sum->operands[1]).value_or(0);
  return step > longest || step < -longest ? 0 : sum->op == Op::add ? step : -step;
}

/// The bound in `index < end`, or with a negative step `index > end`, that `test` amounts to.
Expr end_in(const Expr& test, const Expr& index, std::int64_t step) {
  if (!is_comparison(test->op) || test->op == Op::equal) return nullptr;
  const Type type = test->operands[0]->type;
  const bool is_left = same(test->operands[0], convert(index, type));
  if (is_floating(type) || (!is_left && !same(test->operands[1], convert(index, type))))
    return nullptr;
  const Expr& bound = test->operands[is_left ? 1 : 0];
  if (test->op == Op::not_equal) return std::abs(step) == 1 ? bound : nullptr;
  const bool is_below = (test->op == Op::less || test->op == Op::less_equal) == is_left;
  if (is_below != (step > 0)) return nullptr;
  const bool is_strict = test->op == Op::less || test->op == Op::greater;
  return is_strict ? bound : binary(is_below ? Op::add : Op::subtract, bound, integer(1));
}

/// What the index of a counted loop holds after it has run to its end.
Expr last_value(const Statement& loop) {
  const Expr runs = binary(loop.step > 0 ? Op::less : Op::greater, loop.value, loop.end);
  const Expr first = convert(loop.value, Type::i64);
  const Expr span = binary(Op::subtract, convert(loop.end, Type::i64), first);
  const Expr trips =
      binary(Op::divide, binary(Op::add, span, integer(loop.step - (loop.step > 0 ? 1 : -1))),
             integer(loop.step));
  return choose(runs,
                std::abs(loop.step) == 1
                    ? loop.end
                    : binary(Op::add, first, binary(Op::multiply, trips, integer(loop.step))),
                loop.value);
}

/// Puts `last_words` before every way out of a loop with this body.
void before_exits(Block& body, const Statement& last_words, bool is_own_level = true) {
  for (auto next = body.begin(); next != body.end(); ++next) {
    before_exits(next->body, last_words, is_own_level && !next->is_loop());
    before_exits(next->otherwise, last_words, is_own_level);
    if (next->kind == Kind::jump || (next->kind == Kind::leave && is_own_level))
      next = body.insert(next, last_words) + 1;
  }
}

}  // namespace

Lowerer::ForParts Lowerer::parts_of(const Syntax& loop, bool with_start) {
  const bool is_for = loop.kind == CXCursor_ForStmt;
  const bool is_do = loop.kind == CXCursor_DoStmt;
  const Syntax& condition = loop[is_for || is_do ? 1 : 0];
  ForParts parts;
  if (is_for && with_start) parts.start = block_of([&] { statement(loop[0]); });
  const auto lower_test = [&] {
    parts.before_test = block_of([&] {
      parts.test = condition.kind == CXCursor_NullStmt ? integer(1, Type::truth) : test(condition);
    });
  };
  if (!is_do) lower_test();
  Exits exits = exits_;
  exits.on_break = std::ranges::count(loops_, &loop) > 0 ? -1 : 0;
  exits.on_continue = ++labels_;
  parts.body = labelled(exits.on_continue, exits,
                        [&] { statement(is_do ? loop[0] : *loop.children.back()); });
  if (is_do) lower_test();
  if (is_for) parts.step = block_of([&] { statement(loop[2]); });
  return parts;
}

// The loop gets an index of its own, and `index` is the source's. `before` must run first.
std::optional<Statement> Lowerer::counted(ForParts parts, const Origin& origin, Block& before,
                                          Expr& index) {
  const auto stepper = std::ranges::find_if(parts.step, [&](const Statement& one) {
    return one.target && one.target->op == Op::variable && !is_floating(one.target->type) &&
           one.target->type >= Type::i32 && step_of(one, one.target) != 0 &&
           end_in(parts.test, one.target, step_of(one, one.target));
  });
  if (stepper == parts.step.end() || !parts.before_test.empty()) return std::nullopt;
  index = stepper->target;
  const std::int64_t step = step_of(*stepper, index);
  if (symbols_read(Block(stepper + 1, parts.step.end())).contains(index->variable))
    return std::nullopt;
  parts.step.erase(stepper);
  append(parts.body, std::move(parts.step));

  Variable* own = symbols_->hidden(index->variable->name, index->type);
  Statement loop{.kind = Kind::count,
                 .origin = origin,
                 .target = read(own),
                 .end = end_in(parts.test, index, step),
                 .step = step};
  if (uses_any(loop.end, {index->variable})) return std::nullopt;
  rewrite(parts.body, [&](const Expr& node) { return same(node, index) ? loop.target : node; });
  loop.body = std::move(parts.body);
  before = std::move(parts.start);
  const bool starts_last = !before.empty() && before.back().kind == Kind::assign &&
                           same(before.back().target, index) &&
                           !uses_any(before.back().value, {index->variable});
  loop.value = starts_last ? before.back().value : index;
  // An unsigned index may be meant to wrap around to its end.
  const bool may_wrap = parts.test->op == Op::not_equal && is_unsigned(loop.end->type) &&
                        integer_in(step > 0 ? loop.value : loop.end) != 0;
  if (may_wrap) return std::nullopt;
  if (starts_last) before.pop_back();
  return loop;
}

void Lowerer::inner_loop(const Syntax& node) {
  ForParts parts = parts_of(node, true);
  Block before;
  Expr index;
  if (std::optional<Statement> loop = counted(parts, node.origin, before, index)) {
    const SymbolSet written = symbols_written(loop->body);
    // Another name for an outer array is caught at run time, since the loop writes one of them.
    if (!written.contains(loop->target->variable) && !uses_any(loop->end, written)) {
      append(*block_, std::move(before));
      if (same(loop->value, index)) loop->value = saved(index, "first", node.origin);
      add(assign(node.origin, index, last_value(*loop)));
      before_exits(loop->body, assign(node.origin, index, loop->target));
      return add(std::move(*loop));
    }
  }
  const Statement leave = branch(node.origin, unary(Op::logical_not, parts.test),
                                 {{.kind = Kind::leave, .origin = node.origin}});
  Statement loop{.kind = Kind::repeat,
                 .origin = node.origin,
                 .condition = integer(1, Type::truth),
                 .body = std::move(parts.body)};
  if (node.kind == CXCursor_DoStmt) {
    if (integer_in(parts.test) == 0 && parts.before_test.empty() && !may_leave(loop.body))
      return append(*block_, std::move(loop.body));
    append(loop.body, std::move(parts.before_test));
    loop.body.push_back(leave);
  } else if (parts.before_test.empty()) {
    loop.condition = parts.test;
  } else {
    parts.before_test.push_back(leave);
    loop.body.insert(loop.body.begin(), parts.before_test.begin(), parts.before_test.end());
  }
  append(loop.body, std::move(parts.step));
  append(*block_, std::move(parts.start));
  add(std::move(loop));
}

std::string Lowerer::ending_of(const Counter& counter) const {
  const auto pointer = moving_.find(counter.variable);
  if (pointer == moving_.end())
    return fmt::format("{} += {};", counter.variable->value, host_text(counter.growth));
  const CXType element = pointee_of(pointer->second.type);
  const Expr units = integer(clang_Type_getSizeOf(element) / clang_Type_getAlignOf(element));
  return fmt::format("{} += {};", pointer->second.path,
                     host_text(binary(Op::divide, counter.growth, units)));
}

LoweredLoop Lowerer::lower(const Syntax& node) {
  constexpr std::string_view form =
      "the main loop must count, as `for (i = first; i < end; i++)` does";
  if (node.kind != CXCursor_ForStmt) refuse(node.origin, "{}", form);
  // A first part that does more than set the index stays on the host.
  const Syntax& start = node[0].kind == CXCursor_DeclStmt && node[0].children.size() == 1
                            ? node[0][0]
                            : node[0].bare();
  const Entity* started = start.op == "="                  ? start[0].bare().entity
                          : start.kind == CXCursor_VarDecl ? start.entity
                                                           : nullptr;
  const bool keeps_start = started == nullptr || start.children.empty() ||
                           !may_change(*started, node[2]) ||
                           start.children.back()->has([](const Syntax& part) {
                             return is_modification(part) || part.kind == CXCursor_CallExpr ||
                                    part.kind == CXCursor_ArraySubscriptExpr;
                           });
  Block before;
  Expr index;
  std::optional<Statement> found =
      counted(parts_of(node, !keeps_start), node.origin, before, index);
  if (!found || !before.empty() || found->step < -1 || index->variable->may_alias)
    refuse(node.origin, "{}", form);

  LoweredLoop result{{node.origin, found->target->variable, found->value, found->end, found->step},
                     keeps_start};
  if (index->variable->is_read_later || keeps_start) {
    result.ending = fmt::format("{} = {};", index->variable->value, host_text(last_value(*found)));
  }
  if (found->step < 0) {
    result.loop.first = binary(Op::add, found->end, integer(1));
    result.loop.end = binary(Op::add, found->value, integer(1));
    result.loop.step = 1;
    result.loop.is_reversed = true;
  }
  result.loop.body = std::move(found->body);
  result.loop.own_rows = mark_->own_rows;
  return result;
}

}  // namespace scfree::translate::c
