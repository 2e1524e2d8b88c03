// The result of the drivers that work on a grid: its file, its picture and its figures.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <scfree/grid.hpp>

#include "cli/driver.hpp"

namespace scfree::cli {

struct GridSolverFlags : SolverFlags {
  std::string output;

  void declare(Flags& flags, int dimensions);
  /// Throws `InputError` unless every output can be written without replacing one of `inputs`.
  void check(std::span<const std::string> inputs, int dimensions) const;
};

/// What is reported of any resulting grid.
struct GridSurvey {
  std::vector<Index> extents;
  bool f32 = false;
  double least = 0;
  double greatest = 0;

  /// "512 × 512 cells in f64".
  std::string describe() const;
  /// "from 0 to 99.5".
  std::string describe_range() const;
  /// The start of a driver's JSON.
  Json json() const;
};

/// Throws the `InputError` for a result that is not finite. `instability` says why the scheme
/// diverges, if it does.
[[noreturn]] void refuse_overflow(bool f32, std::string_view instability = "");

/// Calls `refuse_overflow` unless every value is finite. Collective.
template <class T>
GridSurvey survey_result(Driver& driver, const Grid<T>& grid, std::string_view instability = "");

/// How a grid is shown.
struct GridLegend {
  std::string title;
  std::string value_name;
  double black;  ///< In a PNG.
  double white;
};

/// Has the leading rank write `--output` and `--plot`, from a piece of the grid at a time.
/// Collective.
template <class T>
void write_outputs(Driver& driver, const GridSolverFlags& flags, const Grid<T>& grid,
                   const GridLegend& legend);

}  // namespace scfree::cli
