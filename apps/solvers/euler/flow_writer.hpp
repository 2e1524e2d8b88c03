// A solution, and the files that hold it.
#pragma once

#include <filesystem>
#include <vector>

#include "io/mesh/cell_mesh.hpp"

namespace scfree::euler {

/// The values at each point of a mesh.
struct Flow {
  std::vector<double> density;
  std::vector<double> velocity;  ///< The mesh's `dimensions` components for each.
  std::vector<double> pressure;
};

/// Throws `Error` unless `flow` has the values of every point of `mesh`.
void check_flow_fits(const io::CellMesh& mesh, const Flow& flow);

/// Throws `InputError` unless `write_flow` could write `path`: `.vtu` or `.csv`, in a folder that
/// exists and is writable. The driver calls it before it computes.
void check_flow_output(const std::filesystem::path& path);

/// Writes the points with their density, velocity, pressure and Mach number, whole or not at all.
/// A `.csv` has a row for each, and a `.vtu` the cells too, all with positive volume. Throws as the
/// two checks do; every later failure is an `Error`.
void write_flow(const std::filesystem::path& path, const io::CellMesh& mesh, const Flow& flow);

}  // namespace scfree::euler
