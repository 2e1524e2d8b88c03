// Inputs and results of fixed cases.
#pragma once

#include <cstdint>
#include <vector>

#include <scfree/range.hpp>

namespace scfree::detail {

/// Scattered whole numbers from 0 to `limit` - 1, the same on every machine.
template <class T>
std::vector<T> whole_numbers(Index count, int limit, std::uint64_t seed = 0) {
  std::vector<T> numbers(count);
  for (T& number : numbers) {
    seed = seed * 6364136223846793005U + 1442695040888963407U;
    number = static_cast<T>((seed >> 33) % limit);
  }
  return numbers;
}

/// All the values of `parts`, in turn.
template <class... Parts>
std::vector<double> joined_results(const Parts&... parts) {
  std::vector<double> all;
  (all.insert(all.end(), parts.begin(), parts.end()), ...);
  return all;
}

}  // namespace scfree::detail
