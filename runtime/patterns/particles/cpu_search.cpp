// cl_kernels/particles/cells.cl has the twins of these steps.
#include <algorithm>
#include <atomic>
#include <cmath>
#include <mutex>
#include <numeric>

#include "engine/stage.hpp"
#include "patterns/particles/pencil_scan.hpp"
#include "patterns/particles/search.hpp"

namespace scfree::detail {
namespace {

constexpr Index rows_in_a_task = 2048;

/// The cell is -1 if a coordinate is not finite.
template <class T>
Spot spot_of(const T* position, const CellGrid& grid, const std::array<T, 4>& inverse) {
  Spot spot{};
  for (int axis = 2; axis >= 0; --axis) {
    const T turns = position[grid.columns[axis]] * inverse[axis];
    if (!std::isfinite(turns)) return {{}, -1};
    const auto fraction = static_cast<float>(turns - std::floor(turns));
    const int count = grid.cells[axis];
    spot.at[axis] = fraction * grid.box[axis];
    spot.cell = spot.cell * count +
                std::min(static_cast<int>(fraction * static_cast<float>(count)), count - 1);
  }
  return spot;
}

/// The rows in the cells around `cell`.
void find_runs(const LocalGrid& local_grid, std::span<const int> starts, Index cell,
               std::vector<Range>& runs) {
  const auto [length, pencils, layers] = local_grid.grid.cells;
  const Range along = around(cell % length, local_grid.grid.reach, length);
  const Range near_pencils = around(cell / length % pencils, 1, pencils);
  const Range near_layers = around(cell / length / pencils, 1, layers);
  const auto wrap = [](Index index, int count) {
    return index + (index < 0 ? count : index >= count ? -count : 0);
  };
  runs.clear();
  for (Index layer = near_layers.begin; layer < near_layers.end; ++layer) {
    for (Index pencil = near_pencils.begin; pencil < near_pencils.end; ++pencil) {
      const Index first =
          (local_grid.local_layer(wrap(layer, layers)) * pencils + wrap(pencil, pencils)) * length;
      const auto add = [&](Index begin, Index end) {
        runs.push_back({starts[first + begin], starts[first + end]});
      };
      if (along.begin < 0) add(along.begin + length, length);
      add(std::max<Index>(along.begin, 0), std::min<Index>(along.end, length));
      if (along.end > length) add(0, along.end - length);
    }
  }
}

class CpuSearch final : public Search {
 public:
  CpuSearch(Context& context, Region& region) : context_(&context), region_(&region) {}

  Located locate(const Positions& positions, ArrayData& spots, Index rows) override;
  std::vector<Index> sort(ArrayData& spots, ArrayData& numbers, Index rows) override;
  Listed list(ArrayData& spots, Index owned, Index rows, int width, Lists& lists) override;

 private:
  template <class T>
  Located locate(const T* values, const Positions& positions, std::span<Spot> spots);
  std::array<const float*, 3> split_axes(std::span<const Spot> spots);

  Context* context_;

