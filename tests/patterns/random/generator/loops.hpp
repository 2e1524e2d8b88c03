// The loop around a function in each pattern. These add the function's parameters to a signature.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "random.hpp"
#include "signature.hpp"

namespace scfree::generator {

struct Loop {
  /// What declares the twin on lanes.
  std::string_view macro = "SCFREE_LANE_FUNCTION";
  /// The body's first statements.
  std::string prologue{};
  /// How many variables the body declares and records.
  int variables = 0;
  /// The statement that shows a variable in the results, from its name, its type and its number.
  /// The number after the last variable's is free.
  std::function<std::string(std::string_view, Type, int)> record{};
  /// Statements that run `function` on `runtime`.
  std::string call{};
};

Loop reduce_loop(Random& random, Signature& signature);
Loop edge_loop(Random& random, Signature& signature);
Loop node_loop(Random& random, Signature& signature);
Loop batch_loop(Signature& signature);

/// The plain twin of a stencil is a function for `reduce`, over rows of gathered neighbours.
Loop stencil_loop(Random& random, Signature& signature, int dimensions, std::string_view boundary);

/// Passes an `Array`.
std::string as_array(const ArrayParameter& array);

}  // namespace scfree::generator
