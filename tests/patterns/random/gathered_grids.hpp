// The grids of a sweep as rows, so that a plain function can take a step with `reduce`.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include <scfree/scfree.hpp>

#include "arguments.hpp"

namespace scfree::test {

/// Rows are those of the cells that a step updates. The grids are values in `data`.
class GatheredGrids {
 public:
  GatheredGrids(Runtime& runtime, Arguments& data, const std::vector<Index>& extents, int radius,
                Boundary boundary);

  Index updated_cells() const { return std::ssize(updated_); }

  /// The old values within the radius, in their order in the grid.
  template <class T>
  Array<T> neighbours(const std::string& name) {
    Values rows = gather(data_.values<T>({name, cells_}));
    return {runtime_, rows.as<const T>(), rows.columns()};
  }

  /// Room for the new values.
  template <class T>
  std::span<T> next(const std::string& name) {
    Values& grid = data_.values<T>({name, cells_});
    return next_.try_emplace(&grid, format_of<T>, updated_cells(), 1)
        .first->second.template as<T>();
  }

  Array<long> coordinates() { return {runtime_, coordinates_, dimensions_}; }

  /// Puts the new values in the grids.
  void advance();

 private:
  Values gather(Values& grid) const;

  Runtime& runtime_;
  Arguments& data_;
  Index dimensions_;
  Index cells_;
  std::vector<Index> updated_;
  std::vector<Index> neighbours_;  ///< The cells around each of `updated_`.
  std::vector<long> coordinates_;
  std::map<Values*, Values> next_;
};

}  // namespace scfree::test
