// Gmsh's numbers for its types of element.
#pragma once

#include <array>
#include <cstdint>

#include "io/mesh/cell_mesh.hpp"

namespace scfree::io {

/// An element's corners come first among its nodes.
struct GmshType {
  int number;
  Shape shape;
  int nodes;
};

/// Of every order that Gmsh makes, with and without inner nodes, by ascending number.
inline constexpr auto gmsh_types = [] {
  using enum Shape;
  return std::to_array<GmshType>({{1, line, 2},
                                  {2, triangle, 3},
                                  {3, quadrilateral, 4},
                                  {4, tetrahedron, 4},
                                  {5, hexahedron, 8},
                                  {8, line, 3},
                                  {9, triangle, 6},
                                  {10, quadrilateral, 9},
                                  {11, tetrahedron, 10},
                                  {12, hexahedron, 27},
                                  {16, quadrilateral, 8},
                                  {17, hexahedron, 20},
                                  {20, triangle, 9},
                                  {21, triangle, 10},
                                  {22, triangle, 12},
                                  {23, triangle, 15},
                                  {24, triangle, 15},
                                  {25, triangle, 21},
                                  {26, line, 4},
                                  {27, line, 5},
                                  {28, line, 6},
                                  {29, tetrahedron, 20},
                                  {30, tetrahedron, 35},
                                  {31, tetrahedron, 56},
                                  {32, tetrahedron, 22},
                                  {33, tetrahedron, 28},
                                  {36, quadrilateral, 16},
                                  {37, quadrilateral, 25},
                                  {38, quadrilateral, 36},
                                  {39, quadrilateral, 12},
                                  {40, quadrilateral, 16},
                                  {41, quadrilateral, 20},
                                  {42, triangle, 28},
                                  {43, triangle, 36},
                                  {44, triangle, 45},
                                  {45, triangle, 55},
                                  {46, triangle, 66},
                                  {47, quadrilateral, 49},
                                  {48, quadrilateral, 64},
                                  {49, quadrilateral, 81},
                                  {50, quadrilateral, 100},
                                  {51, quadrilateral, 121},
                                  {52, triangle, 18},
                                  {53, triangle, 21},
                                  {54, triangle, 24},
                                  {55, triangle, 27},
                                  {56, triangle, 30},
                                  {57, quadrilateral, 24},
                                  {58, quadrilateral, 28},
                                  {59, quadrilateral, 32},
                                  {60, quadrilateral, 36},
                                  {61, quadrilateral, 40},
                                  {62, line, 7},
                                  {63, line, 8},
                                  {64, line, 9},
                                  {65, line, 10},
                                  {66, line, 11},
                                  {71, tetrahedron, 84},
                                  {72, tetrahedron, 120},
                                  {73, tetrahedron, 165},
                                  {74, tetrahedron, 220},
                                  {75, tetrahedron, 286},
                                  {79, tetrahedron, 34},
                                  {80, tetrahedron, 40},
                                  {81, tetrahedron, 46},
                                  {82, tetrahedron, 52},
                                  {83, tetrahedron, 58},
                                  {92, hexahedron, 64},
                                  {93, hexahedron, 125},
                                  {94, hexahedron, 216},
                                  {95, hexahedron, 343},
                                  {96, hexahedron, 512},
                                  {97, hexahedron, 729},
                                  {98, hexahedron, 1000},
                                  {99, hexahedron, 32},
                                  {100, hexahedron, 44},
                                  {101, hexahedron, 56},
                                  {102, hexahedron, 68},
                                  {103, hexahedron, 80},
                                  {104, hexahedron, 92},
                                  {105, hexahedron, 104},
                                  {137, tetrahedron, 16}});
}();

inline constexpr int gmsh_point = 15;

constexpr bool is_gmsh_prism(std::int64_t type) {
  return type == 6 || type == 13 || type == 18 || type == 90 || type == 91 ||
         (type >= 106 && type <= 117);
}

constexpr bool is_gmsh_pyramid(std::int64_t type) {
  return type == 7 || type == 14 || type == 19 || (type >= 118 && type <= 131);
}

}  // namespace scfree::io
