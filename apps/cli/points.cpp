#include "cli/points.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "io/file/unicode.hpp"

namespace scfree::cli {
namespace {

/// Of a few runs of rows, since each place costs a streamed file a seek or a decoded block.
template <class T>
std::vector<double> rough_squared_deviations(const Array<T>& points) {
  const Index width = points.columns();
  const Index runs = std::min<Index>(4, points.rows());
  const Index longest = std::clamp<Index>((Index{1} << 16) / width, 2, 256);
  std::vector<double> mean(width);
  std::vector<double> squares(width);
  double seen = 0;
  for (Index run = 0; run < runs; ++run) {
    const Index begin = points.rows() * run / runs;
    const std::vector<T> values =
        points.gather({begin, std::min(begin + longest, points.rows() * (run + 1) / runs)});
    for (auto value = values.begin(); value != values.end();) {
      ++seen;
      for (Index j = 0; j < width; ++j, ++value) {
        const double gap = *value - mean[j];
        mean[j] += gap / seen;
        squares[j] += gap * (*value - mean[j]);
      }
    }
  }
  return squares;
}

void note_dominant_column(Console& console, std::span<const double> squares,
                          const TableShape& shape) {
  constexpr double nearly_all = 0.95;
  const auto largest = std::ranges::max_element(squares);
  const double share = *largest / std::accumulate(squares.begin(), squares.end(), 0.0);
  const auto varying = std::ranges::count_if(squares, [](double sum) { return sum > 0; });
  if (varying > 1 && share > nearly_all) {
    console.note(
        fmt::format("{} has nearly all the variance, so it decides the result; if the columns' "
                    "units differ, pass --standardize",
                    io::quote(shape.names[largest - squares.begin()])));
  }
}

}  // namespace

template <class T>
void note_unequal_scales(Driver& driver, const Array<T>& points, const TableShape& shape) {
  if (points.rows() > 1)
    note_dominant_column(driver.console(), rough_squared_deviations(points), shape);
}

template <class T>
Points<T> read_points(Driver& driver, const io::TableReader& table, const TableShape& shape,
                      bool standardize) {
  Array<T> values = read_array<T>(driver, table);
  if (!standardize) {
    note_unequal_scales(driver, values, shape);
    return {std::move(values), std::nullopt};
  }
  driver.console().status("standardizing");
  return driver.solving([&] {
    const model::Scaling scaling = model::measure_scaling(driver.runtime(), values);
    return Points<T>{model::standardize(driver.runtime(), values, scaling), scaling};
  });
}

template void note_unequal_scales(Driver&, const Array<float>&, const TableShape&);
template void note_unequal_scales(Driver&, const Array<double>&, const TableShape&);
template Points<float> read_points(Driver&, const io::TableReader&, const TableShape&, bool);
template Points<double> read_points(Driver&, const io::TableReader&, const TableShape&, bool);

}  // namespace scfree::cli
