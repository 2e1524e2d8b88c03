#include "gathered_grids.hpp"

#include <algorithm>

namespace scfree::test {
namespace {

/// The indices along each axis of the cell with this number.
std::vector<Index> place_of(Index cell, const std::vector<Index>& extents) {
  std::vector<Index> place(extents.size());
  for (auto axis = extents.size(); axis-- > 0; cell /= extents[axis])
    place[axis] = cell % extents[axis];
  return place;
}

Index inside(Index index, Index extent, Boundary boundary) {
  return boundary == Boundary::periodic ? (index + extent) % extent
                                        : std::clamp<Index>(index, 0, extent - 1);
}

}  // namespace

GatheredGrids::GatheredGrids(Runtime& runtime, Arguments& data, const std::vector<Index>& extents,
                             int radius, Boundary boundary)
    : runtime_(runtime),
      data_(data),
      dimensions_(std::ssize(extents)),
      cells_(Arguments::cells_in(extents)) {
  const auto is_interior = [radius](Index index, Index extent) {
    return index >= radius && index < extent - radius;
  };
  for (Index cell = 0; cell < cells_; ++cell) {
    const std::vector<Index> place = place_of(cell, extents);
    if (boundary == Boundary::fixed && !std::ranges::equal(place, extents, is_interior)) continue;
    updated_.push_back(cell);
    coordinates_.insert(coordinates_.end(), place.begin(), place.end());

    std::vector<Index> box{0};
    for (std::size_t axis = 0; axis < extents.size(); ++axis) {
      std::vector<Index> wider;
      for (const Index outer : box) {
        for (int offset = -radius; offset <= radius; ++offset)
          wider.push_back(outer * extents[axis] +
                          inside(place[axis] + offset, extents[axis], boundary));
      }
      box = std::move(wider);
    }
    neighbours_.insert(neighbours_.end(), box.begin(), box.end());
  }
}

Values GatheredGrids::gather(Values& grid) const {
  Values rows(grid.format(), updated_cells(), std::ssize(neighbours_) / updated_cells());
  auto end = rows.as<std::byte>().begin();
  for (const Index cell : neighbours_) end = std::ranges::copy(grid.row(cell), end).out;
  return rows;
}

void GatheredGrids::advance() {
  for (auto& [grid, next] : next_) {
    for (Index row = 0; row < updated_cells(); ++row)
      std::ranges::copy(next.row(row), grid->row(updated_[row]).begin());
  }
}

}  // namespace scfree::test
