// What happens to a loop's variables: which are its own, which only count, and which are dead.
#pragma once

#include "analysis/algebra.hpp"
#include "analysis/plan.hpp"

namespace scfree::translate {

/// What one run of `body` adds to `variable`, if that is invariant; else null.
Expr increment_of(const Block& body, const Variable* variable, Algebra& algebra);

/// Rewrites the loop so that it assigns no outer variable. One that each iteration sets before it
/// reads it becomes local, one that grows evenly is computed from the index, and any other becomes
/// an outer array of one value, which is added to `scalars`.
void separate_scalars(Plan& plan, Symbols& symbols, Algebra& algebra, SymbolSet& scalars);

/// Removes what sets only local variables and arrays that nothing reads.
void remove_dead_code(Block& body);

/// Gives each local variable an assignment that declares it, as late and as deep as is safe.
void declare_variables(Block& body);

}  // namespace scfree::translate
