#include "patterns/mesh/node_order.hpp"

#include <fmt/core.h>
#include <metis.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>

#include <scfree/detail/mesh_loop.hpp>

#include "patterns/mesh/metis_call.hpp"

namespace scfree::detail {
namespace {

struct Point {
  std::array<float, 3> at;
  int node;
};

void check_coordinates(const MeshOptions& options, Index nodes) {
  const Index count = std::ssize(options.coordinates);
  if (count == 0 && options.partition == Partition::geometric)
    throw InputError("a geometric partition needs the nodes' coordinates");
  if (count % nodes != 0 || count > 3 * nodes) {
    throw InputError(
        fmt::format("{} coordinates are not 1, 2 or 3 for each of {} nodes", count, nodes));
  }
}

std::vector<Point> points_of(std::span<const double> coordinates, Index nodes) {
  const Index dimensions = std::ssize(coordinates) / nodes;
  std::vector<Point> points(nodes);
  for (int node = 0; node < nodes; ++node) {
    points[node].node = node;
    for (Index axis = 0; axis < dimensions; ++axis) {
      const double value = coordinates[node * dimensions + axis];
      if (!std::isfinite(value))
        throw InputError(fmt::format("a coordinate of node {} is {}", node, value));
      // Floats still tell apart the nodes of a mesh that lies far from the origin.
      constexpr double largest = std::numeric_limits<float>::max() / 2;
      points[node].at[axis] =
          static_cast<float>(std::clamp(value - coordinates[axis], -largest, largest));
    }
  }
  return points;
}

/// Splits `points` across their longest side, at a whole number of blocks or slices. Returns where.
std::size_t bisect(std::span<Point> points) {
  std::array<float, 3> low = points.front().at;
  std::array<float, 3> high = low;
  for (const Point& point : points) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      low[axis] = std::min(low[axis], point.at[axis]);
      high[axis] = std::max(high[axis], point.at[axis]);
    }
  }
  const auto side = [&](std::size_t axis) { return high[axis] - low[axis]; };
  std::size_t axis = side(1) > side(0) ? 1 : 0;
  if (side(2) > side(axis)) axis = 2;
  const Index count = std::ssize(points);
  const Index unit = count > block_height ? block_height : count > slice_height ? slice_height : 1;
  const Index middle = round_up(count / 2, unit);
  std::ranges::nth_element(points, points.begin() + middle, {}, [axis](const Point& point) {
    return std::pair(point.at[axis], point.node);
  });
  return middle;
}

// NOLINTNEXTLINE(misc-no-recursion)
void bisect_fully(std::span<Point> points) {
  constexpr std::size_t leaf = 8;
  if (points.size() <= leaf) {
    std::ranges::sort(points, {},
                      [](const Point& point) { return std::pair(point.at, point.node); });
    return;
  }
  const std::size_t middle = bisect(points);
  bisect_fully(points.first(middle));
  bisect_fully(points.subspan(middle));
}

std::vector<int> geometric_order(CpuPool& cpu, std::span<const double> coordinates, Index nodes) {
  constexpr std::size_t fits_a_cache = 1 << 14;
  std::vector<Point> points = points_of(coordinates, nodes);
  std::vector<std::span<Point>> regions{points};
  while (regions.front().size() > fits_a_cache) {
    std::vector<std::span<Point>> halves(2 * regions.size());
    cpu.parallel_for(std::ssize(regions), 1, [&](Range some) {
      for (Index i = some.begin; i < some.end; ++i) {
        const std::size_t middle = bisect(regions[i]);
        halves[2 * i] = regions[i].first(middle);
        halves[2 * i + 1] = regions[i].subspan(middle);
      }
    });
    regions = std::move(halves);
  }
  cpu.parallel_for(std::ssize(regions), 1, [&](Range some) {
    for (Index i = some.begin; i < some.end; ++i) bisect_fully(regions[i]);
  });
  std::vector<int> order(nodes);
  std::ranges::transform(points, order.begin(), &Point::node);
  return order;
}

