// The mesh that the driver runs on when it is given none.
#pragma once

#include "io/mesh/cell_mesh.hpp"

namespace scfree::euler {

inline constexpr int default_airfoil_size = 128;

/// An O-mesh of quadrilaterals round a NACA 0012 from (0, 0) to (1, 0), out to about 20 chords.
/// It has `size` points round the wall, `size / 4` layers of cells, and the markers "airfoil" and
/// "farfield". Throws `InputError` unless `size` is from 16 to 65,536.
io::CellMesh airfoil_mesh(int size);

}  // namespace scfree::euler
