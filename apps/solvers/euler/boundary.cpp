#include "solvers/euler/boundary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include <scfree/error.hpp>

namespace scfree::euler {
namespace {

/// A face's reach over the least size of its cell. It spans rounded coordinates, and the gaps
/// between two polygons on one curve.
constexpr double reach_share = 0.02;

void check_wall_names(const io::CellMesh& mesh, std::span<const std::string> walls) {
  std::vector<std::string> known;
  known.reserve(mesh.markers.size());
  for (const io::Marker& marker : mesh.markers) known.push_back(marker.name);
  for (const std::string& wall : walls) {
    if (std::ranges::find(known, wall) != known.end()) continue;
    throw InputError(
        fmt::format("the mesh has no marker \"{}\"; {}", wall,
                    known.empty() ? "it has no markers at all"
                                  : fmt::format("choose from \"{}\"", fmt::join(known, "\", \""))));
  }
}

BoundaryFace geometry_of(const Cell& cell, const CellFace& outer) {
  const Face& face = cell.faces[outer.place];
  BoundaryFace result{face, {}, 0, outer.is_wall};
  for (int place = 0; place < face.size; ++place) {
    result.points.corners[place] = cell.points[face.corners[place]];
    result.area = result.area + cell.boundary_area(face, place);
  }
  const double area = length_of(result.area);
  double width = area;  // In 2-D, the area is a length.
  if (face.size > 2) {
    double longest = 0;
    for (int place = 0; place < face.size; ++place) {
      const Vector side = cell.corners[face.after(place)] - cell.corners[face.corners[place]];
      longest = std::max(longest, length_of(side));
    }
    width = area / longest;
  }
  const double depth = 2 * std::abs(dot(cell.centre_of(face) - cell.centre, result.area)) / area;
  result.reach = reach_share * std::min(width, depth);
  return result;
}

}  // namespace

std::string describe(const io::CellMesh& mesh, const FaceKey& key) {
  std::string text = "the face between";
  for (const int point : key) {
    if (point >= 0 && point < mesh.point_count()) text += ' ' + position_of(mesh, point);
  }
  return text;
}

Boundary::Boundary(const io::CellMesh& mesh, const OrientedCells& cells,
                   std::vector<CellFace> faces)
    : mesh_(mesh), cells_(cells), faces_(std::move(faces)) {}

void Boundary::mark(std::span<const std::string> walls, bool ignores_stray_faces) {
  check_wall_names(mesh_, walls);
  for (int index = 0; index < std::ssize(mesh_.markers); ++index) {
    const io::Marker& marker = mesh_.markers[index];
    const bool is_wall = std::ranges::find(walls, marker.name) != walls.end();
    for_each_cell(marker.faces, [&](io::Shape, std::span<const int> points) {
      Face face{std::min<int>(points.size(), 4)};
      std::copy_n(points.begin(), face.size, face.corners.begin());
      const FaceKey key = key_of(face);
      const auto found = std::ranges::lower_bound(faces_, key, {}, &CellFace::key);
      if (found == faces_.end() || found->key != key) {
        if (!ignores_stray_faces) check_stray(marker, key, is_wall);
      } else if (!found->is_wall) {
        found->is_wall = is_wall;
        found->marker = index;
      }
    });
  }
}

void Boundary::check_stray(const io::Marker& marker, const FaceKey& key, bool is_wall) const {
  const auto has_face = [&](int index) {
    const Cell cell = cells_[index];
    return std::ranges::any_of(cell.faces, [&](Face face) {
      for (int& corner : face.corners) corner = cell.points[corner];
      return key_of(face) == key;
    });
  };
  constexpr std::string_view way_out = "to leave out such faces, set `ignore=stray-faces`";
  std::span<const int> fewest = cells_.around(key[0]);
  for (const int point : key) {
    if (point >= 0 && point < mesh_.point_count() && cells_.around(point).size() < fewest.size())
      fewest = cells_.around(point);
  }
  if (std::ranges::none_of(fewest, has_face)) {
    throw InputError(
        fmt::format("marker \"{}\" has {}, which no cell has; mesh it to match the cells, or if "
                    "some are missing, in Gmsh put the whole domain in physical groups; {}",
                    marker.name, describe(mesh_, key), way_out));
  }
  if (!is_wall) return;
  throw InputError(fmt::format(
      "marker \"{}\" cannot be a wall: {} is not on the mesh's boundary; give each side of a thin "
      "wall its own nodes, as Gmsh's Crack plugin does, or {}",
      marker.name, describe(mesh_, key), way_out));
}

std::vector<BoundaryFace> Boundary::geometry() const {
  std::vector<BoundaryFace> result;
  result.reserve(faces_.size());
  for (const CellFace& face : faces_) result.push_back(geometry_of(cells_[face.cell], face));
  return result;
}

std::string Boundary::name_side(int face) const {
  const int marker = faces_[face].marker;
  return marker < 0 ? "unmarked" : fmt::format("marked \"{}\"", mesh_.markers[marker].name);
}

void Boundary::check_seams() const {
  const std::vector<BoundaryFace> all = geometry();
  const std::vector<Contact> contacts = find_contacts(mesh_, all);
  if (contacts.empty()) return;
  // Merging is advised only if it closes every seam.
  const auto lasting = std::ranges::find_if_not(contacts, [&](const Contact& contact) {
    return !all[contact.other].is_wall &&
           !twin_points(mesh_, all[contact.far_field], all[contact.other]).empty();
  });
  const bool can_merge = lasting == contacts.end();
  const auto [face, other] = can_merge ? contacts.front() : *lasting;
  const std::string place = describe(mesh_, faces_[face].key);
  if (all[other].is_wall) {
    throw InputError(fmt::format(
        "{} is a wall on the side that is {}, but far field on the side that is {}; mark both "
        "sides of a thin wall, and name both in `wall`",
        place, name_side(other), name_side(face)));
  }
  throw InputError(fmt::format(
      "the mesh has a seam, which would be far field inside the flow: the cells on the two sides "
      "of {} have {}; {}, or for a thin wall name both sides in `wall` (one is {}, the other {})",
      place, can_merge ? "coincident nodes instead of shared ones" : "faces that do not match",
      can_merge ? "to join all such nodes set `merge_nodes`" : "mesh them with shared faces",
      name_side(face), name_side(other)));
}

std::vector<int> Boundary::heirs_across_seams() const {
  std::vector<int> heirs(mesh_.point_count());
  std::iota(heirs.begin(), heirs.end(), 0);
  const auto root_of = [&](int point) {
    while (heirs[point] != point) point = heirs[point] = heirs[heirs[point]];
    return point;
  };
  const std::vector<BoundaryFace> all = geometry();
  for (const auto [face, other] : find_contacts(mesh_, all)) {
    if (all[other].is_wall) continue;
    const std::vector<int> twins = twin_points(mesh_, all[face], all[other]);
    for (std::size_t place = 0; place < twins.size(); ++place) {
      const int own = root_of(all[face].points.corners[place]);
      const int twin = root_of(twins[place]);
      heirs[std::max(own, twin)] = std::min(own, twin);
    }
  }
  for (int point = 0; point < std::ssize(heirs); ++point) heirs[point] = root_of(point);
  return heirs;
}

}  // namespace scfree::euler
