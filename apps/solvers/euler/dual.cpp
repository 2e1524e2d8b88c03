#include "solvers/euler/dual.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include <scfree/error.hpp>

#include "solvers/euler/boundary.hpp"

#include <scfree/detail/parallel_for.hpp>

namespace scfree::euler {
namespace {

constexpr Index nodes_per_block = 1024;

struct Edge {
  int low;
  int high;
  Vector normal;
};

/// The edges and boundary faces whose lowest points lie in a range, each in ascending order.
struct Block {
  std::vector<Edge> edges;
  std::vector<CellFace> boundary;
};

/// Finds edges and faces at their lowest point, where only the cells around it can share them.
class Collector {
 public:
  Collector(const io::CellMesh& mesh, const OrientedCells& cells)
      : mesh_(mesh), cells_(cells), edge_to_(mesh.point_count(), -1) {}

  void collect(int node, Block& block) {
    edges_.clear();
    faces_.clear();
    for (const int index : cells_.around(node)) add_cell(node, index);
    for (const Edge& edge : edges_) edge_to_[edge.high] = -1;
    std::ranges::sort(edges_, {}, &Edge::high);
    block.edges.insert(block.edges.end(), edges_.begin(), edges_.end());
    keep_unshared_faces(block.boundary);
  }

 private:
  void add_cell(int node, int index) {
    const Cell cell = cells_[index];
    for (const Face& face : cell.faces) {
      Face points = face;
      for (int& corner : points.corners) corner = cell.points[corner];
      const int at = std::ranges::find(points.corners, node) - points.corners.begin();
      if (at >= face.size) continue;

      const int next = points.after(at);
      const int previous = points.before(at);
      const bool is_line = face.size == 2;
      if (next > node && (!is_line || at == 0)) add_area(node, next, cell.dual_area(face, at));
      if (previous > node && (!is_line || at == 1)) {
        add_area(node, previous, -1 * cell.dual_area(face, (at == 0 ? face.size : at) - 1));
      }
      if (next < node || previous < node) continue;
      if (const FaceKey key = key_of(points); key[0] == node) {
        const bool ascends = is_line ? at == 0 : next < previous;
        faces_.push_back({key, index, static_cast<std::uint8_t>(&face - cell.faces.data()),
                          ascends == (cell.sign > 0)});
      }
    }
  }

  void add_area(int low, int high, const Vector& area) {
    if (edge_to_[high] < 0) {
      edge_to_[high] = std::ssize(edges_);
      edges_.push_back({low, high, {}});
    }
    Vector& normal = edges_[edge_to_[high]].normal;
    normal = normal + area;
  }

  void keep_unshared_faces(std::vector<CellFace>& boundary) {
    std::ranges::sort(faces_, [](const CellFace& a, const CellFace& b) {
      return std::tie(a.key, a.cell) < std::tie(b.key, b.cell);
    });
    for (auto face = faces_.begin(); face != faces_.end();) {
      const auto end = std::find_if(face, faces_.end(),
                                    [&](const CellFace& other) { return other.key != face->key; });
      if (end - face == 1) {
        boundary.push_back(*face);
      } else if (end - face > 2) {
        throw InputError(fmt::format(
            "cells {}, {} and {} (counted from 0) share {}; a face belongs to one cell or two",
            face[0].cell, face[1].cell, face[2].cell, describe(mesh_, face->key)));
      } else if (face[0].side == face[1].side) {
        throw InputError(fmt::format(
            "cells {} and {} (counted from 0) overlap at {}; one is repeated or turned inside out",
            face[0].cell, face[1].cell, describe(mesh_, face->key)));
      }
      face = end;
    }
  }

