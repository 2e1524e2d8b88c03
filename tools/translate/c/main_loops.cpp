#include "c/main_loops.hpp"

#include <algorithm>
#include <iterator>

#include "c/types.hpp"
#include "c/uses.hpp"

namespace scfree::translate::c {
namespace {

using Loops = std::vector<const Syntax*>;

bool meet(const Entities& a, const Entities& b) {
  return std::ranges::any_of(a, [&](const Entity* entity) { return b.contains(entity); });
}

/// The outermost loops below `node` that pass `test`.
Loops loops_in(const Syntax& node, const std::function<bool(const Syntax&)>& test) {
  Loops loops;
  for (const Syntax* child : node.children) {
    const Loops found = child->is_loop() && test(*child) ? Loops{child} : loops_in(*child, test);
    loops.insert(loops.end(), found.begin(), found.end());
  }
  return loops;
}

double weight_of(const Syntax& node) {
  constexpr double guessed_trips = 8;
  double weight = 1;
  for (const Syntax* child : node.children) weight += weight_of(*child);
  if (const Entity* callee = callee_of(node); callee != nullptr && callee->definition != nullptr)
    callee->definition->for_each([&](const Syntax& inner) { weight += inner.is_loop() ? 200 : 1; });
  return node.is_loop() ? weight * guessed_trips : weight;
}

/// The variable that `variable` is only a copy of, or else itself.
const Entity* original_of(const Entity* variable) {
  const Syntax* value = variable->is_variable() ? only_value_of(*variable) : nullptr;
  return value != nullptr && value->bare().kind == CXCursor_DeclRefExpr ? value->bare().entity
                                                                        : variable;
}

/// What the head of a loop says.
struct Head {
  explicit Head(const Syntax& loop) {
    const bool is_for = loop.kind == CXCursor_ForStmt;
    const Syntax& test = loop[loop.kind == CXCursor_WhileStmt ? 0 : 1].bare();
    for (const Entity* variable : variables_in(test))
      (may_change(*variable, is_for ? loop[2] : loop) ? indices : bounds)
          .insert(original_of(variable));
    if (is_for) {
      for (const Entity* variable : variables_in(loop[0])) {
        if (bounds.empty() && !indices.contains(variable)) bounds.insert(variable);
      }
    }
    if (const Expr end =
            bounds.empty() && test.children.size() == 2 ? constant_of(test[1].cursor) : nullptr)
      constant = integer_in(end);
  }

  bool runs_as_far_as(const Head& other) const {
    return bounds == other.bounds && constant == other.constant;
  }

  Entities indices;
  Entities bounds;
  std::optional<std::int64_t> constant;
};

/// The pointer or array that an address starts from, or null.
const Entity* base_of(const Syntax& address) {
  const Syntax& node = address.bare();
  const bool is_address = is_pointer(node.type) || is_array(node.type);
  if (is_address && node.entity != nullptr) return node.entity;
  for (const Syntax* child : node.children) {
    if (const Entity* base = base_of(*child)) return base;
  }
  return nullptr;
}

class Chooser {
 public:
  explicit Chooser(const Mark& mark) : mark_(&mark) {
    mark.body().for_each([&](const Syntax& node) {
      if (is_modification(node) && node[0].bare().kind != CXCursor_DeclRefExpr)
        outputs_.insert(base_of(node[0]));
    });
  }

  /// Loops over an input's rows, or failing those loops over any array, or else any loops.
  Loops candidates() const {
    Loops loops = loops_in(mark_->body(), [&](const Syntax& loop) {
      return splits_input(loop) && !walks_columns(loop);
    });
    if (loops.empty())
      loops = loops_in(mark_->body(), [&](const Syntax& loop) { return indexes(loop, false); });
    if (loops.empty()) loops = loops_in(mark_->body(), [](const Syntax&) { return true; });
    return loops;
  }

 private:
  bool is_input(const Entity* array) const { return array != nullptr && !outputs_.contains(array); }

