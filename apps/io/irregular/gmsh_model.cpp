#include "io/irregular/gmsh_model.hpp"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "io/irregular/mesh_formats.hpp"

namespace scfree::io {
namespace {

using Corners = std::span<const int>;

/// How far from its plane a 2-D mesh may lie, relative to its size.
constexpr double flatness = 1e-9;

/// Calls `visit(index, shape, corners)` on each cell.
template <class Visit>
void for_each_cell(const Cells& cells, const Visit& visit) {
  const int* first = cells.corners.data();
  for (std::size_t cell = 0; cell < cells.shapes.size(); ++cell) {
    const int count = corner_count(cells.shapes[cell]);
    visit(cell, cells.shapes[cell], Corners(first, count));
    first += count;
  }
}

void append(Cells& cells, Shape shape, Corners corners) {
  cells.shapes.push_back(shape);
  cells.corners.insert(cells.corners.end(), corners.begin(), corners.end());
}

/// Finds the cells that have given corners, among those added at the lowest of these corners.
class CellsAtPoints {
 public:
  explicit CellsAtPoints(std::size_t points) : newest_(points, -1) {}

  void add(int point, Corners cell) {
    entries_.push_back({cell, newest_[point]});
    newest_[point] = std::ssize(entries_) - 1;
  }

  int count_with(Corners corners) const {
    int count = 0;
    for (Index at = newest_[lowest(corners)]; at >= 0; at = entries_[at].older) {
      const Corners cell = entries_[at].cell;
      count += std::all_of(corners.begin(), corners.end(), [&](int point) {
        return std::find(cell.begin(), cell.end(), point) != cell.end();
      });
    }
    return count;
  }

  static int lowest(Corners corners) { return *std::min_element(corners.begin(), corners.end()); }

 private:
  struct Entry {
    Corners cell;
    Index older;
  };
  std::vector<Index> newest_;
  std::vector<Entry> entries_;
};

/// Version 2.2 lists a cell once for each physical group that it is in.
Cells without_repeats(const Cells& cells, std::size_t points) {
  Cells kept;
  CellsAtPoints seen(points);
  for_each_cell(cells, [&](std::size_t, Shape shape, Corners corners) {
    if (seen.count_with(corners) > 0) return;
    seen.add(CellsAtPoints::lowest(corners), corners);
    append(kept, shape, corners);
  });
  return kept;
}

/// The faces of each physical group that belong to exactly one cell.
std::map<int, Cells> boundary_groups(const GmshModel& model, const CellMesh& mesh) {
  const GmshModel::Layer& faces = model.layers[mesh.dimensions - 1];
  std::vector<bool> is_on_face(model.node_tags.size());
  for (const int point : faces.elements.corners) is_on_face[point] = true;
  CellsAtPoints cells(model.node_tags.size());
  for_each_cell(mesh.cells, [&](std::size_t, Shape, Corners corners) {
    for (auto point = corners.begin(); point != corners.end(); ++point) {
      // A collapsed cell names a point twice.
      const bool is_new = std::find(corners.begin(), point, *point) == point;
      if (is_on_face[*point] && is_new) cells.add(*point, corners);
    }
  });

  std::map<int, Cells> groups;
  for_each_cell(faces.elements, [&](std::size_t face, Shape shape, Corners corners) {
    if (cells.count_with(corners) != 1) return;
    const int owner = faces.owners[face];
    if (!model.owners_are_entities) {
      if (owner != 0) append(groups[owner], shape, corners);
    } else if (faces.groups_of_entity.contains(owner)) {
      for (const int group : faces.groups_of_entity.at(owner)) {
        append(groups[group], shape, corners);
      }
    }
  });
  return groups;
}

void add_markers(const GmshModel& model, CellMesh& mesh) {
  const std::map<int, std::string>& names = model.layers[mesh.dimensions - 1].group_names;
  for (const auto& [group, faces] : boundary_groups(model, mesh)) {
    const bool is_named = names.contains(group) && !names.at(group).empty();
    Cells& marked = faces_of_marker(mesh, is_named ? names.at(group) : std::to_string(group));
    for_each_cell(
        faces, [&](std::size_t, Shape shape, Corners corners) { append(marked, shape, corners); });
  }
}

void check_flat(const GmshModel& model, const Cells& cells, const InputFile& file) {
  const auto at = [&](Index point, int axis) { return model.coordinates[3 * point + axis]; };
  const int first = cells.corners.front();
  double size = std::abs(at(first, 2));
  for (const int point : cells.corners) {
    for (const int axis : {0, 1})
      size = std::max(size, std::abs(at(point, axis) - at(first, axis)));
  }
  for (const int point : cells.corners) {
    if (std::abs(at(point, 2) - at(first, 2)) <= flatness * size) continue;
    file.fail(fmt::format(
        "a 2-D mesh must lie in a plane z = constant, but node {} has z = {} and node {} has z = "
        "{}; rotate the mesh or, if it is 3-D, mesh the volume and give it a Physical Volume",
        model.node_tags[first], at(first, 2), model.node_tags[point], at(point, 2)));
  }
}

}  // namespace

CellMesh to_cell_mesh(GmshModel model, const InputFile& file) {
  CellMesh mesh;
  mesh.dimensions = model.layers[3].owners.empty() ? 2 : 3;
  GmshModel::Layer& top = model.layers[mesh.dimensions];
  if (top.owners.empty()) {
    file.fail(
        "the mesh has no 2-D or 3-D cells; check that the file is complete, and that the domain is "
        "meshed and in a Physical Surface or Physical Volume");
  }
  const bool may_repeat =
      !model.owners_are_entities &&
      std::count(top.owners.begin(), top.owners.end(), top.owners.front()) < std::ssize(top.owners);
  mesh.cells =
      may_repeat ? without_repeats(top.elements, model.node_tags.size()) : std::move(top.elements);
  if (mesh.dimensions == 2) check_flat(model, mesh.cells, file);
  add_markers(model, mesh);

  mesh.points = std::move(model.coordinates);
  if (mesh.dimensions == 2) {
    for (std::size_t at = 0; at < 2 * model.node_tags.size(); ++at) {
      mesh.points[at] = mesh.points[at / 2 * 3 + at % 2];
    }
    mesh.points.resize(2 * model.node_tags.size());
  }
  return mesh;
}

}  // namespace scfree::io
