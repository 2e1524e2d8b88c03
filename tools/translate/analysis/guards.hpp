// Makes the accesses that are checked at run time happen only where the source makes them.
#pragma once

#include <functional>

#include "ir/statement.hpp"

namespace scfree::translate {

/// For a load or a store's target: nothing if it needs no check, and else the statements that check
/// it, which are none if it checks itself.
using Check = std::function<std::optional<Block>(const Expr& place, const Origin& origin)>;

/// Puts its check before each access. Lanes evaluate both arms of `?:`, `&&` and `||`, so where an
/// arm has such an access those become branches.
void guard_accesses(Block& body, const Check& check, Symbols& symbols);

}  // namespace scfree::translate
