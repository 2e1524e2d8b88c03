#include "cli/grid_output.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <optional>

#include <scfree/error.hpp>

#include "cli/grid_input.hpp"
#include "cli/layout.hpp"
#include "io/grid/grid_writer.hpp"
#include "plot/heat_map.hpp"
#include "solvers/stencils/stencils.hpp"

namespace scfree::cli {
namespace {

/// The most that is gathered at once.
constexpr Index piece_cells = Index{1} << 19;

template <class T>
void write_grid(Driver& driver, const std::string& file, const Grid<T>& grid,
                const GridLegend& legend) {
  const typename io::GridWriter<T>::Scale scale{legend.black, legend.white};
  std::optional<io::GridWriter<T>> writer;
  if (driver.leads()) writer.emplace(file, grid.extents(), legend.value_name, scale);
  for (Index begin = 0; begin < grid.cells(); begin += piece_cells) {
    driver.console().progress("writing", begin, grid.cells());
    const std::vector<T> values = grid.gather({begin, std::min(begin + piece_cells, grid.cells())});
    if (writer) writer->write(values);
  }
  if (writer) writer->commit();
}

/// The values of `cells`, which ascend.
template <class T>
std::vector<double> gather_cells(const Grid<T>& grid, std::span<const Index> cells) {
  std::vector<double> values;
  for (auto cell = cells.begin(); cell != cells.end();) {
    const Index first = *cell;
    const auto end = std::lower_bound(cell, cells.end(), first + piece_cells);
    const std::vector<T> piece = grid.gather({first, *std::prev(end) + 1});
    for (; cell != end; ++cell) values.push_back(piece[*cell - first]);
  }
  return values;
}

/// Of a 2-D grid, or of the middle layer of a 3-D one.
template <class T>
plot::HeatMap heat_map_of(const Grid<T>& grid, const GridLegend& legend) {
  const std::vector<Index>& extents = grid.extents();
  const bool layered = extents.size() == 3;
  const Index layer = layered ? extents.front() / 2 : 0;
  const Index rows = extents[extents.size() - 2];
  const Index columns = extents.back();
  const Index sample_rows = std::min(rows, plot::max_heat_map_samples);
  const Index sample_columns = std::min(columns, plot::max_heat_map_samples);

  std::vector<Index> cells;
  for (Index i = 0; i < sample_rows; ++i) {
    const Index row = layer * rows + (2 * i + 1) * rows / (2 * sample_rows);
    for (Index j = 0; j < sample_columns; ++j)
      cells.push_back(row * columns + (2 * j + 1) * columns / (2 * sample_columns));
  }
  return {.title = layered ? fmt::format("{}, layer {}", legend.title, layer) : legend.title,
          .value_name = legend.value_name,
          .rows = rows,
          .columns = columns,
          .sample_rows = sample_rows,
          .sample_columns = sample_columns,
          .samples = gather_cells(grid, cells)};
}

}  // namespace

void GridSolverFlags::declare(Flags& flags, int dimensions) {
  const bool flat = dimensions == 2;
  flags.section("Output");
  flags.text(
      "-o,--output", "OUT",
      fmt::format("Write the result as {}", flat ? ".npy, .png, .vti or .csv" : ".npy or .vti"),
      output);
  SolverFlags::declare(flags, flat ? "Draw the result" : "Draw the result's middle layer");
}

void GridSolverFlags::check(std::span<const std::string> inputs, int dimensions) const {
  check_outputs(inputs, std::array{output},
                [&](const std::string& file) { io::check_grid_output(file, dimensions); });
}

std::string GridSurvey::describe() const {
  return fmt::format("{} cells in {}", shape_text(extents), f32 ? "f32" : "f64");
}

std::string GridSurvey::describe_range() const {
  const auto shown = [&](double value) {
    return f32 ? coordinate(static_cast<float>(value), greatest - least)
               : coordinate(value, greatest - least);
  };
  return fmt::format("from {} to {}", shown(least), shown(greatest));
}

Json GridSurvey::json() const {
  return {
      {"shape", extents}, {"precision", f32 ? "f32" : "f64"}, {"min", least}, {"max", greatest}};
}

void refuse_overflow(bool f32, std::string_view instability) {
  const std::string_view remedy =
      f32 ? "scale the input down, or pass --precision f64" : "scale the input down";
  throw InputError(fmt::format("the result overflows {}, so nothing was written; {}",
                               f32 ? "f32" : "f64", instability.empty() ? remedy : instability));
}

template <class T>
GridSurvey survey_result(Driver& driver, const Grid<T>& grid, std::string_view instability) {
  constexpr bool f32 = std::is_same_v<T, float>;
  driver.console().status("checking");
  const stencils::ValueRange range =
      driver.solving([&] { return stencils::value_range(driver.runtime(), grid); });
  if (!range.finite) refuse_overflow(f32, instability);
  return {grid.extents(), f32, range.least, range.greatest};
}

template <class T>
void write_outputs(Driver& driver, const GridSolverFlags& flags, const Grid<T>& grid,
                   const GridLegend& legend) {
  if (!flags.output.empty()) write_grid(driver, flags.output, grid, legend);
  if (flags.plot.empty()) return;
  const plot::HeatMap map = heat_map_of(grid, legend);
  driver.write_plot([&] { return plot::draw_heat_map(map); });
}

template GridSurvey survey_result(Driver&, const Grid<float>&, std::string_view);
template GridSurvey survey_result(Driver&, const Grid<double>&, std::string_view);
template void write_outputs(Driver&, const GridSolverFlags&, const Grid<float>&, const GridLegend&);
template void write_outputs(Driver&, const GridSolverFlags&, const Grid<double>&,
                            const GridLegend&);

}  // namespace scfree::cli
