#include "solvers/euler/scheme.hpp"

#include <algorithm>
#include <cmath>

#include "solvers/euler/cell_geometry.hpp"

namespace scfree::euler {
namespace {

using Symmetric = std::array<Vector, 3>;

double trace(const Symmetric& matrix) { return matrix[0][0] + matrix[1][1] + matrix[2][2]; }

/// A bound on the largest eigenvalue over the trace, under 8% high: that of the 16th power is
/// below its trace.
double largest_share(Symmetric matrix) {
  constexpr int squarings = 4;
  const double scale = 1 / trace(matrix);
  for (Vector& row : matrix) row = scale * row;
  for (int i = 0; i < squarings; ++i) {
    const Symmetric root = matrix;
    for (int row = 0; row < 3; ++row) {
      for (int column = 0; column < 3; ++column) matrix[row][column] = dot(root[row], root[column]);
    }
  }
  double bound = trace(matrix);
  for (int i = 0; i < squarings; ++i) bound = std::sqrt(bound);
  return std::min(1.0, bound);
}

}  // namespace

std::vector<double> sheltered_areas(const Dual& dual) {
  // A wave along k meets the area Σ|n·k|. By Cauchy and Schwarz its square is at most the trace
  // of Σ n nᵀ/|n| times that matrix's largest eigenvalue.
  std::vector<Symmetric> sums(dual.node_count());
  for (Index edge = 0; edge < dual.edge_count(); ++edge) {
    const Vector normal = vector_at(dual.normals, dual.dimensions, edge);
    const double area = std::sqrt(dot(normal, normal));
    if (area == 0) continue;
    for (const int node : {dual.ends[2 * edge], dual.ends[2 * edge + 1]}) {
      for (int row = 0; row < 3; ++row) {
        sums[node][row] = sums[node][row] + normal[row] / area * normal;
      }
    }
  }
  std::vector<double> areas(sums.size());
  std::ranges::transform(sums, areas.begin(), [](const Symmetric& sum) {
    return trace(sum) > 0 ? trace(sum) * (1 - std::sqrt(largest_share(sum))) : 0;
  });
  return areas;
}

}  // namespace scfree::euler
