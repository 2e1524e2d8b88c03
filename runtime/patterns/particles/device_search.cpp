// Runs the kernels of cl_kernels/particles/cells.cl. Only counts come to the host.
#include <algorithm>
#include <limits>
#include <numeric>

#include "cl_kernels.hpp"
#include "engine/utility_kernels.hpp"
#include "patterns/particles/search.hpp"

namespace scfree::detail {
namespace {

RowUse reading(const Values<int>& values, Index count) { return {&values.data(), {0, count}}; }
RowUse writing(const Values<int>& values, Index count) { return {&values.data(), {}, {0, count}}; }
RowUse updating(const Values<int>& values, Index count) {
  return {&values.data(), {0, count}, {0, count}};
}

class DeviceSearch final : public Search {
 public:
  DeviceSearch(Machine& machine, UtilityKernels& kernels, Region& region)
      : machine_(&machine),
        kernels_(&kernels),
        region_(&region),
        tallies_(&region.scratch.back()) {}

  Located locate(const Positions& positions, ArrayData& spots, Index rows) override;
  std::vector<Index> sort(ArrayData& spots, ArrayData& numbers, Index rows) override;
  Listed list(ArrayData& spots, Index owned, Index rows, int width, Lists& lists) override;

 private:
  void clear_tallies(Index count) {
    tallies_->reserve(*machine_, count);
    std::ranges::fill(tallies_->write({0, count}).first(count), 0);
  }

  Machine* machine_;
  UtilityKernels* kernels_;
  Region* region_;
  Values<int>* tallies_;
};

Search::Located DeviceSearch::locate(const Positions& positions, ArrayData& spots, Index rows) {
  const LocalGrid& local_grid = region_->local_grid;
  region_->order.reserve(*machine_, rows);
  clear_tallies(2);
  const auto run = [&](const auto& inverse) {
    kernels_->run("locate",
                  {{positions.array, {0, rows}},
                   {&spots, {}, {0, rows}},
                   writing(region_->order, rows),
                   updating(*tallies_, 2)},
                  rows, {local_grid, inverse, positions.columns});
  };
  positions.doubles ? run(inverse_sides<double>(positions, local_grid.grid))
                    : run(inverse_sides<float>(positions, local_grid.grid));
  const std::span<const int> tallies = tallies_->read({0, 2});
  return {tallies[0], tallies[1] > 0 ? std::optional<Index>(rows - tallies[1]) : std::nullopt};
}

std::vector<Index> DeviceSearch::sort(ArrayData& spots, ArrayData& numbers, Index rows) {
  const LocalGrid& local_grid = region_->local_grid;
  const Index cells = local_grid.own_cells();
  const Index pencils = Index{local_grid.layers} * local_grid.grid.cells[1];
  Values<int>& starts = region_->starts;
  Values<int>& places = region_->scratch[0];
  Values<int>& by_cell = region_->scratch[1];
  for (Values<int>* values : {&places, &by_cell, &region_->order}) values->reserve(*machine_, rows);
  tallies_->reserve(*machine_, pencils + 1);
  const RowUse all_spots{&spots, {0, rows}};

  kernels_->run("clear", {writing(starts, cells + 1)}, cells + 1);
  kernels_->run("count_cells", {all_spots, updating(starts, cells + 1), writing(places, rows)},
                rows, {local_grid});
  kernels_->run("sum_pencils", {reading(starts, cells), writing(*tallies_, pencils)}, pencils,
                {local_grid});
  tallies_->read({0, pencils});
  const std::span<int> pencil_starts = tallies_->write({0, pencils + 1}).first(pencils + 1);
  std::exclusive_scan(pencil_starts.begin(), pencil_starts.end(), pencil_starts.begin(), 0);
  std::vector<Index> layer_starts;
  for (Index layer = 0; layer <= local_grid.layers; ++layer)
    layer_starts.push_back(pencil_starts[layer * local_grid.grid.cells[1]]);
  kernels_->run("scan_pencils", {updating(starts, cells + 1), reading(*tallies_, pencils)}, pencils,
                {local_grid});

  const Index stayers = layer_starts.back();
  kernels_->run(
      "place",
      {all_spots, reading(starts, cells), reading(places, rows), writing(by_cell, stayers)}, rows,
      {local_grid});
  kernels_->run("order_cells",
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
  const Index blocks = ceil_div(owned, block_seats);
  clear_tallies(blocks + 1);
  lists.padded = false;
  kernels_->run("list_neighbours",
                {{&spots, {0, rows}},
                 reading(region_->starts, region_->starts.size()),
                 writing(lists.counts, lists.counts.size()),
                 writing(lists.others, lists.others.size()),
                 updating(*tallies_, blocks + 1)},
                blocks * block_seats, {region_->local_grid, static_cast<cl_int>(owned), width});
  const std::span<const int> tallies = tallies_->read({0, blocks + 1});
  return {tallies[0], {tallies.begin() + 1, tallies.begin() + 1 + blocks}};
}

}  // namespace

std::unique_ptr<Search> search_on_device(Machine& machine, DeviceContext& accelerator,
                                         Region& region, bool doubles) {
  const char* definitions = doubles ? "typedef double Coordinate;\ntypedef double4 Coordinates;\n"
                                    : "typedef float Coordinate;\ntypedef float4 Coordinates;\n";
  return std::make_unique<DeviceSearch>(
      machine, UtilityKernels::of(machine, accelerator, cl_kernels::cells, definitions), region);
}

}  // namespace scfree::detail
