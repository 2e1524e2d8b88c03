// The input of the drivers that work on a grid: its file, or a generated example.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <scfree/grid.hpp>

#include "cli/input.hpp"
#include "io/grid/generated_grid.hpp"
#include "io/grid/grid_reader.hpp"

namespace scfree::cli {

struct GridFlags : InputFlags {
  GridFlags(int axes, std::string_view default_size)
      : dimensions(axes), example_size(default_size) {}

  int dimensions;  ///< That the command takes.
  std::string_view example_size;
  io::PictureOptions picture;
  std::string dataset{};

  void declare(Flags& flags);
  void declare_picture(Flags& flags);
  /// Throws `InputError` for a bad `--generate`.
  std::vector<Index> example_extents() const;

  /// Opens the file or else `example`, and shows its notes. Throws `InputError` for a grid of
  /// other dimensions.
  std::unique_ptr<io::GridReader> open(Driver& driver, const io::ExampleGrid& example) const;
};

/// "512 × 1,024".
std::string shape_text(std::span<const Index> extents);

/// Each rank reads its own cells.
template <class T>
Grid<T> read_grid(Driver& driver, const io::GridReader& input) {
  return driver.reading([&] {
    return Grid<T>(driver.runtime(), input.extents(),
                   [&](Range cells, std::span<T> values) { input.read(cells.begin, values); });
  });
}

/// Calls `solve` with the `Grid<float>` or `Grid<double>` that `flags` name.
template <class Solve>
void with_grid(Driver& driver, const GridFlags& flags, const io::ExampleGrid& example,
               const Solve& solve) {
  std::unique_ptr<io::GridReader> input = flags.open(driver, example);
  const auto solve_in = [&]<class T>(T /*precision*/) {
    Grid<T> grid = read_grid<T>(driver, *input);
    input.reset();  // It may hold a whole picture.
    solve(grid);
  };
  flags.wants_f32(input->holds_f32()) ? solve_in(float{}) : solve_in(double{});
}

}  // namespace scfree::cli
