#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

#include <scfree/detail/export.hpp>
#include <scfree/detail/row_reader.hpp>
#include <scfree/range.hpp>
#include <scfree/runtime.hpp>

namespace scfree::detail {

class GridData;

/// `Grid` without its value type.
class SCFREE_API UntypedGrid {
 public:
  /// `reader`, if there is one, takes ranges of cells.
  UntypedGrid(Runtime& runtime, const std::vector<Index>& extents, std::size_t value_bytes,
              const RowReader& reader);
  UntypedGrid(UntypedGrid&&) noexcept = default;
  UntypedGrid& operator=(UntypedGrid&&) noexcept = default;
  ~UntypedGrid() = default;

  const std::vector<Index>& extents() const;
  Index cells() const;
  /// Copies `some_cells` to the memory that `allocate` returns.
  void gather(Range some_cells, const std::function<void*()>& allocate) const;
  /// Throws `InputError` unless there is a value for each cell. Collective.
  void check_fills(Index value_count) const;
  void assign(Index first_cell, const void* values, Index count);

  /// Throws `InputError` if the grid was moved from.
  GridData& data() const;

 private:
  std::shared_ptr<GridData> data_;
};

}  // namespace scfree::detail
