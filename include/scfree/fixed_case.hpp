#pragma once

#include <string_view>
#include <vector>

namespace scfree {

class Runtime;

/// A computation whose results are the same on every worker, unless a driver miscompiles it.
struct FixedCase {
  /// Its verdicts are kept under this, so it must be the only case of that name.
  std::string_view name;
  /// Runs it on about `scale` times the least data that shows anything, and returns the results.
  std::vector<double> (*run)(Runtime& runtime, int scale) = nullptr;
  bool needs_f64 = false;  ///< Devices without are not tested.
};

}  // namespace scfree
