// Seeded graphs of the kinds that a mesh must plan for.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <vector>

#include <scfree/range.hpp>

namespace scfree::test {

struct Graph {
  int nodes = 0;
  std::vector<int> ends{};
  std::vector<double> coordinates{};
};

/// A square lattice with diagonals, whose nodes are shuffled and whose edges point either way.
inline Graph shuffled_lattice(int side, unsigned seed) {
  std::mt19937 random(seed);
  Graph graph{side * side};
  std::vector<int> numbers(graph.nodes);
  std::iota(numbers.begin(), numbers.end(), 0);
  std::ranges::shuffle(numbers, random);
  graph.coordinates.resize(2 * numbers.size());
  for (int site = 0; site < graph.nodes; ++site) {
    const int x = site % side;
    const int y = site / side;
    graph.coordinates[2 * Index{numbers[site]}] = x;
    graph.coordinates[2 * Index{numbers[site]} + 1] = y;
    for (int way = 1; way < 4; ++way) {
      if (x + way % 2 == side || y + way / 2 == side) continue;
      std::array edge{numbers[site], numbers[site + way % 2 + way / 2 * side]};
      if (random() % 2 == 0) std::ranges::reverse(edge);
      graph.ends.insert(graph.ends.end(), edge.begin(), edge.end());
    }
  }
  return graph;
}

/// With a `skew` well above 1 it has hubs, isolated nodes, self-loops and repeated edges.
inline Graph random_graph(int nodes, int end_count, double skew, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<int> numbers(nodes);
  std::iota(numbers.begin(), numbers.end(), 0);
  std::ranges::shuffle(numbers, random);
  Graph graph{nodes, std::vector<int>(end_count)};
  for (int& end : graph.ends)
    end =
        numbers[static_cast<int>(nodes * std::pow(static_cast<double>(random()) * 0x1p-32, skew))];
  return graph;
}

/// Small whole numbers, whose sums are exact in any order.
template <class T>
std::vector<T> whole_numbers(Index count, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<T> values(count);
  for (T& value : values) value = static_cast<T>(static_cast<int>(random() % 9) - 4);
  return values;
}

}  // namespace scfree::test
