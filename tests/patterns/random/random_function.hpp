// What the generated file defines, and all that it uses.
#pragma once

#include <cfloat>
#include <climits>
#include <cstdint>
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
  using Run = void (*)(Runtime&, Arguments&);

  unsigned seed;
  bool reproducible;  ///< Whether it has what gives the same bits only in that mode.
  std::string_view text;
  Run run_plain;
  Run run_on_lanes;
};

extern const std::vector<RandomFunction> random_functions;

}  // namespace scfree::test
