#include "solvers/euler/example_mesh.hpp"

#include <fmt/format.h>

#include <cmath>
#include <complex>
#include <numbers>

#include <scfree/error.hpp>

namespace scfree::euler {
namespace {

using Complex = std::complex<double>;

constexpr int min_size = 16;
constexpr int max_size = 1 << 16;
/// The far field's radius over the wall's, in the plane where both are nearly circles.
constexpr double radius_ratio = 75;
/// The first layer's share of the logarithm of that ratio, over the mean layer's.
constexpr double first_layer = 0.25;

// Kármán and Trefftz's conformal map opens the airfoil into nearly the unit circle. One of its
// poles is the trailing edge, and the other lies half the nose's radius inside the nose.
constexpr double nose_pole = 0.0079;
constexpr double trailing_angle = 0.2887;
constexpr double power = 2 - trailing_angle / std::numbers::pi;

Complex to_circle(Complex z) {
  const Complex w = std::pow((z - 1.0) / (z - nose_pole), 1 / power);
  return (1.0 + w) / (1.0 - w);
}

Complex from_circle(Complex zeta) {
  const Complex w = std::pow((zeta - 1.0) / (zeta + 1.0), power);
  return (1.0 - nose_pole * w) / (1.0 - w);
}

/// Anticlockwise from the trailing edge, which the last coefficient closes.
Complex wall_point(int index, int size) {
  if (index == 0) return 1;
  const double x = (1 + std::cos(2 * std::numbers::pi * index / size)) / 2;
  const double y =
      0.6 * (0.2969 * std::sqrt(x) - x * (0.1260 + x * (0.3516 - x * (0.2843 - x * 0.1036))));
  return {x, 2 * index < size ? y : -y};
}

io::Marker ring(std::string name, int first, int size) {
  io::Marker marker{std::move(name), {std::vector(size, io::Shape::line), {}}};
  for (int i = 0; i < size; ++i) {
    marker.faces.corners.push_back(first + i);
    marker.faces.corners.push_back(first + (i + 1) % size);
  }
  return marker;
}

}  // namespace

io::CellMesh airfoil_mesh(int size) {
  if (size < min_size || size > max_size) {
    throw InputError(fmt::format("the example airfoil takes {} to {} points round its wall, not {}",
                                 min_size, max_size, size));
  }
  const int layers = size / 4;
  io::CellMesh mesh;
  mesh.points.resize(Index{2} * size * (layers + 1));
  for (int i = 0; i < size; ++i) {
    const Complex wall = wall_point(i, size);
    const Complex opened = to_circle(wall);
    for (int layer = 0; layer <= layers; ++layer) {
      const double share = static_cast<double>(layer) / layers;
      const double radius = std::pow(radius_ratio, share * std::lerp(first_layer, 1.0, share));
      const Complex point = layer == 0 ? wall : from_circle(radius * opened);
      const Index index = layer * size + i;
      mesh.points[2 * index] = point.real();
      mesh.points[2 * index + 1] = point.imag();
    }
  }
  mesh.cells.shapes.assign(layers * size, io::Shape::quadrilateral);
  mesh.cells.corners.reserve(4 * mesh.cells.shapes.size());
  for (int first = 0; first < layers * size; first += size) {
    for (int i = 0; i < size; ++i) {
      const int here = first + i;
      const int next = first + (i + 1) % size;
      mesh.cells.corners.insert(mesh.cells.corners.end(), {here, here + size, next + size, next});
    }
  }
  mesh.markers = {ring("airfoil", 0, size), ring("farfield", layers * size, size)};
  return mesh;
}

}  // namespace scfree::euler
