#include <algorithm>
#include <utility>

#include <scfree/detail/untyped_grid.hpp>

#include "patterns/stencil/grid_data.hpp"

namespace scfree::detail {

UntypedGrid::UntypedGrid(Runtime& runtime, std::vector<Index> extents, std::size_t value_bytes,
                         const RowReader& reader) {
  const std::shared_ptr<Machine>& machine = RuntimeAccess::machine(runtime);
  // A reader that used the runtime would do so from several threads at once.
  const Machine::Turn turn(*machine);
  auto purpose = static_cast<Index>(value_bytes);
  for (const Index extent : extents) purpose = purpose_of({purpose, extent});
  const auto make = [&] {
    data_ = std::make_unique<GridData>(machine, std::move(extents), value_bytes, reader);
  };
  machine->ranks().together(make, purpose);
}

UntypedGrid::UntypedGrid(UntypedGrid&& other) noexcept = default;
UntypedGrid& UntypedGrid::operator=(UntypedGrid&& other) noexcept = default;
UntypedGrid::~UntypedGrid() = default;

GridData& UntypedGrid::data() const {
  if (!data_) throw InputError("this grid was moved from");
  return *data_;
}

const std::vector<Index>& UntypedGrid::extents() const { return data().extents(); }

Index UntypedGrid::cells() const { return data().cells(); }

void UntypedGrid::gather(Range some_cells, const std::function<void*()>& allocate) const {
  const Machine::Turn turn(data().machine());
  data().gather(some_cells, allocate);
}

void UntypedGrid::assign(Index first_cell, const void* values, Index count) {
  const Machine::Turn turn(data().machine());
  data().assign({first_cell, std::min(first_cell, unlimited) + count},
                static_cast<const std::byte*>(values));
}

}  // namespace scfree::detail
