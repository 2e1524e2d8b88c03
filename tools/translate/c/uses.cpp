#include "c/uses.hpp"

#include <algorithm>

#include "c/types.hpp"

namespace scfree::translate::c {
namespace {

bool is_operand(const Syntax& operand, const Syntax* user) {
  return user != nullptr && !user->children.empty() && &(*user)[0].bare() == &operand;
}

/// The outermost member of `reference` that is reached without a pointer.
const Syntax* with_members(const Syntax& reference) {
  const Syntax* user = reference.user();
  const bool is_member =
      user != nullptr && user->kind == CXCursor_MemberRefExpr && is_record(reference.type);
  return is_member ? with_members(*user) : &reference;
}

bool is_assigned(const Syntax& reference) {
  return is_operand(reference, reference.user()) && reference.user()->op == "=";
}

/// Whether running `node` surely gives `variable` a new value.
bool resets(const Syntax& node, const Entity& variable) {
  const auto in = [&](const Syntax* child) { return resets(child->bare(), variable); };
  if (node.kind == CXCursor_ForStmt) return in(&node[0]);
  if (node.op == "=") return node[0].bare().entity == &variable || in(&node[1]);
  if (node.op == "," || node.kind == CXCursor_DeclStmt)
    return std::ranges::any_of(node.children, in);
  return node.kind == CXCursor_VarDecl && node.entity == &variable;
}

/// Whether `loop` cannot have run since `variable` was last set, when `reader` runs.
bool is_reset_before(const Syntax& reader, const Entity& variable, const Syntax& loop) {
  for (const Syntax* node = &reader; node->parent != nullptr; node = node->parent) {
    const Syntax& parent = *node->parent;
    if (parent.kind == CXCursor_ForStmt && node != &parent[0] && !loop.is_within(parent) &&
        resets(parent, variable))
      return true;
    if (parent.kind != CXCursor_CompoundStmt || parent.parent->kind == CXCursor_SwitchStmt)
      continue;
    for (auto before = std::ranges::find(parent.children, node); !loop.is_within(**before);) {
      if (before-- == parent.children.begin()) break;
      if (!loop.is_within(**before) && resets(**before, variable)) return true;
    }
  }
  return false;
}

bool runs_only_before(const Syntax& node, const Syntax& loop) {
  for (const Syntax* above = node.parent; above != nullptr; above = above->parent) {
    if (above->is_loop() && loop.is_within(*above)) return false;
  }
  return node.span.end <= loop.span.begin;
}

}  // namespace

Entities variables_in(const Syntax& node) {
  Entities variables;
  node.for_each([&](const Syntax& inner) {
    const bool is_named = inner.kind == CXCursor_DeclRefExpr && inner.entity->is_variable();
    if (is_named || inner.kind == CXCursor_MemberRefExpr) variables.insert(inner.entity);
  });
  return variables;
}

bool names(const Syntax& node, const Entity* entity) { return variables_in(node).contains(entity); }

const Entity* callee_of(const Syntax& call) {
  const Entity* entity = call.kind == CXCursor_CallExpr ? call[0].bare().entity : nullptr;
  return entity != nullptr && entity->cursor.kind == CXCursor_FunctionDecl ? entity : nullptr;
}

bool is_null_constant(const Syntax& node) {
  const Syntax& bare = node.bare();
  if (bare.kind == CXCursor_CStyleCastExpr) return is_null_constant(bare[0]);
  return bare.kind == CXCursor_IntegerLiteral && integer_in(constant_of(bare.cursor)) == 0;
}

bool has_labels(const Syntax& function) {
  return function.has([](const Syntax& node) { return node.kind == CXCursor_LabelStmt; });
}

bool may_repeat(const Syntax& node, const Syntax& function) {
  return has_labels(function) || function.has([&](const Syntax& other) {
    return other.is_loop() && node.is_within(other);
  });
}

bool is_modification(const Syntax& node) {
  return node.op == "=" || node.kind == CXCursor_CompoundAssignOperator ||
         node.op.ends_with("++") || node.op.ends_with("--");
}

bool is_modified(const Syntax& reference) {
  const Syntax& whole = *with_members(reference);
  return is_operand(whole, whole.user()) && is_modification(*whole.user());
}

bool is_addressed(const Syntax& reference) {
  const Syntax* user = with_members(reference)->user();
  return user != nullptr && user->kind == CXCursor_UnaryOperator && user->op == "&";
}

bool may_change(const Entity& entity, const Syntax& scope) {
  return std::ranges::any_of(entity.references, [&](const Syntax* reference) {
    return reference->is_within(scope) && (is_modified(*reference) || is_addressed(*reference));
  });
}

std::vector<const Syntax*> values_of(const Entity& variable) {
  std::vector<const Syntax*> values;
  if (variable.definition != nullptr) values = variable.definition->children;
  for (const Syntax* reference : variable.references) {
    if (is_assigned(*reference)) values.push_back(&(*reference->user())[1]);
  }
  return values;
}

const Syntax* only_value_of(const Entity& variable) {
  const std::vector<const Syntax*> values = values_of(variable);
  const auto changes_otherwise = [](const Syntax* reference) {
    return is_addressed(*reference) || (is_modified(*reference) && !is_assigned(*reference));
  };
  if (variable.is_parameter() || variable.is_global() || values.size() != 1 ||
      std::ranges::any_of(variable.references, changes_otherwise))
    return nullptr;
  return values.front();
}

bool is_read_after(const Entity& variable, const Syntax& loop, const Syntax& function) {
  const bool has_jumps = has_labels(function);
  return variable.is_global() ||
         std::ranges::any_of(variable.references, [&](const Syntax* reference) {
           if (reference->is_within(loop) || is_assigned(*reference)) return false;
           return has_jumps || is_addressed(*reference) ||
                  !(runs_only_before(*reference, loop) ||
                    is_reset_before(*reference, variable, loop));
         });
}

bool is_scratch_of(const Entity& variable, const Syntax& loop) {
  const auto goes_nowhere = [](const Syntax& value) {
    const Syntax& user = *value.user();
    const Entity* callee = callee_of(user);
    return user.op == "!" || user.op == "==" || user.op == "!=" || user.kind == CXCursor_IfStmt ||
           user.kind == CXCursor_CompoundStmt || (callee != nullptr && callee->name == "free");
  };
  return !variable.is_global() &&
         std::ranges::all_of(variable.references, [&](const Syntax* reference) {
           return reference->is_within(loop) ||
                  goes_nowhere(is_assigned(*reference) ? *reference->user() : *reference);
         });
}

bool may_be_hidden(const Entity& variable, const Syntax& function) {
  return function.has([&](const Syntax& node) {
    return clang_isDeclaration(node.kind) != 0 && node.entity != &variable &&
           node.entity->name == variable.name;
  });
}

}  // namespace scfree::translate::c
