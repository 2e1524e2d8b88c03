#include <algorithm>
#include <limits>
#include <utility>

#include "c/lowerer.hpp"
#include "c/types.hpp"

namespace scfree::translate::c {
namespace {

constexpr std::string_view math_functions =
    " acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp2 expm1 "
    "fabs"
    " floor fma fmax fmin fmod hypot lgamma log log10 log1p log2 lrint lround nearbyint pow rint "
    "round"
    " sin sinh sqrt tan tanh tgamma trunc ";
constexpr std::string_view io_functions =
    " fflush fgetc fgets fprintf fputc fputs fread fscanf fwrite getc getchar perror printf putc"
    " putchar puts read scanf write fopen fclose __assert_fail ";

bool is_listed(std::string_view list, std::string_view word) {
  return list.find(fmt::format(" {} ", word)) != std::string_view::npos;
}

bool is_return_tree(std::span<const Syntax* const> statements) {
  if (statements.empty()) return false;
  const Syntax& first = *statements.front();
  if (first.kind == CXCursor_CompoundStmt) return is_return_tree(first.children);
  if (first.kind != CXCursor_IfStmt) return first.kind == CXCursor_ReturnStmt;
  const std::span arms = std::span(first.children).subspan(1);
  return is_return_tree(arms.first(1)) &&
         is_return_tree(arms.size() == 2 ? arms.last(1) : statements.subspan(1));
}

/// Whether a function of numbers only chooses among expressions without effects.
bool is_formula(const Syntax& function) {
  return is_return_tree(function.children.back()->children) &&
         !function.has([](const Syntax& node) {
           const Entity* callee = callee_of(node);
           return is_modification(node) ||
                  (node.op == "&" && node.kind == CXCursor_UnaryOperator) ||
                  (node.kind == CXCursor_ParmDecl && !number_type(node.type)) ||
                  (callee != nullptr && callee->definition != nullptr);
         });
}

Expr classified(std::string_view name, const Expr& x) {
  const Expr infinity = real(std::numeric_limits<double>::infinity(), x->type);
  const Expr size = call("abs", x->type, {x});
  if (name == "isnan") return binary(Op::not_equal, x, x);
  if (name == "isfinite") return binary(Op::less, size, infinity);
  if (name == "signbit")
    return binary(Op::less, call("copysign", x->type, {integer(1), x}), integer(0));
  return binary(Op::subtract, binary(Op::equal, x, infinity),
                binary(Op::equal, x, unary(Op::negate, infinity)));
}

}  // namespace

const Syntax& Lowerer::enter(const Syntax& call) {
  const Entity* callee = callee_of(call);
  if (callee == nullptr || callee->definition == nullptr) {
    library_call(call);
    refuse(call.origin, "the result of this call is outside the subset");
  }
  const Syntax& function = *callee->definition;
  if (std::ranges::count(callers_, callee) > 0)
    refuse(call.origin, "`{}` is recursive, which a device cannot run", callee->name);
  if (!tree_->is_readable(function))
    refuse(function.origin, "`{}` uses an extension of C that is outside the subset", callee->name);
  if (function.children.size() != call.children.size())
    refuse(call.origin, "`{}` must have a prototype, with a fixed number of arguments",
           callee->name);
  return function;
}

Expr Lowerer::call_value(const Syntax& node) {
  const Entity* callee = callee_of(node);
  if (callee == nullptr || callee->definition == nullptr) return library_call(node);
  return is_formula(enter(node)) ? substitute_call(node)
                                 : number_at(inline_call(node), node.origin);
}

Place Lowerer::inline_call(const Syntax& node) {
  const Syntax& function = enter(node);
  std::vector<Place> parameters;
  for (std::size_t i = 0; i + 1 < function.children.size(); ++i) {
    const Entity* entity = function[i].entity;
    Place& own = parameters.emplace_back(local(entity, entity->name, function[i].type));
    own.is_parameter = true;
    if (!number_type(own.type) || may_change(*entity, function)) {
      initialize(own, node[i + 1]);
      continue;
    }
    // A size that the function never changes stays the caller's, and so as well known.
    const Expr given = converted(value(node[i + 1]), function[i].type, node.origin);
    own.object->numbers[own.path] =
        is_settled(given) ? given : saved(given, entity->name, node.origin);
  }
  for (std::size_t i = 0; i < parameters.size(); ++i) places_[function[i].entity] = parameters[i];
  const Exits exits{.on_return = ++labels_,
                    .result = node.type.kind == CXType_Void
                                  ? Place{}
                                  : local(nullptr, function.entity->name, node.type)};
  callers_.push_back(function.entity);
  Block body = labelled(exits.on_return, exits, [&] { statement(*function.children.back()); });
  callers_.pop_back();
  append(*block_, std::move(body));
  return exits.result;
}

// As one expression, so that `low = smaller(low, x)` is seen to be a minimum.
Expr Lowerer::substitute_call(const Syntax& node) {
  constexpr int max_repeated_nodes = 16;
  const Syntax& function = enter(node);
  std::vector<Place> parameters;
  for (std::size_t i = 0; i + 1 < function.children.size(); ++i) {
    const Expr given = converted(value(node[i + 1]), function[i].type, node.origin);
    int nodes = 0;
    for_each_node(given, [&](const Expr& /*part*/) { ++nodes; });
    const Place& own = parameters.emplace_back(
        local(function[i].entity, function[i].entity->name, function[i].type));
    own.object->numbers[own.path] =
        nodes > max_repeated_nodes ? saved(given, own.path, node.origin) : given;
  }
  for (std::size_t i = 0; i < parameters.size(); ++i) places_[function[i].entity] = parameters[i];
  return result_of(function.children.back()->children, node.type);
}

Expr Lowerer::result_of(std::span<const Syntax* const> statements, CXType type) {
  const Syntax& first = *statements.front();
  if (first.kind == CXCursor_CompoundStmt) return result_of(first.children, type);
  if (first.kind == CXCursor_ReturnStmt) return converted(value(first[0]), type, first.origin);
  const std::span arms = std::span(first.children).subspan(1);
  return conditional(
      test(first[0]), [&] { return result_of(arms.first(1), type); },
      [&] { return result_of(arms.size() == 2 ? arms.last(1) : statements.subspan(1), type); },
      first.origin);
}

Expr Lowerer::library_call(const Syntax& node) {
  const Entity* callee = callee_of(node);
  if (callee == nullptr)
    refuse(node.origin, "an unknown call: what a pointer to a function does cannot be checked");
  std::string_view name = callee->name;
  if (is_listed(io_functions, name)) {
    refuse(node.origin, "I/O in the loop: `{}` would run out of order, and no device can run it",
           name == "__assert_fail" ? "assert" : name);
  }
  if (name.starts_with("__builtin_")) name.remove_prefix(std::string_view("__builtin_").size());
  if (is_listed(" huge_val huge_valf inf inff nan nanf ", name) && constant_of(node.cursor))
    return constant_of(node.cursor);
  if (is_listed(" isfinite isinf_sign isnan signbit ", name))
    return classified(name, value(node[1]));
  if (is_listed(" abs labs llabs ", name))
    return call("abs", type_for(node.type, node.origin), {value(node[1])});
  if (name == "expect") return value(node[1]);
  if (name.ends_with('f') && !is_listed(math_functions, name)) name.remove_suffix(1);
  if (!is_listed(math_functions, name) || node.children.size() < 2) {
    refuse(node.origin,
           "an unknown call: `{}` is neither defined in this file nor in the subset of math.h{}",
           callee->name, callee->name.ends_with("alloc") ? "; declare a local array instead" : "");
  }
  std::vector<Expr> arguments;
  for (std::size_t i = 1; i < node.children.size(); ++i) arguments.push_back(value(node[i]));
  const Type type = arguments.front()->type;
  if (name == "pow" && arguments[1]->op == Op::constant && arguments[1]->real == 2) {
    const Expr base =
        arguments[0]->operands.empty() ? arguments[0] : saved(arguments[0], "base", node.origin);
    return binary(Op::multiply, base, base);
  }
  name = name == "fabs"                           ? "abs"
         : name == "nearbyint" || name == "lrint" ? "rint"
         : name == "lround"                       ? "round"
                                                  : name;
  return converted(call(std::string(name), type, arguments), node.type, node.origin);
}

void Lowerer::memory_call(const Syntax& node) {
  const auto elements_at = [&](const Syntax& argument) {
    Place first = pointer(argument);
    while (is_array(first.type)) first = first_element(first, node.origin);
    if (first.index) first.index = saved(first.index, "index", node.origin);
    return first;
  };
  const Place target = elements_at(node[1]);
  const std::optional<Place> source =
      callee_of(node)->name == "memcpy" ? std::optional(elements_at(node[2])) : std::nullopt;
  if (source ? !is_same_type(source->type, target.type) : integer_in(value(node[2])) != 0)
    refuse(node.origin,
           "in the loop, memset may only set zeros, and memcpy only copy values of one type");
  const Expr count = exact_quotient(value(node[3]), clang_Type_getSizeOf(target.type));
  if (!count) refuse(node.origin, "write this size as a count times the size of an element");
  copy_elements(target, source, is_settled(count) ? count : saved(count, "count", node.origin),
                node.origin);
}

}  // namespace scfree::translate::c
