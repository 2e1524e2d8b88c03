// What the generated file defines, and all that it uses.
#pragma once

#include <string_view>
#include <vector>

#include <scfree/scfree.hpp>

#include "arguments.hpp"
#include "gathered_grids.hpp"
#include "tasks.hpp"

namespace scfree::test {

using uchar = unsigned char;

/// One body, as a plain function and on lanes. Both leave their results in the arguments.
struct RandomFunction {
  unsigned seed;
  bool reproducible;  ///< Whether it has what gives the same bits only in that mode.
  std::string_view text;
  void (*run_plain)(Runtime&, Arguments&);
  void (*run_on_lanes)(Runtime&, Arguments&);
};

extern const std::vector<RandomFunction> random_functions;

}  // namespace scfree::test
