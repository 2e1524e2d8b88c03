// Chooses the loops of a marked function that run in parallel.
#pragma once

#include <vector>

#include "c/pragma.hpp"

namespace scfree::translate::c {

struct MainLoops {
  const Syntax* heaviest = nullptr;
  /// In their order: that one, and the others that run as far. None is inside another.
  std::vector<const Syntax*> all;
};

MainLoops find_main_loops(const Mark& mark);

}  // namespace scfree::translate::c
