// Which variables statements name, assign and need.
#pragma once

#include <functional>

#include "matlab/syntax.hpp"

namespace scfree::translate::matlab {

/// Fills in `live_after` and `live_at_head`.
void find_live_variables(Function& function);

/// Outer ones first.
void for_each_command(const Commands& commands, const std::function<void(const Command&)>& visit);
void for_each_term(const Term& term, const std::function<void(const Term&)>& visit);
/// Of the targets and the values.
void for_each_term(const Commands& commands, const std::function<void(const Term&)>& visit);

/// With a repeat for each assignment.
std::multiset<std::string> names_assigned(const Commands& commands);
bool assigns_whole(const Commands& commands, const std::string& name);
/// How often `name` is read, or assigned in part.
int count_uses(const Commands& commands, const std::string& name);
/// Whether `body` has a `return`, or a `break` or `continue` of its own loop.
bool has_jump(const Commands& body, bool is_own_level = true);

}  // namespace scfree::translate::matlab
