// A stencil of any shape and radius, and the plain serial loop that it must match bit for bit.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <random>
#include <string>
#include <vector>

#include "setups.hpp"

namespace scfree::test {

enum class Shape { star, box };

struct Weighing {
  std::vector<Index> extents;
  SweepOptions options;
  Shape shape = Shape::star;

  Index cells() const {
    Index cells = 1;
    for (const Index extent : extents) cells *= extent;
    return cells;
  }
  std::string describe() const {
    return fmt::format(
        "{}, {} steps, radius {}, {}, {}", fmt::join(extents, " x "), options.steps,
        *options.radius,
        std::array{"fixed", "clamp", "periodic"}.at(static_cast<int>(options.boundary)),
        shape == Shape::star ? "star" : "box");
  }
};

inline constexpr std::array all_boundaries{Boundary::fixed, Boundary::clamp, Boundary::periodic};

template <class T>
std::vector<T> random_values(Index count, unsigned seed) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<T> uniform(-1, 1);
  std::vector<T> values(count);
  for (T& value : values) value = uniform(random);
  return values;
}

template <class T>
Grid<T> grid_of(Runtime& runtime, const std::vector<Index>& extents, const std::vector<T>& values) {
  return Grid<T>(runtime, extents, [&](Range cells, std::span<T> some) {
    std::copy_n(values.begin() + cells.begin, cells.size(), some.begin());
  });
}

/// Extents of one cell, of primes, and of more than a tile, with at most `max_cells` in all.
std::vector<Index> random_extents(std::mt19937& random, int dimensions, Index max_cells);

/// Runs the weighing on random values, in `calls` sweeps of its steps, and checks every cell and
/// what was emitted. `T` is `float` or `double`.
template <class T>
void check_weighing(Runtime& runtime, const Weighing& weighing, int calls = 1);

}  // namespace scfree::test
