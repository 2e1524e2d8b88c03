#pragma once

#include <filesystem>

#include "io/irregular/cell_mesh.hpp"

namespace scfree::io {

/// Reads an SU2 mesh, or a Gmsh 2.2 or 4.1 ASCII mesh, whichever the content is. The result has a
/// cell or more, finite points, corners in range and markers of distinct names. Throws
/// `InputError`.
CellMesh read_mesh(const std::filesystem::path& path);

}  // namespace scfree::io
