// The work that bench_stencil and bench_openmp both do; peer_grids.py has the same.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "timing.hpp"

namespace scfree::bench {

inline constexpr double heat_alpha = 0.1;
inline constexpr std::int64_t sample_size = 4;

template <class T>
T first_value(std::int64_t cell) {
  return static_cast<T>(cell * 7919 % 1009) / 1009;
}

struct StencilWork {
  explicit StencilWork(const std::vector<std::string>& arguments)
      : dimensions(arguments[0] == "jacobi" ? 2 : 3),
        doubles(arguments[1] == "f64"),
        side(std::stol(arguments[2])),
        steps(std::stol(arguments[3])) {}

  std::int64_t cells() const { return side * side * (dimensions == 3 ? side : 1); }
  /// Near a corner, where the fixed edges keep the values from evening out.
  std::int64_t sampled_cell() const {
    return 2 * side + 1 + (dimensions == 3 ? 3 * side * side : 0);
  }
  /// In billions of cells a second.
  double rate(double seconds) const { return static_cast<double>(cells() * steps) / seconds / 1e9; }

  int dimensions;
  bool doubles;
  std::int64_t side;
  std::int64_t steps;
};

}  // namespace scfree::bench
