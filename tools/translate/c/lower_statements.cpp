#include <algorithm>
#include <utility>

#include "c/lowerer.hpp"
#include "c/types.hpp"
#include "ir/jumps.hpp"

namespace scfree::translate::c {

Lowerer::Lowerer(const Tree& tree, const Mark& mark, std::vector<const Syntax*> loops,
                 Symbols& symbols)
    : tree_(&tree),
      mark_(&mark),
      loops_(std::move(loops)),
      symbols_(&symbols),
      callers_{mark.function->entity} {}

Block Lowerer::block_of(const std::function<void()>& lower) {
  Block block;
  Block* const outer = std::exchange(block_, &block);
  try {
    lower();
  } catch (const Refusal&) {
    block_ = outer;
    throw;
  }
  block_ = outer;
  return block;
}

void Lowerer::add(Statement one) { block_->push_back(std::move(one)); }

Block Lowerer::labelled(int label, const Exits& exits, const std::function<void()>& lower) {
  const Exits outer = std::exchange(exits_, exits);
  Block block = without_jumps(block_of(lower), label, *symbols_);
  exits_ = outer;
  return block;
}

void Lowerer::statement(const Syntax& node) {
  if (clang_isExpression(node.kind) != 0) return discard(node);
  if (node.is_loop()) return inner_loop(node);
  switch (node.kind) {
    case CXCursor_NullStmt:
      return;
    case CXCursor_CompoundStmt:
      for (const Syntax* child : node.children) statement(*child);
      return;
    case CXCursor_DeclStmt:
      for (const Syntax* child : node.children) {
        if (child->kind == CXCursor_VarDecl) declare(*child);
      }
      return;
    case CXCursor_IfStmt:
      return lower_if(node);
    case CXCursor_SwitchStmt:
      return lower_switch(node);
    case CXCursor_BreakStmt:
    case CXCursor_ContinueStmt:
    case CXCursor_ReturnStmt:
      return lower_exit(node);
    case CXCursor_GotoStmt:
    case CXCursor_LabelStmt:
      refuse(node.origin, "a `goto` or a label in the loop is outside the subset");
    default:
      // An attribute, such as `fallthrough` or a hint to unroll.
      if (node.kind == CXCursor_UnexposedStmt && node.children.size() == 1)
        return statement(node[0]);
      refuse(node.origin, "this kind of statement is outside the subset");
  }
}

void Lowerer::declare(const Syntax& variable) {
  const Entity& entity = *variable.entity;
  if (clang_Cursor_hasVarDeclExternalStorage(variable.cursor) == 1) return;
  CXType element = variable.type;
  bool is_constant = clang_isConstQualifiedType(element) != 0;
  for (; is_array(element); is_constant = is_constant || clang_isConstQualifiedType(element) != 0)
    element = pointee_of(element);
  if (entity.is_global() && !is_constant)
    refuse(variable.origin,
           "loop-carried dependence: `{}` is static, so it keeps its value from one iteration to "
           "the next",
           entity.name);
  const Place own = places_[&entity] = local(&entity, entity.name, variable.type);
  if (variable.length != nullptr) {
    own.object->bytes = binary(Op::multiply, convert(value(*variable.length), Type::i64),
                               integer(clang_Type_getSizeOf(pointee_of(variable.type))));
  }
  if (!variable.children.empty()) {
    initialize(own, variable[0]);
  } else if (entity.is_global()) {
    copy(own, std::nullopt, variable.origin);
  }
}

void Lowerer::lower_if(const Syntax& node) {
  const Expr condition = test(node[0]);
  const auto arm = [&](std::size_t part, int dead) {
    return block_of([&] {
      if (part < node.children.size() && integer_in(condition) != dead) statement(node[part]);
    });
  };
  Block yes = arm(1, 0);
  Block no = arm(2, 1);
  if (!integer_in(condition))
    return add(branch(node.origin, condition, std::move(yes), std::move(no)));
  append(*block_, std::move(yes));
  append(*block_, std::move(no));
}

// Each run of statements becomes a branch on its own labels and on those that fall through to it.
void Lowerer::lower_switch(const Syntax& node) {
  const Expr selector = saved(value(node[0]), "selector", node.origin);
  const auto matches = [&](const Syntax& label) {
    if (label.children.size() != 2) refuse(label.origin, "a range of cases is outside the subset");
    return binary(Op::equal, selector,
                  convert(constant_of(label[0].cursor), promoted(selector->type)));
  };
  const auto is_label = [](const Syntax* one) {
    return one->kind == CXCursor_CaseStmt || one->kind == CXCursor_DefaultStmt;
  };
  const std::vector<const Syntax*> parts =
      node[1].kind == CXCursor_CompoundStmt ? node[1].children : std::vector{&node[1]};
  const Expr never = integer(0, Type::truth);
  Expr is_listed = never;
  for (const Syntax* part : parts) {
    for (; is_label(part); part = part->children.back()) {
      if (part->kind == CXCursor_CaseStmt)
        is_listed = binary(Op::logical_or, is_listed, matches(*part));
    }
  }
  Exits exits = exits_;
  exits.on_break = ++labels_;
  append(*block_, labelled(exits.on_break, exits, [&] {
    Expr entered = never;
    for (auto next = parts.begin(); next != parts.end();) {
      const auto end = std::find_if(next + 1, parts.end(), is_label);
      const Syntax* first = *next;
      for (; is_label(first); first = first->children.back()) {
        // Whatever matches an earlier label and is still here has fallen through.
        const Expr rest =
            end == parts.end() ? unary(Op::logical_not, never) : unary(Op::logical_not, is_listed);
        entered = binary(Op::logical_or, first->kind == CXCursor_CaseStmt ? matches(*first) : rest,
                         entered);
      }
      Block body = block_of([&] {
        statement(*first);
        std::for_each(next + 1, end, [&](const Syntax* one) { statement(*one); });
      });
      const Expr condition = always_jumps(body) ? std::exchange(entered, never) : entered;
      integer_in(condition) == 1 ? append(*block_, std::move(body))
                                 : add(branch(first->origin, condition, std::move(body)));
      next = end;
    }
  }));
}

void Lowerer::lower_exit(const Syntax& node) {
  int label = node.kind == CXCursor_BreakStmt ? exits_.on_break : exits_.on_continue;
  if (node.kind == CXCursor_ReturnStmt) {
    label = exits_.on_return;
    if (label == 0)
      refuse(node.origin,
             "`return` leaves the main loop, so each iteration depends on those before it");
    if (!node.children.empty())
      exits_.result.is_null() ? discard(node[0]) : initialize(Place(exits_.result), node[0]);
  }
  if (label < 0)
    refuse(node.origin,
           "`break` leaves the main loop, so each iteration depends on those before it");
  add({.kind = label == 0 ? Kind::leave : Kind::jump, .origin = node.origin, .step = label});
}

}  // namespace scfree::translate::c
