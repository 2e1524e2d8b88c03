#include "io/mesh/gmsh_model.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include <span>
#include <utility>

#include "io/undecoded.hpp"

namespace scfree::io {
namespace {

using Corners = std::span<const int>;

/// How far from its plane a 2-D mesh may lie, relative to its size.
constexpr double flatness = 1e-9;

/// Version 2.2 lists a cell once for each physical group that it is in.
Cells without_repeats(const Cells& cells, std::size_t points) {
  // The cells whose corners have the same hash are linked, from the newest to the oldest.
  struct Link {
    Corners cell;
    Index older;
  };
  std::vector<Link> links;
  std::vector<Index> newest(points, -1);
  Cells kept;
  for_each_cell(cells, [&](Shape shape, Corners corners) {
    Index& head = newest[std::accumulate(corners.begin(), corners.end(), std::size_t{0}) % points];
    for (Index at = head; at >= 0; at = links[at].older) {
      if (std::ranges::is_permutation(links[at].cell, corners)) return;
    }
    links.push_back({corners, head});
    head = std::ssize(links) - 1;
    kept.add(shape, corners);
  });
  return kept;
}

std::map<int, Cells> physical_groups(const GmshModel& model, const GmshModel::Layer& layer) {
  std::map<int, Cells> groups;
  auto next_owner = layer.owners.begin();
  for_each_cell(layer.elements, [&](Shape shape, Corners corners) {
    const int owner = *next_owner++;
    if (!model.owners_are_entities) {
      if (owner != 0) groups[owner].add(shape, corners);
    } else if (layer.groups_of_entity.contains(owner)) {
      for (const int group : layer.groups_of_entity.at(owner)) groups[group].add(shape, corners);
    }
  });
  return groups;
}

void add_markers(const GmshModel& model, CellMesh& mesh, const InputFile& file) {
  const GmshModel::Layer& layer = model.layers[mesh.dimensions - 1];
  std::set<std::string> names;
  for (const auto& [group, name] : layer.group_names) names.insert(name.text);
  MarkersByName markers;
  for (const auto& [group, faces] : physical_groups(model, layer)) {
    GmshModel::Name name;
    if (layer.group_names.contains(group)) name = layer.group_names.at(group);
    if (!name.decodes) file.fail(name.line, undecoded("marker", name.text));
    if (name.text.empty()) {
      name.text = std::to_string(group);
      if (names.contains(name.text)) {
        file.fail(fmt::format(
            R"(physical group {0} has no name, and another is called "{0}"; name it)", group));
      }
    }
    Cells& marked = markers.faces_of(name.text, mesh);
    for_each_cell(faces, [&](Shape shape, Corners corners) { marked.add(shape, corners); });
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
  add_markers(model, mesh, file);

  mesh.points = std::move(model.coordinates);
  if (mesh.dimensions == 2) {
    for (std::size_t at = 0; at < 2 * model.node_tags.size(); ++at) {
      mesh.points[at] = mesh.points[at / 2 * 3 + at % 2];
    }
    mesh.points.resize(2 * model.node_tags.size());
  }
  if (model.is_higher_order) keep_corners(mesh);
  return mesh;
}

}  // namespace scfree::io
