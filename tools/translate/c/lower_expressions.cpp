#include <utility>

#include "c/lowerer.hpp"
#include "c/types.hpp"

namespace scfree::translate::c {
namespace {

/// Helpers are inlined, so a short source can stand for a great deal.
constexpr std::size_t max_nodes = 100'000;

Op binary_op(std::string_view spelling, const Origin& origin) {
  for (Op op = Op::multiply; op <= Op::logical_or; op = static_cast<Op>(static_cast<int>(op) + 1)) {
    if (translate::spelling_of(op) == spelling) return op;
  }
  refuse(origin, "the operator `{}` is outside the subset", spelling);
}

bool is_address(CXType type) { return is_pointer(type) || is_array(type); }

}  // namespace

Type type_for(CXType type, const Origin& origin) {
  const std::optional<Type> number = number_type(type);
  if (!number || clang_isVolatileQualifiedType(type) != 0)
    refuse(origin, "values of type `{}` are outside the subset", spelling_of(type));
  return *number;
}

Expr converted(const Expr& value, CXType type, const Origin& origin) {
  return convert(type.kind == CXType_Bool ? convert(value, Type::truth) : value,
                 type_for(type, origin));
}

Expr Lowerer::saved(const Expr& value, std::string name, const Origin& origin) {
  if (value->op == Op::constant) return value;
  Expr copy =
      read(symbols_->hidden(std::move(name), value->type == Type::truth ? Type::i32 : value->type));
  add(assign(origin, copy, value));
  return copy;
}

Expr Lowerer::value(const Syntax& node) {
  if (++size_ > max_nodes)
    refuse(node.origin, "with its helpers inlined, the loop has more than {} operations",
           max_nodes);
  if (node.is_implicit_cast() || node.kind == CXCursor_CStyleCastExpr) {
    if (is_address(node[0].type) && node.type.kind != CXType_Bool)
      refuse(node.origin, "a pointer cannot be used as a number in the loop");
    return converted(is_address(node[0].type) ? test(node[0]) : value(node[0]), node.type,
                     node.origin);
  }
  switch (node.kind) {
    case CXCursor_ParenExpr:
      return value(node[0]);
    case CXCursor_DeclRefExpr:
      if (!node.entity->is_variable()) break;
      [[fallthrough]];
    case CXCursor_MemberRefExpr:
    case CXCursor_CompoundLiteralExpr:
    case CXCursor_ArraySubscriptExpr:
      return number_at(place(node), node.origin);
    case CXCursor_UnaryOperator:
      return unary_value(node);
    case CXCursor_BinaryOperator:
      return binary_value(node);
    case CXCursor_CompoundAssignOperator:
      return modification(node, true);
    case CXCursor_ConditionalOperator:
      return conditional(
          test(node[0]), [&] { return value(node[1]); }, [&] { return value(node[2]); },
          node.origin);
    case CXCursor_CallExpr:
      return call_value(node);
    case CXCursor_IntegerLiteral:
    case CXCursor_FloatingLiteral:
    case CXCursor_CharacterLiteral:
      break;
    case CXCursor_UnaryExpr:
      if (!constant_of(node.cursor))
        refuse(node.origin,
               "write the size of a variable-length array as its length times that of an element");
      break;
    default:
      refuse(node.origin, "this kind of expression is outside the subset");
  }
  type_for(node.type, node.origin);
  return constant_of(node.cursor);
}

Expr Lowerer::test(const Syntax& node) {
  return is_address(node.type) ? is_present(node) : convert(value(node), Type::truth);
}

void Lowerer::discard(const Syntax& wrapped) {
  const Syntax& node = wrapped.bare();
  if (is_modification(node)) {
    modification(node, false);
  } else if (node.op == "," || node.op == "__extension__" || node.kind == CXCursor_CStyleCastExpr) {
    for (const Syntax* child : node.children) discard(*child);
  } else if (node.kind == CXCursor_StmtExpr) {
    statement(node[0]);
  } else if (node.kind == CXCursor_ConditionalOperator) {
    const Expr condition = test(node[0]);
    Block yes = block_of([&] { discard(node[1]); });
    add(branch(node.origin, condition, std::move(yes), block_of([&] { discard(node[2]); })));
  } else if (node.kind == CXCursor_CallExpr) {
    const Entity* callee = callee_of(node);
    if (callee != nullptr && callee->definition != nullptr)
      inline_call(node);
    else if (callee != nullptr && (callee->name == "memset" || callee->name == "memcpy"))
      memory_call(node);
    else
      library_call(node);
  } else if (node.kind != CXCursor_DeclRefExpr && node.kind != CXCursor_UnaryExpr) {
    value(node);
  }
}

Expr Lowerer::unary_value(const Syntax& node) {
  if (is_modification(node)) return modification(node, true);
  if (node.op == "*") return number_at(place(node), node.origin);
  if (node.op == "!") return unary(Op::logical_not, test(node[0]));
  if (node.op == "+" || node.op == "__extension__") return value(node[0]);
  if (node.op != "-" && node.op != "~")
    refuse(node.origin, "the operator `{}` is outside the subset", node.op);
  return unary(node.op == "-" ? Op::negate : Op::bit_not, value(node[0]));
}

Expr Lowerer::binary_value(const Syntax& node) {
  if (node.op == "=") return modification(node, true);
  if (node.op == ",") {
    discard(node[0]);
    return value(node[1]);
  }
  const Op op = binary_op(node.op, node.origin);
  if (op == Op::logical_and || op == Op::logical_or) {
    Expr first = test(node[0]);
    if (integer_in(first) == (op == Op::logical_or ? 1 : 0)) return first;
    Expr second;
    Block effects = block_of([&] { second = test(node[1]); });
    if (effects.empty()) return binary(op, first, second);
    Expr both = read(symbols_->hidden("holds", Type::i32));
    add(assign(node.origin, both, first));
    effects.push_back(assign(node.origin, both, second));
    add(branch(node.origin, op == Op::logical_and ? both : unary(Op::logical_not, both),
               std::move(effects)));
    return both;
  }
  if (is_address(node[0].type)) return pointer_relation(node);
  const Expr left = value(node[0]);
  return binary(op, left, value(node[1]));
}

Expr Lowerer::pointer_relation(const Syntax& node) {
  const Op op = binary_op(node.op, node.origin);
  for (const int side : {1, 0}) {
    if (is_null_constant(node[side])) return binary(op, is_present(node[1 - side]), integer(0));
  }
  const Place left = pointer(node[0]);
  const Expr distance = distance_between(pointer(node[1]), left, node.origin);
  return op == Op::subtract ? distance : binary(op, distance, integer(0));
}

Expr Lowerer::modification(const Syntax& node, bool is_used) {
  if (!number_type(node[0].type)) {
    if (is_used) type_for(node.type, node.origin);
    if (is_address(node[0].type))
      moved_pointer(node);
    else
      initialize(place(node[0]), node[1]);
    return nullptr;
  }
  const Expr given = node.children.size() == 2 ? value(node[1]) : integer(1);
  const Expr target = number_at(place(node[0]), node.origin);
  if (target->op != Op::variable && target->op != Op::load)
    refuse(node.origin, "this assigns to a constant");
  const bool gives_old = is_used && node.op.starts_with('x');
  Expr result = gives_old ? saved(target, "old", node.origin) : nullptr;
  const std::string_view spelling =
      std::string_view(node.op).substr(node.op.starts_with('x') ? 1 : 0);
  Expr stored = converted(
      node.op == "="
          ? given
          : binary(binary_op(spelling.substr(0, spelling.size() - 1), node.origin), target, given),
      node[0].type, node.origin);
  if (node[0].type.kind == CXType_Bool && node.op == "&=") {
    const Expr bit =
        unwidened(given)->type == Type::truth ? given : binary(Op::bit_and, given, integer(1));
    stored = convert(binary(Op::logical_and, target, bit), target->type);
  }
  // A store could change its own target's index.
  if (is_used && !gives_old)
    result = target->op == Op::variable&& !target->variable->is_read_later
                 ? target
                 : stored = saved(stored, "stored", node.origin);
  add(assign(node.origin, target, stored));
  return result;
}

Expr Lowerer::conditional(const Expr& condition, const std::function<Expr()>& yes,
                          const std::function<Expr()>& no, const Origin& origin) {
  if (const auto known = integer_in(condition)) return *known != 0 ? yes() : no();
  Expr first;
  Expr second;
  Block if_so = block_of([&] { first = yes(); });
  Block if_not = block_of([&] { second = no(); });
  if (if_so.empty() && if_not.empty()) return choose(condition, first, second);
  Expr chosen = read(symbols_->hidden("chosen", common_type(first->type, second->type)));
  if_so.push_back(assign(origin, chosen, first));
  if_not.push_back(assign(origin, chosen, second));
  add(branch(origin, condition, std::move(if_so), std::move(if_not)));
  return chosen;
}

}  // namespace scfree::translate::c