  bool indexes(const Syntax& loop, bool only_inputs) const {
    Entities derived = Head(loop).indices;
    loop.for_each([&](const Syntax& node) {
      const Entity* target = node.op == "="                  ? node[0].bare().entity
                             : node.kind == CXCursor_VarDecl ? node.entity
                                                             : nullptr;
      if (target != nullptr && !is_floating(number_type(node.type).value_or(Type::i32)) &&
          meet(variables_in(node), derived))
        derived.insert(target);
    });
    return loop.has([&](const Syntax& node) {
      const bool is_address =
          node.kind == CXCursor_ArraySubscriptExpr || (node.op == "+" && is_pointer(node.type));
      return is_address && meet(variables_in(node[1]), derived) &&
             (!only_inputs || is_input(base_of(node)));
    });
  }

  bool splits_input(const Syntax& loop) const {
    const bool reads_input = loop.has([&](const Syntax& node) {
      return node.kind == CXCursor_DeclRefExpr && is_pointer(node.type) && is_input(node.entity);
    });
    return indexes(loop, true) ||
           (reads_input && std::ranges::any_of(mark_->arrays, [&](const Listing& listing) {
              return is_input(listing.pointer->entity) &&
                     meet(variables_in(*listing.length), Head(loop).bounds);
            }));
  }

  /// Whether it is the loop over `d` of an input of length `n * d`, around the loop over `n`.
  bool walks_columns(const Syntax& loop) const {
    constexpr std::int64_t max_columns = 64;
    const Head outer(loop);
    if (std::ranges::any_of(outer.bounds, [](const Entity* bound) {
          return bound->name == "n" || bound->name == "N";
        }))
      return false;
    return !loops_in(loop, [&](const Syntax& nested) {
              const Head inner(nested);
              if (!splits_input(nested) || inner.runs_as_far_as(outer)) return false;
              if (outer.constant)
                return outer.constant <= max_columns &&
                       inner.constant.value_or(INT64_MAX) > max_columns;
              return std::ranges::any_of(mark_->arrays, [&](const Listing& listing) {
                const Syntax& length = *listing.length;
                return is_input(listing.pointer->entity) && length.op == "*" &&
                       meet(variables_in(length[0]), inner.bounds) &&
                       meet(variables_in(length[1]), outer.bounds);
              });
            }).empty();
  }

  const Mark* mark_;
  Entities outputs_;
};

Loops named_loops(const Mark& mark) {
  const auto runs_to = [](const Syntax& loop, const std::string& name) {
    const Head head(loop);
    return std::ranges::count(head.bounds, name, &Entity::name) +
               std::ranges::count(head.indices, name, &Entity::name) >
           0;
  };
  for (const std::string& name : mark.split) {
    if (loops_in(mark.body(), [&](const Syntax& loop) { return runs_to(loop, name); }).empty())
      refuse(mark.origin, "no loop of `{}` has `{}` as its bound or index", mark.function_name,
             name);
  }
  return loops_in(mark.body(), [&](const Syntax& loop) {
    return std::ranges::any_of(mark.split,
                               [&](const std::string& name) { return runs_to(loop, name); });
  });
}

}  // namespace

MainLoops find_main_loops(const Mark& mark) {
  const Loops candidates = mark.split.empty() ? Chooser(mark).candidates() : named_loops(mark);
  if (candidates.empty())
    refuse(mark.function->origin, "`{}` has no loop to run in parallel", mark.function_name);
  const Syntax* heaviest = *std::ranges::max_element(
      candidates, {}, [](const Syntax* loop) { return weight_of(*loop); });
  if (!mark.split.empty()) return {heaviest, candidates};
  return {heaviest, loops_in(mark.body(), [&](const Syntax& loop) {
            return &loop == heaviest ||
                   (!heaviest->is_within(loop) && Head(loop).runs_as_far_as(Head(*heaviest)));
          })};
}

}  // namespace scfree::translate::c
