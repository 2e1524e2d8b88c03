// Files and comparisons for the tests of the drivers on grids.
#pragma once

#include <cmath>
#include <functional>
#include <numeric>
#include <vector>

#include "io/grid/grid_reader.hpp"
#include "io/grid/grid_writer.hpp"
#include "program.hpp"

namespace scfree::test {

using Json = nlohmann::json;
using Values = std::vector<double>;

/// Infinite if the sizes differ.
inline double greatest_difference(const Values& found, const Values& expected) {
  if (found.size() != expected.size()) return INFINITY;
  return std::transform_reduce(
      found.begin(), found.end(), expected.begin(), 0.0,
      [](double a, double b) { return std::max(a, b); },
      [](double a, double b) { return std::abs(a - b); });
}

inline Values values_of(const io::GridReader& grid) {
  const std::vector<std::int64_t> extents = grid.extents();
  Values values(std::reduce(extents.begin(), extents.end(), std::int64_t{1}, std::multiplies()));
  grid.read(0, std::span(values));
  return values;
}

/// A folder with "spike.csv": 5 x 5 zeros around a 16.
struct Grids : Shell {
  Grids() { write("spike.csv", "0,0,0,0,0\n0,0,0,0,0\n0,0,16,0,0\n0,0,0,0,0\n0,0,0,0,0\n"); }

  /// The spike after two Jacobi steps within a fixed boundary.
  static Values spread_spike() {
    Values values(25);
    values[12] = 4;
    values[6] = values[8] = values[16] = values[18] = 2;
    return values;
  }

  template <class T = double>
  void write_grid(const std::string& name, const std::vector<std::int64_t>& extents,
                  const std::vector<T>& values) const {
    io::GridWriter<T> writer(*this / name, extents, "value", {0, 255});
    writer.write(values);
    writer.commit();
  }

  Values read_grid(const std::string& name) const {
    return values_of(*io::open_grid(*this / name, 1));
  }

  /// The JSON of a command that writes "out.npy", and what it wrote.
  std::pair<Json, Values> solve(const std::string& arguments) const {
    INFO(arguments);
    Json result =
        run(fmt::format("rm -f out.npy; SCFREE_DEVICE=cpu scfree {} --json -o out.npy", arguments))
            .json();
    return {std::move(result), read_grid("out.npy")};
  }
};

}  // namespace scfree::test
