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

}  // namespace scfree::translate