  Region* region_;
};

Search::Located CpuSearch::locate(const Positions& positions, ArrayData& spots, Index rows) {
  use_on_host(std::array{ArrayUse{positions.array, {0, rows}}, ArrayUse{&spots, {}, {0, rows}}});
  const std::span own(host_values<Spot>(spots), rows);
  return positions.doubles ? locate(host_values<double>(*positions.array), positions, own)
                           : locate(host_values<float>(*positions.array), positions, own);
}

template <class T>
Search::Located CpuSearch::locate(const T* values, const Positions& positions,
                                  std::span<Spot> spots) {
  const LocalGrid& local_grid = region_->local_grid;
  const std::array<T, 4> inverse = inverse_sides<T>(positions, local_grid.grid);
  const Index first_cell = local_grid.first_layer * local_grid.grid.layer_cells();
  const Range own_cells{first_cell, first_cell + local_grid.own_cells()};
  region_->order.reserve(context_->devices, std::ssize(spots));
  const std::span<int> order = region_->order.write();
  Located located;
  std::mutex mutex;
  context_->cpu.parallel_for(std::ssize(spots), rows_in_a_task, [&](Range some) {
    std::vector<int> leavers;
    for (Index row = some.begin; row < some.end; ++row) {
      spots[row] = spot_of(values + row * positions.columns, local_grid.grid, inverse);
      if (!contains(own_cells, spots[row].cell)) leavers.push_back(static_cast<int>(row));
    }
    const std::scoped_lock lock(mutex);
    for (const int row : leavers) {
      order[located.leavers++] = row;
      if (spots[row].cell < 0)
        located.not_finite = std::min<Index>(row, located.not_finite.value_or(row));
    }
  });
  return located;
}

std::vector<Index> CpuSearch::sort(ArrayData& spots, ArrayData& numbers, Index rows) {
  use_on_host(std::array{ArrayUse{&spots, {0, rows}}, ArrayUse{&numbers, {0, rows}}});
  const LocalGrid& local_grid = region_->local_grid;
  const Index cells = local_grid.own_cells();
  const Index first_cell = local_grid.first_layer * local_grid.grid.layer_cells();
  const Spot* spot = host_values<Spot>(spots);
  region_->order.reserve(context_->devices, rows);
  const std::span<int> order = region_->order.write();
  const std::span<int> starts = region_->starts.write().first(cells + 1);

  // Rows come nearly in order, so one thread does this at the speed of its cache.
  std::ranges::fill(starts, 0);
  for (Index row = 0; row < rows; ++row) {
    if (const Index cell = spot[row].cell - first_cell; contains({0, cells}, cell)) ++starts[cell];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  for (Index row = rows - 1; row >= 0; --row) {
    if (const Index cell = spot[row].cell - first_cell; contains({0, cells}, cell))
      order[--starts[cell]] = static_cast<int>(row);
  }
  const Index* number = host_values<Index>(numbers);
  context_->cpu.parallel_for(cells, rows_in_a_task / 4, [&](Range some) {
    for (Index cell = some.begin; cell < some.end; ++cell) {
      std::ranges::sort(order.begin() + starts[cell], order.begin() + starts[cell + 1], {},
                        [number](int row) { return number[row]; });
    }
  });
  std::vector<Index> layer_starts;
  for (Index layer = 0; layer <= local_grid.layers; ++layer)
    layer_starts.push_back(starts[layer * local_grid.grid.layer_cells()]);
  return layer_starts;
}

std::array<const float*, 3> CpuSearch::split_axes(std::span<const Spot> spots) {
  std::array<float*, 3> at{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    region_->scratch[axis].reserve(context_->devices, std::ssize(spots) + scan_overrun);
    at[axis] = reinterpret_cast<float*>(region_->scratch[axis].write().data());
  }
  context_->cpu.parallel_for(std::ssize(spots), 4 * rows_in_a_task, [&](Range some) {
    for (Index row = some.begin; row < some.end; ++row) {
      for (std::size_t axis = 0; axis < 3; ++axis) at[axis][row] = spots[row].at[axis];
    }
  });
  return {at[0], at[1], at[2]};
}

Search::Listed CpuSearch::list(ArrayData& spots, Index owned, Index rows, int width, Lists& lists) {
  spots.fetch({0, rows});
  const LocalGrid& local_grid = region_->local_grid;
  const Spot* spot = host_values<Spot>(spots);
  const std::array<const float*, 3> at = split_axes(std::span(spot, rows));
  const PencilScan scan = pencil_scan(context_->settings.register_bytes());
  const std::span<const int> starts = region_->starts.read();
  const std::span<int> counts = lists.counts.write();
  const std::span<int> others = lists.others.write();
  lists.padded = true;

  Listed listed{.pairs = std::vector<Index>(ceil_div(owned, block_height))};
  std::mutex mutex;
  context_->cpu.parallel_for(std::ssize(listed.pairs), 1, [&](Range blocks) {
    const auto found =
        std::make_unique_for_overwrite<int[]>(rows + scan_overrun);  // NOLINT(*-c-arrays)
    std::vector<Range> runs;
    int longest = 0;
    int cell = -1;
    for (Index slice = blocks.begin * block_slices; slice < blocks.end * block_slices; ++slice) {
      int* slices_others = others.data() + slice * width * slice_height;
      std::fill_n(slices_others, Index{width} * slice_height, 0);
      for (Index lane = 0; lane < slice_height; ++lane) {
        const Index row = slice * slice_height + lane;
        counts[row] = 0;
        if (row >= owned) continue;
        if (spot[row].cell != std::exchange(cell, spot[row].cell))
          find_runs(local_grid, starts, cell, runs);
        const auto count =
            static_cast<int>(scan(local_grid.grid, at, static_cast<int>(row), runs, found.get()));
        counts[row] = std::min(count, width);
        for (Index i = 0; i < std::min(count, width); ++i)
          slices_others[i * slice_height + lane] = found[i];
        longest = std::max(longest, count);
        listed.pairs[row / block_height] += count;
      }
    }
    const std::scoped_lock lock(mutex);
    listed.longest = std::max(listed.longest, longest);
  });
  return listed;
}

}  // namespace

std::unique_ptr<Search> search_on_cpu(Context& context, Region& region) {
  return std::make_unique<CpuSearch>(context, region);
}

}  // namespace scfree::detail
