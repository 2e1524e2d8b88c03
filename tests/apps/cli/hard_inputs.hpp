// Input files on which a difference in rounding, or in the order of a sum, shows in the result.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>
#include <random>
#include <span>
#include <string>
#include <vector>

#include "apps/euler/meshes.hpp"
#include "apps/io/table_fixtures.hpp"

namespace scfree::test {

struct InputFile {
  std::string description;
  std::string name;
  std::string contents;
};

enum class Spread {
  overlapping,  ///< Standard normal, so that every cluster overlaps the others.
  tied,         ///< On a coarse lattice, or one place off it.
  wide_ranged,  ///< Most rows are near 1, and a few up to a million times as far.
  tiny,         ///< So small that their squares are subnormal.
  subnormal,    ///< Subnormal, but for a few.
};

/// A .npy of `T` with these extents.
template <class T>
InputFile hard_array(Spread kind, std::span<const int> extents) {
  using Limits = std::numeric_limits<T>;
  std::mt19937_64 random(1);
  std::normal_distribution<double> normal;
  const auto one_in = [&](unsigned count) { return random() % count == 0; };
  double row_scale = 1;
  const auto draw = [&]() -> double {
    const double value = normal(random);
    if (kind == Spread::wide_ranged) return value * row_scale;
    if (kind == Spread::tiny) return value * std::sqrt(Limits::denorm_min());
    if (kind == Spread::subnormal) return one_in(50) ? value : value * (Limits::min() / 64);
    if (kind == Spread::overlapping) return value;
    const T on_lattice = std::rint(value * 2) * T(0.1);
    return one_in(8) ? std::nextafter(on_lattice, Limits::infinity()) : on_lattice;
  };
  std::vector<T> values(std::reduce(extents.begin(), extents.end(), 1, std::multiplies{}));
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (i % extents.back() == 0)
      row_scale = one_in(64) ? std::ldexp(1.0, static_cast<int>(random() % 21)) : 1;
    values[i] = static_cast<T>(draw());
  }
  constexpr std::array names{"overlapping", "tied", "wide-ranged", "tiny", "subnormal"};
  return {
      fmt::format("{} {} f{}", fmt::join(extents, "x"), names.at(static_cast<int>(kind)),
                  8 * sizeof(T)),
      "in.npy",
      io::test::npy(fmt::format("<f{}", sizeof(T)), fmt::format("({})", fmt::join(extents, ", ")),
                    {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)})};
}

/// Edges whose ends crowd at the low vertices, and a hub that half of all vertices link to.
inline InputFile graph_with_hubs(int vertices) {
  std::mt19937_64 random(1);
  const auto draw = [&] { return random() % (1 + random() % (1 + random() % vertices)); };
  std::string text;
  for (int vertex = 0; vertex < vertices; vertex += 2) text += fmt::format("{} 7\n", vertex);
  for (int edge = 0; edge < 6 * vertices; ++edge) {
    const auto source = draw();
    text += fmt::format("{} {}\n", source, draw());
  }
  return {"hubs", "in.txt", text};
}

/// A cubic lattice in a box of 16.8. Half of the atoms are shaken, and some lie boxes
/// away. The others have pairs whose distances are multiples of 1.05, to rounding.
inline InputFile shaken_lattice() {
  constexpr int side = 16;
  constexpr double spacing = 1.05;
  std::mt19937_64 random(1);
  std::uniform_real_distribution shift(-0.08, 0.08);
  std::string text = fmt::format("{}\n\n", side * side * side);
  for (int atom = 0; atom < side * side * side; ++atom) {
    const bool shaken = random() % 2 == 0;
    text += "Ar";
    for (const int place : {atom % side, atom / side % side, atom / side / side}) {
      const int boxes_away = atom % 37 == 0 ? -3 : 0;
      text +=
          fmt::format(" {}", (place + boxes_away * side) * spacing + (shaken ? shift(random) : 0));
    }
    text += '\n';
  }
  return {"a shaken lattice", "in.xyz", text};
}

/// An SU2 box of jittered triangles or tetrahedra, which grow ten thousandfold from the side "y0".
inline InputFile graded_mesh(int dimensions) {
  const bool flat = dimensions == 2;
  const io::CellMesh mesh = flat ? euler::test::box(io::Shape::triangle, {50, 40, 0}, 0.2)
                                 : euler::test::box(io::Shape::tetrahedron, {11, 14, 9}, 0.1);
  const auto list = [](const io::Cells& cells, int corners) {
    constexpr std::array type_by_corners{0, 0, 3, 5, 10};
    std::string lines = fmt::format("{}\n", cells.shapes.size());
    for (auto first = cells.corners.begin(); first != cells.corners.end(); first += corners)
      lines += fmt::format("{} {}\n", type_by_corners.at(corners),
                           fmt::join(first, first + corners, " "));
    return lines;
  };
  std::string text = fmt::format("NDIME= {}\nNELEM= {}NPOIN= {}\n", dimensions,
                                 list(mesh.cells, dimensions + 1), mesh.points.size() / dimensions);
  for (std::size_t i = 0; i < mesh.points.size(); ++i) {
    const double value = mesh.points[i];
    const auto axis = static_cast<int>(i % dimensions);
    text += fmt::format("{}{}", axis == 1 ? std::pow(1e4, value - 1) : value,
                        axis + 1 < dimensions ? ' ' : '\n');
  }
  text += fmt::format("NMARK= {}\n", mesh.markers.size());
  for (const io::Marker& marker : mesh.markers)
    text += fmt::format("MARKER_TAG= {}\nMARKER_ELEMS= {}", marker.name,
                        list(marker.faces, dimensions));
  return {fmt::format("a graded {}-D mesh", dimensions), "in.su2", text};
}

}  // namespace scfree::test
