// Turns `continue`, `return` and the `break` of a switch into plain branches.
#pragma once

#include "ir/statement.hpp"

namespace scfree::translate {

/// Whether control never reaches the end of `block`.
bool always_jumps(const Block& block);

/// `block` with the same effect, but without the jumps to its end, which have `label`.
Block without_jumps(Block block, int label, Symbols& symbols);

}  // namespace scfree::translate
