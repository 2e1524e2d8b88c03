#include "solvers/euler/oriented_cells.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include <scfree/error.hpp>

#include <scfree/detail/parallel_for.hpp>

namespace scfree::euler {
namespace {

/// The volume that rounding alone can give a flat cell: its surface times the uncertainty of a
/// coordinate. A thin cell of a boundary layer is far above it.
double volume_noise(const Cell& cell, const Vector& origin) {
  double surface = 0;
  double farthest = 0;
  for (const Face& face : cell.faces) {
    const Vector area = cell.boundary_area(face, 0);
    surface += face.size * length_of(area);
  }
  for (std::size_t corner = 0; corner < cell.points.size(); ++corner) {
    for (const double x : origin + cell.corners[corner]) farthest = std::max(farthest, std::abs(x));
  }
  return 2 * std::numeric_limits<double>::epsilon() * farthest * surface;
}

}  // namespace

Cell::Cell(const io::CellMesh& mesh, io::Shape shape, const int* first_point, int orientation)
    : points(first_point, io::corner_count(shape)), faces(faces_of(shape)), sign(orientation) {
  const Vector origin = point_of(mesh, points[0]);
  for (std::size_t corner = 0; corner < points.size(); ++corner) {
    corners[corner] = point_of(mesh, points[corner]) - origin;
    centre = centre + corners[corner];
  }
  centre = 1.0 / points.size() * centre;
}

Vector Cell::centre_of(const Face& face) const {
  Vector sum{};
  for (int place = 0; place < face.size; ++place) sum = sum + corners[face.corners[place]];
  return 1.0 / face.size * sum;
}

Vector Cell::dual_area(const Face& face, int place) const {
  const Vector middle = 0.5 * (corners[face.corners[place]] + corners[face.after(place)]);
  if (face.size == 2) return cross(centre - middle, {0, 0, sign});
  return sign / 2 * cross(centre - middle, centre_of(face) - middle);
}

Vector Cell::boundary_area(const Face& face, int place) const {
  if (face.size == 2) {
    return cross(corners[face.corners[1]] - corners[face.corners[0]], {0, 0, sign / 2});
  }
  return sign / 4 *
         cross(centre_of(face) - corners[face.corners[place]],
               corners[face.before(place)] - corners[face.after(place)]);
}

double Cell::volume() const {
  // Each part of a dual face is the base of two pyramids, with their tips at the ends of its side.
  double sum = 0;
  for (const Face& face : faces) {
    for (int place = 0; place < side_count(face); ++place) {
      sum += dot(dual_area(face, place), corners[face.after(place)] - corners[face.corners[place]]);
    }
  }
  return sum / (faces[0].size == 2 ? 2 : 3);
}

std::string position_of(const io::CellMesh& mesh, int point) {
  const auto first = mesh.points.begin() + Index{point} * mesh.dimensions;
  return fmt::format("({:g})", fmt::join(first, first + mesh.dimensions, ", "));
}

OrientedCells::OrientedCells(const io::CellMesh& mesh, int threads)
    : mesh_(mesh), starts_{0}, signs_(mesh.cells.shapes.size(), 1) {
  if (signs_.empty()) throw InputError("the mesh has no cells");
  if (!std::in_range<int>(signs_.size())) throw InputError("the mesh has 2^31 cells or more");
  starts_.reserve(signs_.size() + 1);
  for (const io::Shape shape : mesh.cells.shapes) {
    starts_.push_back(starts_.back() + io::corner_count(shape));
  }
  if (starts_.back() != std::ssize(mesh.cells.corners)) {
    throw InputError(fmt::format("the mesh's cells need {} corners, but it lists {}",
                                 starts_.back(), mesh.cells.corners.size()));
  }
  scfree::detail::parallel_for(std::ssize(signs_), threads, [&](Range some) {
    const auto [begin, end] = some;
    for (Index cell = begin; cell < end; ++cell) orient(cell);
  });
  index_by_point();
}

void OrientedCells::orient(int cell) {
  const auto refuse = [&](const std::string& cause) {
    return InputError(fmt::format("cell {} (counted from 0) {}", cell, cause));
  };
  const int dimensions = dimensions_of(mesh_.cells.shapes[cell]);
  if (dimensions != mesh_.dimensions) {
    throw refuse(fmt::format("is {}-D, in a {}-D mesh", dimensions, mesh_.dimensions));
  }
  const int* const first = &mesh_.cells.corners[starts_[cell]];
  const int* const last = first + (starts_[cell + 1] - starts_[cell]);
  const Index points = mesh_.point_count();
  for (const int* point = first; point != last; ++point) {
    if (*point < 0 || *point >= points) {
      throw refuse(fmt::format("has point {}, in a mesh of {} points", *point, points));
    }
  }
  const Cell shape = (*this)[cell];
  const double volume = shape.volume();
  if (!(std::abs(volume) > volume_noise(shape, point_of(mesh_, *first)))) {
    throw refuse(fmt::format("at {} has no {}; remove it, or move its corners apart",
                             position_of(mesh_, *first), dimensions == 2 ? "area" : "volume"));
  }
  for (const int* point = first; point != last; ++point) {
    if (std::find(first, point, *point) == point) continue;
    throw refuse(fmt::format("has the point at {} twice; split it into {}",
                             position_of(mesh_, *point),
                             dimensions == 2 ? "triangles" : "tetrahedra"));
  }
  signs_[cell] = volume > 0 ? 1 : -1;
}

void OrientedCells::index_by_point() {
  const std::vector<int>& corners = mesh_.cells.corners;
  around_starts_.assign(mesh_.point_count() + 1, 0);
  for (const int point : corners) ++around_starts_[point];
  std::partial_sum(around_starts_.begin(), around_starts_.end(), around_starts_.begin());
  around_.resize(corners.size());
  // Each list is filled from its end, which leaves its start behind.
  for (int cell = std::ssize(signs_) - 1; cell >= 0; --cell) {
    for (Index corner = starts_[cell]; corner < starts_[cell + 1]; ++corner) {
      around_[--around_starts_[corners[corner]]] = cell;
    }
  }
}

}  // namespace scfree::euler
