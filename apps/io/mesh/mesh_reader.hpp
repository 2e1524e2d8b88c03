#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "io/mesh/cell_mesh.hpp"
#include "io/omission.hpp"

namespace scfree::io {

struct MeshFile {
  CellMesh mesh;
  double attack_offset = 0;  ///< The degrees that SU2's AOA_OFFSET adds to the angle of attack.
  std::vector<Omission> omissions{};
};

/// Reads an SU2 mesh, or a Gmsh 2.2 or 4.1 mesh, whichever the content is. The mesh has a cell or
/// more, finite points, corners in range and markers of distinct names. A higher-order mesh keeps
/// only the corners of its elements. Throws `InputError`.
MeshFile read_mesh(const std::filesystem::path& path, const std::string& encoding = "");

}  // namespace scfree::io
