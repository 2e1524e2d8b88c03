#include "patterns/particles/particle_mesh.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>
#include <set>

#include "base/clock.hpp"
#include "engine/rank_speeds.hpp"
#include "engine/utility_kernels.hpp"
#include "engine/verifier.hpp"
#include "patterns/particles/fixed_case.hpp"

namespace scfree::detail {
namespace {

/// The layers next to `own`, of `count` that wrap round.
std::set<Index> layers_beside(Range own, Index count) {
  if (own.empty() || own.size() == count) return {};
  return {(own.begin + count - 1) % count, own.end % count};
}

void append_rows(std::vector<int>& rows, Range more) {
  rows.resize(rows.size() + more.size());
  std::iota(rows.end() - more.size(), rows.end(), static_cast<int>(more.begin));
}

Part empty_part(DeviceContext* device) {
  Part part{.device = device};
  part.lists->per_ell_row = 1;
  return part;
}

/// Lists are laid out for somewhat more than the longest, which varies from search to search.
int with_room(double longest) { return static_cast<int>(std::min(1.15 * longest + 4, 2e9)); }

bool searches_rightly(Context& context, DeviceContext& device) {
  const Verifier verifier(context, device);
  return verifier.passes(
      [&] { verifier.verify(particles_case, device.capabilities().group.items); },
      context.settings.requires_devices());
}

}  // namespace

ParticleMesh::ParticleMesh(Context& context, Index particles)
    : MeshState(context, particles), before_ranks_(shares_before_ranks(context)) {
  const Range own = context.rows.own_part(particles);
  gather_in_one_part(own.size());
  spots_.emplace(*this, Location::nodes, sizeof(Spot) / sizeof(float), sizeof(float));
  auto* first = host_values<Index>(make_numbers(Location::nodes).piece(0));
  std::iota(first, first + own.size(), own.begin);
}

void ParticleMesh::check_intact() const {
  if (!intact_) throw Error("these particles were lost when connecting them failed; make new ones");
}

DeviceContext* ParticleMesh::first_worker() const {
  if (context().cpu.slots() > 0) return nullptr;
  for (const auto& device : context().devices.all()) {
    if (!device->is_lost) return device.get();
  }
  return nullptr;
}

/// Afterwards every array has `rows` zeros.
void ParticleMesh::gather_in_one_part(Index rows) {
  Part part = empty_part(first_worker());
  part.nodes = {0, rows};
  part.capacity = rows;
  replace_parts({part}, false);
  set_neighbours({});
  part_cells_ = std::vector<PartCells>(1);
  cuts_.clear();
}

Range ParticleMesh::layers_of(int rank) const {
  const auto border = [&](double share) { return std::llround(share * grid_.cells[2]); };
  return {border(before_ranks_[rank]), border(before_ranks_[rank + 1])};
}

int ParticleMesh::rank_of(Index layer) const {
  const auto is_not_after = [&](double share) {
    return std::llround(share * grid_.cells[2]) <= layer;
  };
  return static_cast<int>(std::ranges::partition_point(before_ranks_, is_not_after) -
                          before_ranks_.begin() - 1);
}

void ParticleMesh::connect(const MeshValues& position, double radius,
                           const std::array<double, 3>& box) {
  follow_losses();
  context().ranks.together([&] {
    arrange({radius, box, position.value_bytes() == sizeof(double)}, &position);
  });
  connection_ = {radius, box, doubles_};
}

/// Without a `position`, the spots stay as they are.
void ParticleMesh::arrange(const Connection& connection, const MeshValues* position) {
  const double start = now();
  Ranks& ranks = context().ranks;
  const double radius = connection.radius;
  const std::array<double, 3>& box = connection.box;
  check_intact();
  grid_ = CellGrid(count(Location::nodes), radius, box);
  doubles_ = connection.doubles;
  const std::vector<Cut> cuts = choose_cuts(radius, box);
  const bool afresh = cuts != cuts_ || position == nullptr;
  MigrationBuffer migrants(*this);
  if (position != nullptr) connection_.reset();
  pack_leavers(migrants, connection, position, afresh);
  ranks.require_alike(
      "the positions, the radius or the box that connect particles",
      Hash(serial(), position != nullptr ? position->serial() : 0, radius, box[0], box[1], box[2]));

  const auto part_of = [&](const Spot& spot) -> std::size_t {
    return std::ranges::upper_bound(cuts, grid_.layer_of(spot), {},
                                    [](const Cut& cut) { return cut.range.end; }) -
           cuts.begin();
  };
  const std::vector<Index> arrivals = migrants.send(part_of, cuts.size());
  intact_ = false;
  for (MeshValues* array : arrays()) array->outdate_ghosts();
  if (afresh) start_afresh(cuts);
  if (balancer().pending()) balancer().applied();
  for (std::size_t part = 0; part < parts().size(); ++part) {
    const Index before = parts()[part].nodes.size();
    reserve(part, before + arrivals[part], before);
    migrants.unpack(part, before);
    sort(part, before + arrivals[part]);
  }

  find_ghosts();
  const std::array spots{&*spots_};
  ranks.together([&] { pack_exports(*this, spots); });
  HaloExchange(context(), plan_ghosts(*this, spots)).finish();
  Index own_edges = 0;
  ranks.together([&] {
    for (std::size_t part = 0; part < parts().size(); ++part) {
      index_ghosts(part);
      list(part);
      own_edges += parts()[part].edges;
    }
  });
  const std::vector<Index> edges = ranks.share(std::array{own_edges});
  set_edge_count(std::accumulate(edges.begin(), edges.end(), Index{0}));
  intact_ = true;
  context().profiler.trace.add_step("connect", start, parts().back().nodes.end);
}

/// Sizes the devices' parts for every array at once, as if the particles filled the box evenly.
std::vector<MeshState::Cut> ParticleMesh::choose_cuts(double radius,
                                                      const std::array<double, 3>& box) {
  const auto particles = static_cast<double>(count(Location::nodes));
  const double sphere = 4 * std::numbers::pi / 3 * radius * radius * radius;
  const int even_width = with_room(particles * std::min(sphere / (box[0] * box[1] * box[2]), 1.0));
  if (std::exchange(even_width_, even_width) != even_width) width_ = even_width;

  constexpr double margin = 2;
  const Range layers = layers_of(context().ranks.rank());
  const double in_a_layer = std::max(margin * particles / grid_.cells[2], 1.0);
  const double list_bytes = in_a_layer * width_ * sizeof(int);
  double layer_bytes = list_bytes;
  for (const MeshValues* array : arrays())
    layer_bytes += in_a_layer * static_cast<double>(array->row_bytes());
  for (const auto& device : context().devices.all()) {
    if (!balancer().admitted(device->number)) continue;
    const DeviceMemory& memory = device->memory;
    const double fitting = std::min(static_cast<double>(memory.room_beside(0, 0)) / layer_bytes,
                                    static_cast<double>(memory.largest_buffer()) / list_bytes);
    stream_through(*device, ceil_div(layers.size(), static_cast<Index>(std::max(fitting, 1.0))));
  }
  return cuts([&](double share) {
    return layers.begin + std::llround(std::min(share, 1.0) * static_cast<double>(layers.size()));
  });
}

std::unique_ptr<Search> ParticleMesh::search(std::size_t part, bool on_cpu) {
  DeviceContext* device = parts()[part].device;
  Region& region = part_cells_[part].region;
  if (on_cpu || device == nullptr || (doubles_ && !device->capabilities().f64) ||
      !searches_rightly(context(), *device))
    return search_on_cpu(context(), region);
  return search_on_device(context(), *device, region, doubles_);
}

/// Returns how many of the part's rows are leavers.
Index ParticleMesh::locate(std::size_t part, const Positions& positions, bool on_cpu) {
  const Range rows = parts()[part].own_rows();
  const Search::Located located =
      search(part, on_cpu)->locate(positions, spots_->piece(part), rows.end);
  if (const std::optional<Index> row = located.not_finite) {
    numbers(Location::nodes).piece(part).fetch(rows);
    throw InputError(fmt::format("the position of particle {} is not finite",
                                 host_values<Index>(numbers(Location::nodes).piece(part))[*row]));
  }
  return located.leavers;
}

/// With `all`, the parts are about to be replaced, and may never have fitted their devices.
void ParticleMesh::pack_leavers(MigrationBuffer& migrants, const Connection& connection,
                                const MeshValues* position, bool all) {
  if (all) fetch_all();
  for (std::size_t part = 0; part < parts().size(); ++part) {
    Region& region = part_cells_[part].region;
    const Range layers = all ? Range{} : cuts_[part].range;
    region.local_grid = {grid_, static_cast<int>(layers.begin), static_cast<int>(layers.size())};
    Index leavers = parts()[part].nodes.size();
    if (position != nullptr) {
      leavers = locate(
          part, {&position->piece(part), position->columns(), doubles_, connection.box}, all);
    } else {
      region.order.reserve(context().devices, leavers);
      const std::span<int> order = region.order.write();
      std::iota(order.begin(), order.end(), 0);
    }
    migrants.pack(part, region.order, leavers,
                  [&](const Spot& spot) { return rank_of(grid_.layer_of(spot)); });
  }
}

void ParticleMesh::start_afresh(const std::vector<Cut>& cuts) {
  std::vector<Part> empty;
  empty.reserve(cuts.size());
  for (const Cut& cut : cuts) empty.push_back(empty_part(cut.device));
  set_neighbours({});
  replace_parts(std::move(empty), false);
  part_cells_ = std::vector<PartCells>(cuts.size());
  cuts_ = cuts;
}

void ParticleMesh::reserve(std::size_t part, Index rows, Index kept) {
  if (rows <= parts()[part].capacity) return;
  const bool alone = parts().size() == 1 && context().ranks.size() == 1;
  edit_part(part).capacity = alone ? rows : rows + rows / 8;
  part_cells_[part].spares.clear();
  for (MeshValues* array : arrays()) {
    std::unique_ptr<ArrayData> larger =
        make_rows(context().devices, parts()[part].capacity, array->row_bytes());
    array->piece(part).copy_out({0, kept},
                                std::span(larger->host().values, kept * array->row_bytes()));
    array->exchange(part, std::move(larger));
  }
}

/// Sorts `rows`, of which the leavers drop out.
void ParticleMesh::sort(std::size_t part, Index rows) {
  PartCells& kept = part_cells_[part];
  Region& region = kept.region;
  const Range layers = cuts_[part].range;
  const std::set<Index> beside = layers_beside(layers, grid_.cells[2]);
  region.local_grid = {grid_, static_cast<int>(layers.begin), static_cast<int>(layers.size()),
                       static_cast<int>(beside.empty() ? 0 : *beside.begin())};
  region.starts.reserve(context().devices,
                        (layers.size() + std::ssize(beside)) * grid_.layer_cells() + 1);
  kept.layer_starts =
      search(part, false)->sort(spots_->piece(part), numbers(Location::nodes).piece(part), rows);

  const Index stayers = kept.layer_starts.back();
  for (MeshValues* array : arrays()) {
    std::unique_ptr<ArrayData>& spare = kept.spares[array->row_bytes()];
    if (!spare) spare = make_rows(context().devices, parts()[part].capacity, array->row_bytes());
    pick_rows(context(), parts()[part].device, {&array->piece(part), {0, rows}},
              region.order.data(), stayers, *spare);
    spare = array->exchange(part, std::move(spare));
    spare->invalidate(spare->all_rows());
  }
  const Index first = part == 0 ? 0 : parts()[part - 1].nodes.end;
  edit_part(part).nodes = {first, first + stayers};
}

void ParticleMesh::find_ghosts() {
  Ranks& ranks = context().ranks;
  const Index layer_count = grid_.cells[2];
  std::map<Index, Range> rows;  // Of each layer, in the rank's numbering.
  for (std::size_t part = 0; part < parts().size(); ++part) {
    const std::vector<Index>& starts = part_cells_[part].layer_starts;
    const Index first = parts()[part].nodes.begin;
    for (Index layer = 0; layer + 1 < std::ssize(starts); ++layer)
      rows[cuts_[part].range.begin + layer] = {first + starts[layer], first + starts[layer + 1]};
  }
  std::array<Index, 2> own_ends{};
  if (!rows.empty()) own_ends = {rows.begin()->second.size(), rows.rbegin()->second.size()};
  ranks.together([] {});
  const std::vector<Index> end_sizes = ranks.share(own_ends);

  std::map<int, Neighbour> by_rank;
  for (int rank = 0; rank < ranks.size(); ++rank) {
    for (const Index layer : layers_beside(layers_of(rank), layer_count)) {
      if (rank_of(layer) == ranks.rank()) append_rows(by_rank[rank].sent, rows[layer]);
    }
  }
  const Index owned = parts().back().nodes.end;
  Index next = owned;
  for (const Index layer : layers_beside(layers_of(ranks.rank()), layer_count)) {
    const int owner = rank_of(layer);
    const Index size = end_sizes[2 * owner + (layer == layers_of(owner).begin ? 0 : 1)];
    by_rank[owner].received += size;
    rows[layer] = {next, next + size};
    next += size;
  }
  std::vector<Neighbour> found;
  found.reserve(by_rank.size());
  for (auto& [rank, neighbour] : by_rank)
    found.push_back({rank, std::move(neighbour.sent), neighbour.received});
  for (std::size_t number = 0; number < parts().size(); ++number) {
    Part& part = edit_part(number);
    part.share =
        static_cast<double>(part.nodes.size()) / static_cast<double>(std::max<Index>(owned, 1));
    part.ghosts.clear();
    for (const Index layer : layers_beside(cuts_[number].range, layer_count))
      append_rows(part.ghosts, rows[layer]);
    reserve(number, part.ghost_rows().end, part.nodes.size());
  }
  set_neighbours(std::move(found));
}

/// Ghosts arrive sorted, and by way of the host.
void ParticleMesh::index_ghosts(std::size_t part) {
  Region& region = part_cells_[part].region;
  const Index ghost_layers = std::ssize(layers_beside(cuts_[part].range, grid_.cells[2]));
  if (ghost_layers == 0) return;
  const Index own_cells = region.local_grid.own_cells();
  const Range cells{own_cells, own_cells + ghost_layers * grid_.layer_cells() + 1};
  const std::span<int> starts = region.starts.write(cells);
  const Spot* spots = host_values<Spot>(spots_->piece(part));
  const Range rows = parts()[part].ghost_rows();
  Index row = rows.begin;
  for (Index cell = cells.begin; cell < cells.end; ++cell) {
    while (row < rows.end && region.local_grid.local(spots[row].cell) < cell) ++row;
    starts[cell] = static_cast<int>(row);
  }
}

void ParticleMesh::list(std::size_t number) {
  Part& part = edit_part(number);
  PartCells& kept = part_cells_[number];
  Lists& lists = *part.lists;
  const Index owned = part.nodes.size();
  const Index slices = ceil_div(owned, block_height) * block_slices;
  Search::Listed listed;
  do {
    if (listed.longest > 0) width_ = with_room(listed.longest);
    if (kept.width != width_ || lists.first_diagonals.size() <= slices) {
      lists.first_diagonals.reserve(context().devices, slices + 1);
      const Index room = lists.first_diagonals.size();
      if (room * width_ > std::numeric_limits<std::uint32_t>::max())
        throw InputError(
            fmt::format("a particle has about {} neighbours, too many to list", width_));
      std::ranges::generate(lists.first_diagonals.write(),
                            [&, slice = 0U]() mutable { return width_ * slice++; });
      lists.counts = Values<int>(context().devices, room * slice_height);
      lists.others = Values<int>(context().devices, room * width_ * slice_height);
      kept.width = width_;
    }
    listed = search(number, false)
                 ->list(spots_->piece(number), owned, part.ghost_rows().end, width_, lists);
  } while (listed.longest > width_);

  const std::vector<Index>& starts = kept.layer_starts;
  const Range interior =
      part.ghosts.empty() ? part.own_rows() : Range{starts[1], starts[starts.size() - 2]};
  std::vector<WeighedBlock> blocks;
  part.edges = 0;
  for (int block = 0; block < std::ssize(listed.pairs); ++block) {
    const Range rows =
        intersect({Index{block} * block_height, Index{block + 1} * block_height}, part.own_rows());
    blocks.push_back(
        {{static_cast<int>(rows.begin), static_cast<int>(rows.size()), 0, block * block_slices},
         listed.pairs[block],
         intersect(rows, interior) != rows});
    part.edges += listed.pairs[block];
  }
  lists.schedule(context().devices, blocks);
}

}  // namespace scfree::detail
