// The picture of a solution.
#pragma once

#include <span>
#include <string>

#include "solvers/euler/flow_writer.hpp"

namespace scfree::euler {

/// An SVG document of bounded size: the pressure on the plane of `sample_section`, above the
/// history of `residuals`, one for each iteration, on a logarithmic axis. Residuals that are not
/// positive and finite are left out. Throws as `check_flow_fits` does.
std::string flow_svg(const io::CellMesh& mesh, const Flow& flow, std::span<const std::string> walls,
                     std::span<const double> residuals, const std::string& title);

}  // namespace scfree::euler