  const io::CellMesh& mesh_;
  const OrientedCells& cells_;
  std::vector<int> edge_to_;  ///< For each point, its place in `edges_`, or -1.
  std::vector<Edge> edges_;
  std::vector<CellFace> faces_;
};

std::vector<Block> collect_blocks(const io::CellMesh& mesh, const OrientedCells& cells,
                                  int threads) {
  const Index nodes = mesh.point_count();
  std::vector<Block> blocks((nodes + nodes_per_block - 1) / nodes_per_block);
  scfree::detail::parallel_for(std::ssize(blocks), threads, [&](Range some) {
    const auto [begin, end] = some;
    Collector collector(mesh, cells);
    const Index last = std::min(end * nodes_per_block, nodes);
    for (Index node = begin * nodes_per_block; node < last; ++node) {
      collector.collect(node, blocks[node / nodes_per_block]);
    }
  });
  return blocks;
}

std::vector<CellFace> outer_faces(std::span<const Block> blocks) {
  std::vector<CellFace> faces;
  for (const Block& block : blocks)
    faces.insert(faces.end(), block.boundary.begin(), block.boundary.end());
  return faces;
}

void add_boundary(const OrientedCells& cells, std::span<const CellFace> boundary, Dual& dual) {
  for (const CellFace& outer : boundary) {
    const Cell cell = cells[outer.cell];
    const Face& face = cell.faces[outer.place];
    std::vector<double>& areas = outer.is_wall ? dual.wall_areas : dual.far_field_areas;
    for (int place = 0; place < face.size; ++place) {
      const Vector area = cell.boundary_area(face, place);
      const Index node = cell.points[face.corners[place]];
      for (int d = 0; d < dual.dimensions; ++d) areas[node * dual.dimensions + d] += area[d];
    }
  }
}

void add_edge(const io::CellMesh& mesh, const Edge& edge, Dual& dual) {
  dual.ends.push_back(edge.low);
  dual.ends.push_back(edge.high);
  for (int d = 0; d < dual.dimensions; ++d) dual.normals.push_back(edge.normal[d]);
  // Every part of the dual face touches the middle of the edge, so both pyramids on it are alike.
  const Vector along = point_of(mesh, edge.high) - point_of(mesh, edge.low);
  const double pyramid = dot(edge.normal, along) / (2 * dual.dimensions);
  dual.volumes[edge.low] += pyramid;
  dual.volumes[edge.high] += pyramid;
}

double total_volume(const io::CellMesh& mesh, const OrientedCells& cells, const Dual& dual) {
  long double sum = 0;
  for (int node = 0; node < dual.node_count(); ++node) {
    sum += dual.volumes[node];
    if (dual.volumes[node] > 0 || cells.around(node).empty()) continue;
    throw InputError(fmt::format(
        "the point at {} has no control volume; the cells around it are too far from convex",
        position_of(mesh, node)));
  }
  return static_cast<double>(sum);
}

}  // namespace

Dual median_dual(const io::CellMesh& mesh, std::span<const std::string> walls, int threads,
                 bool ignores_stray_faces) {
  const OrientedCells cells(mesh, threads);
  std::vector<Block> blocks = collect_blocks(mesh, cells, threads);
  Boundary boundary(mesh, cells, outer_faces(blocks));
  boundary.mark(walls, ignores_stray_faces);
  boundary.check_seams();

  Dual dual;
  dual.dimensions = mesh.dimensions;
  dual.points = mesh.points;
  dual.volumes.resize(mesh.point_count());
  dual.wall_areas.resize(mesh.points.size());
  dual.far_field_areas.resize(mesh.points.size());
  Index edges = 0;
  for (const Block& block : blocks) edges += std::ssize(block.edges);
  dual.ends.reserve(2 * edges);
  dual.normals.reserve(dual.dimensions * edges);

  for (Block& block : blocks) {
    for (const Edge& edge : block.edges) add_edge(mesh, edge, dual);
    block = {};
  }
  add_boundary(cells, boundary.faces(), dual);
  dual.volume = total_volume(mesh, cells, dual);
  return dual;
}

void close_seams(io::CellMesh& mesh, std::span<const std::string> walls, int threads) {
  const OrientedCells cells(mesh, threads);
  Boundary boundary(mesh, cells, outer_faces(collect_blocks(mesh, cells, threads)));
  boundary.mark(walls, /*ignores_stray_faces=*/true);
  io::merge_points(mesh, boundary.heirs_across_seams());
}

}  // namespace scfree::euler
