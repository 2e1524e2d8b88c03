// Runs the kernels of cl_kernels/particles/cells.cl. Only counts come to the host.
#include <algorithm>
#include <limits>
#include <numeric>

#include "cl_kernels.hpp"
#include "engine/utility_kernels.hpp"
#include "patterns/particles/search.hpp"

namespace scfree::detail {
namespace {

ArrayUse reading(const Values<int>& values, Index count) { return {&values.data(), {0, count}}; }
ArrayUse writing(const Values<int>& values, Index count) {
  return {&values.data(), {}, {0, count}};
}
ArrayUse updating(const Values<int>& values, Index count) {
  return {&values.data(), {0, count}, {0, count}};
}

class DeviceSearch final : public Search {
 public:
  DeviceSearch(Context& context, UtilityKernels kernels, Region& region)
      : context_(&context),
        kernels_(kernels),
        region_(&region),
        counters_(&region.scratch.back()) {}

  Located locate(const Positions& positions, ArrayData& spots, Index rows) override;
  std::vector<Index> sort(ArrayData& spots, ArrayData& numbers, Index rows) override;
  Listed list(ArrayData& spots, Index owned, Index rows, int width, Lists& lists) override;

 private:
  void clear_counters(Index count) {
    counters_->reserve(context_->devices, count);
    std::ranges::fill(counters_->write({0, count}).first(count), 0);
  }

  Context* context_;
  UtilityKernels kernels_;
  Region* region_;
  Values<int>* counters_;
};

Search::Located DeviceSearch::locate(const Positions& positions, ArrayData& spots, Index rows) {
  const LocalGrid& local_grid = region_->local_grid;
  region_->order.reserve(context_->devices, rows);
  clear_counters(2);
  const auto run = [&](const auto& inverse) {
    kernels_.run("locate",
                 {{positions.array, {0, rows}},
                  {&spots, {}, {0, rows}},
                  writing(region_->order, rows),
                  updating(*counters_, 2)},
                 rows, {local_grid, inverse, positions.columns});
  };
  positions.doubles ? run(inverse_sides<double>(positions, local_grid.grid))
                    : run(inverse_sides<float>(positions, local_grid.grid));
  const std::span<const int> counters = counters_->read({0, 2});
  return {counters[0], counters[1] > 0 ? std::optional<Index>(rows - counters[1]) : std::nullopt};
}

std::vector<Index> DeviceSearch::sort(ArrayData& spots, ArrayData& numbers, Index rows) {
  const LocalGrid& local_grid = region_->local_grid;
  const Index cells = local_grid.own_cells();
  const Index pencils = Index{local_grid.layers} * local_grid.grid.cells[1];
  Values<int>& starts = region_->starts;
  Values<int>& places = region_->scratch[0];
  Values<int>& by_cell = region_->scratch[1];
  for (Values<int>* values : {&places, &by_cell, &region_->order})
    values->reserve(context_->devices, rows);
  counters_->reserve(context_->devices, pencils + 1);
  const ArrayUse all_spots{&spots, {0, rows}};

  kernels_.run("clear", {writing(starts, cells + 1)}, cells + 1);
  kernels_.run("count_cells", {all_spots, updating(starts, cells + 1), writing(places, rows)}, rows,
               {local_grid});
  kernels_.run("sum_pencils", {reading(starts, cells), writing(*counters_, pencils)}, pencils,
               {local_grid});
  counters_->read({0, pencils});
  const std::span<int> pencil_starts = counters_->write({0, pencils + 1}).first(pencils + 1);
  std::exclusive_scan(pencil_starts.begin(), pencil_starts.end(), pencil_starts.begin(), 0);
  std::vector<Index> layer_starts;
  for (Index layer = 0; layer <= local_grid.layers; ++layer)
    layer_starts.push_back(pencil_starts[layer * local_grid.grid.cells[1]]);
  kernels_.run("scan_pencils", {updating(starts, cells + 1), reading(*counters_, pencils)}, pencils,
               {local_grid});

  const Index stayers = layer_starts.back();
  kernels_.run(
      "place",
      {all_spots, reading(starts, cells), reading(places, rows), writing(by_cell, stayers)}, rows,
      {local_grid});
  kernels_.run("order_cells",
               {all_spots,
                {&numbers, {0, rows}},
                reading(starts, cells + 1),
                reading(by_cell, stayers),
                writing(region_->order, stayers)},
               stayers, {local_grid});
  return layer_starts;
}

Search::Listed DeviceSearch::list(ArrayData& spots, Index owned, Index rows, int width,
                                  Lists& lists) {
  const Index blocks = ceil_div(owned, block_height);
  clear_counters(blocks + 1);
  lists.padded = false;
  kernels_.run("list_neighbours",
               {{&spots, {0, rows}},
                reading(region_->starts, region_->starts.size()),
                writing(lists.counts, lists.counts.size()),
                writing(lists.others, lists.others.size()),
                updating(*counters_, blocks + 1)},
               blocks * block_height, {region_->local_grid, static_cast<cl_int>(owned), width});
  const std::span<const int> counters = counters_->read({0, blocks + 1});
  return {counters[0], {counters.begin() + 1, counters.begin() + 1 + blocks}};
}

}  // namespace

std::unique_ptr<Search> search_on_device(Context& context, DeviceContext& device, Region& region,
                                         bool doubles) {
  const char* definitions = doubles ? "typedef double Coordinate;\ntypedef double4 Coordinates;\n"
                                    : "typedef float Coordinate;\ntypedef float4 Coordinates;\n";
  return std::make_unique<DeviceSearch>(
      context, UtilityKernels(context, device, cl_kernels::cells, definitions), region);
}

}  // namespace scfree::detail
