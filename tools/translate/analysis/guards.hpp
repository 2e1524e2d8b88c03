// Makes the accesses that are checked at run time happen only where the source makes them.
#pragma once

#include <functional>

#include "ir/statement.hpp"

namespace scfree::translate {

/// The statements that check a load or a store's target; none if it needs no check.
using Check = std::function<Block(const Expr& place, const Origin& origin)>;

/// Puts its check before each access. Lanes evaluate both arms of `?:`, `&&` and `||`, so where an
/// arm has such an access those become branches.
void guard_accesses(Block& body, const Check& check, Symbols& symbols);

/// Checks stand under a test of one of `switches`, which are nearly always 0. Gives each inner loop
/// that has some a second copy without them, for that case.
void unswitch_checks(Block& body, const SymbolSet& switches);

}  // namespace scfree::translate
