// For cases that are about what a function means, and not about how work is divided.
#pragma once

#include <vector>

#include "setups.hpp"

/// Declares one text as `name` and, on lanes, as `name_on_lanes`.
#define TWIN_FUNCTIONS(name, parameters, ...)     \
  SCFREE_FUNCTION(name, parameters, __VA_ARGS__); \
  SCFREE_LANE_FUNCTION(name##_on_lanes, parameters, __VA_ARGS__)

namespace scfree::test {

/// Each width of lanes, and each path, with nothing beside it.
inline std::vector<Setup> lone_workers() {
  std::vector<Setup> setups = lane_setups();
  setups.push_back({"fused", {.device = Path::fused, .cpu_threads = 0}});
  setups.push_back({"discrete", {.device = Path::discrete, .cpu_threads = 0}});
  return setups;
}

}  // namespace scfree::test
