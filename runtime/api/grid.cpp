#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include <scfree/detail/untyped_grid.hpp>

#include "engine/executor.hpp"
#include "patterns/stencil/grid_data.hpp"

namespace scfree::detail {

UntypedGrid::UntypedGrid(Runtime& runtime, const std::vector<Index>& extents,
                         std::size_t value_bytes, const RowReader& reader) {
  const std::shared_ptr<Context>& context = RuntimeAccess::context(runtime);
  // A reader that used the runtime would do so from several threads at once.
  const auto lock = context->lock_for_loop();
  const Hash call_signature(value_bytes, std::as_bytes(std::span(extents)));
  std::shared_ptr<GridData> data;
  const auto make = [&] {
    if (!data) data = std::make_shared<GridData>(*context, extents, value_bytes, reader);
  };
  context->recovery.shared.run([&] { context->ranks.together(make, call_signature); });
  data_ = make_handle(context, context->recovery.shared, data);
}

GridData& UntypedGrid::data() const {
  if (!data_) throw InputError("this grid was moved from");
  return *data_;
}

const std::vector<Index>& UntypedGrid::extents() const { return data().extents(); }

Index UntypedGrid::cells() const { return data().cells(); }

void UntypedGrid::gather(Range some_cells, const std::function<void*()>& allocate) const {
  Context& context = data().context();
  const auto lock = context.lock_for_loop();
  context.recovery.shared.run([&] { data().gather(some_cells, allocate); });
}

void UntypedGrid::check_fills(Index value_count) const {
  data().context().ranks.together([&] {
    if (value_count == cells()) return;
    throw InputError(fmt::format("a grid of {} cells was given {} values", cells(), value_count));
  });
}

void UntypedGrid::assign(Index first_cell, const void* values, Index count) {
  GridData& grid = data();

  const Range cells{first_cell, std::min(first_cell, unlimited) + count};
  Executor(grid.context())
      .write(grid, first_cell,
             std::span(static_cast<const std::byte*>(values), count * grid.value_bytes()),
             std::array{DataUse{&grid, Change::part}},
             [&grid, cells](const std::byte* bytes) { grid.assign(cells, bytes); });
}

}  // namespace scfree::detail
