#include <algorithm>
#include <array>
#include <utility>

#include <scfree/detail/untyped_grid.hpp>

#include "patterns/stencil/grid_data.hpp"

namespace scfree::detail {

UntypedGrid::UntypedGrid(Runtime& runtime, const std::vector<Index>& extents,
                         std::size_t value_bytes, const RowReader& reader) {
  const std::shared_ptr<Machine>& machine = RuntimeAccess::machine(runtime);
  // A reader that used the runtime would do so from several threads at once.
  const Machine::LoopTurn turn(*machine);
  auto call_signature = static_cast<Index>(value_bytes);
  for (const Index extent : extents) call_signature = signature_of({call_signature, extent});
  std::shared_ptr<GridData> data;
  const auto make = [&] {
    if (!data) data = std::make_shared<GridData>(*machine, extents, value_bytes, reader);
  };
  machine->history().run([&] { machine->ranks().together(make, call_signature); });
  data_ = lend(machine, machine->history(), data);
}

GridData& UntypedGrid::data() const {
  if (!data_) throw InputError("this grid was moved from");
  return *data_;
}

const std::vector<Index>& UntypedGrid::extents() const { return data().extents(); }

Index UntypedGrid::cells() const { return data().cells(); }

void UntypedGrid::gather(Range some_cells, const std::function<void*()>& allocate) const {
  Machine& machine = data().machine();
  const Machine::LoopTurn turn(machine);
  machine.history().run([&] { data().gather(some_cells, allocate); });
}

void UntypedGrid::check_fills(Index value_count) const {
  if (value_count == cells()) return;
  throw InputError(fmt::format("a grid of {} cells was given {} values", cells(), value_count));
}

void UntypedGrid::assign(Index first_cell, const void* values, Index count) {
  GridData& grid = data();
  const Machine::LoopTurn turn(grid.machine());
  const Range cells{first_cell, std::min(first_cell, unlimited) + count};
  grid.machine().history().assign(
      std::array{DataUse{&grid, Change::part}},
      std::span(static_cast<const std::byte*>(values), count * grid.value_bytes()),
      [&grid, cells](const std::byte* bytes) { grid.assign(cells, bytes); });
}

}  // namespace scfree::detail
