// The work that bench_tensor and its peers share: transforms of whole terms with weights of 1.
// Tensor t is tensor_values(edge^d, 10 + t), and axis a has the matrices
// tensor_values(tensor_terms * edge * edge, a).
#pragma once

#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

namespace scfree::bench {

inline constexpr int tensor_terms = 100;

inline std::vector<double> tensor_values(long count, int seed) {
  std::vector<double> values(count);
  for (std::int64_t i = 0; i < count; ++i)
    values[i] = static_cast<double>((i * 7919 + std::int64_t{seed} * 104729) % 1009) / 1009 - 0.5;
  return values;
}

inline double tensor_checksum(std::span<const double> values) {
  double sum = 0;
  for (std::size_t i = 0; i < values.size(); ++i) sum += values[i] * static_cast<double>(1 + i % 7);
  return sum;
}

/// Of one transform, with all of its terms.
inline double tensor_flops(int dimensions, int edge) {
  return 2.0 * tensor_terms * dimensions * std::pow(edge, dimensions + 1);
}

}  // namespace scfree::bench
