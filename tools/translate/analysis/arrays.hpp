// Classes each outer array as rows, a table, totals or a temporary, or refuses the loop.
#pragma once

#include "analysis/algebra.hpp"
#include "analysis/plan.hpp"

namespace scfree::translate {

/// Makes the body of `plan` reach outer arrays only through arguments, which it adds. `scalars` are
/// the arrays that stand for variables.
void bind_arrays(Plan& plan, const SymbolSet& scalars, Symbols& symbols, Algebra& algebra);

}  // namespace scfree::translate
