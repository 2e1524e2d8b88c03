#include <algorithm>
#include <cmath>
#include <utility>

#include "io/grid/basic_grid.hpp"

#include <scfree/detail/parallel_for.hpp>

namespace scfree::io {
namespace {

/// Calls `visit(row, index, value)` for the rows from `begin` to `end` of a grid of two columns.
template <class T, class Visit>
void for_pairs(const GridReader& list, std::int64_t begin, std::int64_t end, const Visit& visit) {
  constexpr std::int64_t piece_rows = std::int64_t{64} * 1024;
  std::vector<T> pairs;
  for (std::int64_t row = begin; row < end;) {
    pairs.resize(2 * std::min(piece_rows, end - row));
    list.read(2 * row, std::span(pairs));
    for (std::size_t at = 0; at < pairs.size(); at += 2) visit(row++, pairs[at], pairs[at + 1]);
  }
}

/// The values of a list that has a row for each cell.
struct ListedCells {
  std::unique_ptr<GridReader> list;
  bool has_indices;

  template <class T>
  void read(std::int64_t first, std::span<T> values) const {
    if (!has_indices) return list->read(first, values);
    for_pairs<T>(*list, first, first + std::ssize(values),
                 [&](std::int64_t row, T, T value) { values[row - first] = value; });
  }
};

[[noreturn]] void fail(const std::filesystem::path& path, std::string_view cause) {
  throw InputError(fmt::format("{}: {}", path.string(), cause));
}

void check_indices(const std::filesystem::path& path, const GridReader& list, int threads) {
  scfree::detail::parallel_for(list.extents()[0], threads, [&](Range some) {
    const auto [begin, end] = some;
    for_pairs<double>(list, begin, end, [&](std::int64_t row, double index, double) {
      if (index == static_cast<double>(row)) return;
      fail(path, fmt::format("it has 2 columns, but row {} starts with {}, not with its index {}; "
                             "write one value a line, with a decimal point",
                             row + 1, index, row));
    });
  });
}

}  // namespace

std::unique_ptr<GridReader> open_square_grid(const std::filesystem::path& path, int threads,
                                             const TextOptions& options,
                                             const PictureOptions& picture,
                                             const std::string& dataset) {
  std::unique_ptr<GridReader> grid = open_grid(path, threads, options, picture, dataset);
  const std::vector<std::int64_t> extents = grid->extents();
  if (extents.size() == 2 && extents[0] == extents[1]) return grid;

  const std::int64_t columns = extents.size() == 1 ? 1 : extents[1];
  if (grid->is_picture() || extents.size() > 2 || columns > 2) {
    fail(path,
         fmt::format("its grid of {} is no square; give n x n values, as n rows or one a line{}",
                     fmt::join(extents, " x "),
                     extents.size() == 3 ? ". scfree heat3d takes 3-D grids" : ""));
  }
  if (columns == 2) check_indices(path, *grid, threads);
  const std::int64_t side = std::llround(std::sqrt(extents[0]));
  if (side * side != extents[0]) {
    std::string cause =
        fmt::format("it has {} values, which is no square; the nearest is {} x {} = {}", extents[0],
                    side, side, side * side);
    // What was left out is the likely cause.
    for (const std::string& note : grid->notes()) cause += fmt::format(" ({})", note);
    fail(path, cause);
  }
  GridFacts facts{.extents = {side, side}, .notes = grid->notes(), .holds_f32 = grid->holds_f32()};
  return make_grid(std::move(facts), ListedCells{std::move(grid), columns == 2});
}

}  // namespace scfree::io
