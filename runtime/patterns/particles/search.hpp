// The steps of a neighbour search that run where a part's particles are.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <vector>

#include "engine/context.hpp"
#include "patterns/mesh/lists.hpp"
#include "patterns/particles/cell_grid.hpp"

namespace scfree::detail {

/// The layers of a part. It numbers its cells from its own first layer, and then those of the one
/// or two layers next to its own, which hold its ghosts. cl_kernels/particles/cells.cl has the same
/// layout.
struct LocalGrid {
  Index own_cells() const { return layers * grid.layer_cells(); }
  /// The part's number for a cell, which is below `own_cells` only if it is its own.
  Index local(Index cell) const {
    const Index layer = cell / grid.layer_cells();
    return cell + (local_layer(layer) - layer) * grid.layer_cells();
  }
  Index local_layer(Index layer) const {
    if (layer >= first_layer && layer < first_layer + layers) return layer - first_layer;
    return layers + (layer == first_ghost_layer ? 0 : 1);
  }

  CellGrid grid;
  int first_layer = 0;
  int layers = 0;
  int first_ghost_layer = 0;
};

/// What the steps share, and keep for the next search.
struct Region {
  LocalGrid local_grid;
  Values<int> starts;  ///< The first row in each cell, and the end of the last.
  Values<int> order;   ///< Rows, as the last step says.
  std::array<Values<int>, 3> scratch;
};

struct Positions {
  ArrayData* array;
  int columns;
  bool doubles;
  std::array<double, 3> box;
};

class Search {
 public:
  struct Located {
    Index leavers = 0;
    std::optional<Index> not_finite{};  ///< A row.
  };
  struct Listed {
    int longest = 0;
    std::vector<Index> pairs{};  ///< By block.
  };

  virtual ~Search() = default;

  /// Sets the spots of the first `rows`. Those that lie outside the region's layers, the *leavers*,
  /// go to `order`.
  virtual Located locate(const Positions& positions, ArrayData& spots, Index rows) = 0;
  /// Sets `order` to the others, by cell and then by number, and `starts` for its own cells.
  /// Returns where each layer starts, and the last ends.
  virtual std::vector<Index> sort(ArrayData& spots, ArrayData& numbers, Index rows) = 0;
  /// Lists the neighbours of `owned` sorted rows among `rows`, in slices of `width` diagonals. The
  /// lists are whole only if the longest fits.
  virtual Listed list(ArrayData& spots, Index owned, Index rows, int width, Lists& lists) = 0;
};

std::unique_ptr<Search> search_on_cpu(Context& context, Region& region);
std::unique_ptr<Search> search_on_device(Context& context, DeviceContext& device, Region& region,
                                         bool doubles);

/// The inverse of each side of the box, in the order of the grid's axes.
template <class T>
std::array<T, 4> inverse_sides(const Positions& positions, const CellGrid& grid) {
  std::array<T, 4> inverse{};
  for (std::size_t axis = 0; axis < 3; ++axis)
    inverse[axis] = static_cast<T>(1 / positions.box[grid.columns[axis]]);
  return inverse;
}

}  // namespace scfree::detail