/// The nodes by rising `keys`, and where those are equal by number.
template <class Key>
std::vector<int> order_by(const std::vector<Key>& keys) {
  std::vector<int> starts(std::ranges::max(keys) + 2);
  for (const Key key : keys) ++starts[key + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<int> order(keys.size());
  for (int node = 0; node < std::ssize(keys); ++node) order[starts[keys[node]]++] = node;
  return order;
}

/// The nodes that most edges read then share few cache lines, and the lists of a slice are about
/// equally long.
std::vector<int> degree_order(const Topology& topology) {
  constexpr Index max_told_apart = Index{1} << 20;
  std::vector<int> keys(topology.nodes());
  for (Index node = 0; node < topology.nodes(); ++node)
    keys[node] = static_cast<int>(std::min(topology.entries_of(node), max_told_apart));
  const int greatest = std::ranges::max(keys);
  for (int& key : keys) key = greatest - key;
  return order_by(keys);
}

/// A graph as METIS takes it: both directions of each link, with no loop and no repeat.
struct Adjacency {
  /// Links each edge's ends in a chain.
  explicit Adjacency(const Topology& topology) : starts(topology.nodes() + 1) {
    const auto for_each_link = [&](const auto& visit) {
      for (Index edge = 0; edge < topology.edges(); ++edge) {
        const std::span<const int> ends = topology.ends_of(edge);
        for (std::size_t end = 1; end < ends.size(); ++end) {
          if (ends[end - 1] == ends[end]) continue;
          visit(ends[end - 1], ends[end]);
          visit(ends[end], ends[end - 1]);
        }
      }
    };
    for_each_link([&](int from, int /*to*/) { ++starts[from + 1]; });
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    neighbours.resize(starts.back());
    std::vector<idx_t> filled = starts;
    for_each_link([&](int from, int to) { neighbours[filled[from]++] = to; });

    auto kept = neighbours.begin();
    for (Index node = 0; node < topology.nodes(); ++node) {
      const std::span own(neighbours.begin() + starts[node], neighbours.begin() + filled[node]);
      std::ranges::sort(own);
      const auto end = std::unique(own.begin(), own.end());
      starts[node] = static_cast<idx_t>(kept - neighbours.begin());
      for (auto next = own.begin(); next != end; ++next) *kept++ = *next;
    }
    starts.back() = static_cast<idx_t>(kept - neighbours.begin());
  }

  std::vector<idx_t> starts;
  std::vector<idx_t> neighbours;
};

bool suits_metis(const Topology& topology) {
  return 2 * topology.edges() * (topology.arity() - 1) < std::numeric_limits<idx_t>::max();
}

/// Recursive bisection numbers its parts so that each half, quarter and so on is a range.
std::vector<int> graph_order(const Topology& topology) {
  if (!suits_metis(topology)) {
    throw InputError(fmt::format(
        "METIS cannot count {} edges; give coordinates, or Partition::degree", topology.edges()));
  }
  auto nodes = static_cast<idx_t>(topology.nodes());
  auto part_count = static_cast<idx_t>(ceil_div(nodes, block_height));
  std::vector<idx_t> parts(nodes);
  Adjacency graph(topology);
  if (part_count == 1 || graph.starts.back() == 0) return order_by(parts);

  idx_t constraints = 1;
  idx_t cut = 0;
  const int status = call_metis([&] {
    return METIS_PartGraphRecursive(&nodes, &constraints, graph.starts.data(),
                                    graph.neighbours.data(), nullptr, nullptr, nullptr, &part_count,
                                    nullptr, nullptr, nullptr, &cut, parts.data());
  });
  if (status == METIS_ERROR_MEMORY) throw Error("there is not enough memory to partition the mesh");
  if (status != METIS_OK) throw Error(fmt::format("METIS failed, with status {}", status));
  return order_by(parts);
}

/// Whether hubs have a tenth of the entries. No cut through such a graph is small.
bool is_skewed(const Topology& topology) {
  const Index all = topology.edges() * topology.lists();
  const Index hub = std::min(max_ell_row_entries, 8 * ceil_div(all, topology.nodes()));
  Index at_hubs = 0;
  for (Index node = 0; node < topology.nodes(); ++node) {
    if (const Index entries = topology.entries_of(node); entries > hub) at_hubs += entries;
  }
  return 10 * at_hubs > all;
}

}  // namespace

std::vector<int> order_nodes(CpuPool& cpu, const Topology& topology, const MeshOptions& options) {
  if (topology.nodes() == 0) return {};
  check_coordinates(options, topology.nodes());
  const bool automatic = options.partition == Partition::automatic;
  if (options.partition == Partition::geometric || (automatic && !options.coordinates.empty()))
    return geometric_order(cpu, options.coordinates, topology.nodes());
  if (options.partition == Partition::degree || (automatic && is_skewed(topology)))
    return degree_order(topology);
  return graph_order(topology);
}

}  // namespace scfree::detail
