// What a function does with its variables, read from its syntax.
#pragma once

#include <set>
#include <vector>

#include "c/syntax.hpp"

namespace scfree::translate::c {

using Entities = std::set<const Entity*>;

Entities variables_in(const Syntax& node);
bool names(const Syntax& node, const Entity* entity);
/// The function that a call names, or null.
const Entity* callee_of(const Syntax& call);
bool is_null_constant(const Syntax& node);
bool has_labels(const Syntax& function);
/// Whether one call of `function` may run `node` twice.
bool may_repeat(const Syntax& node, const Syntax& function);
/// Whether `node` is an assignment, an increment or a decrement.
bool is_modification(const Syntax& node);

/// Whether `reference`, or a member of it, is the operand of a modification.
bool is_modified(const Syntax& reference);
/// Or of `&`.
bool is_addressed(const Syntax& reference);
/// Whether either is true of a reference to `entity` within `scope`.
bool may_change(const Entity& entity, const Syntax& scope);

/// The expression that gives a local variable its only value, or null.
const Syntax* only_value_of(const Entity& variable);
/// Every expression that it is initialized with or assigned.
std::vector<const Syntax*> values_of(const Entity& variable);

/// Whether code after `loop` may read the value that the loop leaves in `variable`.
bool is_read_after(const Entity& variable, const Syntax& loop, const Syntax& function);
/// Whether nothing but `loop` uses the memory of a local array, or that a local pointer owns.
bool is_scratch_of(const Entity& variable, const Syntax& loop);
/// Whether `function` declares another variable of that name.
bool may_be_hidden(const Entity& variable, const Syntax& function);

}  // namespace scfree::translate::c
