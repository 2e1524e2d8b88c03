// The work that bench_flux and its peers share: the Rusanov flux of the Euler equations on a cubic
// lattice with 7 edge directions.
#pragma once

#include <array>
#include <cstdint>
#include <numeric>
#include <random>
#include <span>

#include "timing.hpp"

namespace scfree::bench {

struct FluxWork {
  /// The arguments are SIDE, and lattice or shuffled for the nodes' numbers.
  explicit FluxWork(const std::vector<std::string>& arguments)
      : side(std::stoi(arguments[0])), nodes(side * side * side), numbers(nodes) {
    std::iota(numbers.begin(), numbers.end(), 0);
    if (arguments[1] == "shuffled") std::ranges::shuffle(numbers, std::mt19937_64(side));
    coordinates.resize(3 * nodes);
    state.resize(5 * nodes);
    ends.reserve(14 * nodes);
    normals.reserve(21 * nodes);
    for (std::int64_t site = 0; site < nodes; ++site) add_site(site);
  }

  double rate(double seconds) const { return static_cast<double>(ends.size()) / 2 / seconds / 1e9; }
  /// The node at the middle of the lattice, whose residual is the answer.
  std::int64_t sampled_node() const { return numbers[side / 2 * (side * side + side + 1)]; }

  std::int64_t side;
  std::int64_t nodes;
  std::vector<int> numbers;  ///< Of each site.
  std::vector<double> coordinates;
  std::vector<double> state;
  std::vector<int> ends;
  std::vector<double> normals;

 private:
  void add_site(std::int64_t site) {
    const std::array<std::int64_t, 3> at{site % side, site / side % side, site / side / side};
    const std::int64_t node = numbers[site];
    const double wave = static_cast<double>(site * 7919 % 1009) / 1009;
    std::ranges::copy(at, coordinates.begin() + 3 * node);
    std::ranges::copy(std::array{1 + wave / 4, 0.5 - wave / 2, wave / 4, 0.1, 2.5 + wave},
                      state.begin() + 5 * node);
    for (int direction = 1; direction < 8; ++direction) {
      const std::array<int, 3> step{direction & 1, direction >> 1 & 1, direction >> 2};
      if (std::max({at[0] + step[0], at[1] + step[1], at[2] + step[2]}) == side) continue;
      ends.push_back(numbers[site]);
      ends.push_back(numbers[site + step[0] + side * (step[1] + side * step[2])]);
      for (const int along : step) normals.push_back(along + wave / 8);
    }
  }
};

}  // namespace scfree::bench
