#include "patterns/mesh/fixed_case.hpp"

#include <scfree/detail/case_data.hpp>
#include <scfree/scfree.hpp>

namespace scfree::cases {
namespace {

SCFREE_FUNCTION(flow, (Ends<float> level, InOut<float> width, Add<float> inflow, Sum<float> moved),
                {
                  const float amount = width[0] * (level[0][0] - level[1][1]);
                  inflow[0][0] -= amount;
                  inflow[1][0] += select(amount > 0, amount, 1.0f);
                  width[0] += 1;
                  emit(moved, 0, abs(amount));
                });

SCFREE_FUNCTION(settle, (In<float> inflow, InOut<float> level, Max<float> highest), {
  level[1] = level[0] + inflow[0];
  emit(highest, 0, level[1]);
});

/// Node 0 is a hub.
std::vector<double> run_mesh(Runtime& runtime, int scale) {
  const int nodes = 1201 * scale;
  std::vector<int> ends;
  for (int node = 1; node < nodes; ++node) {
    for (int step = 0; step <= node % 5; ++step)
      ends.insert(ends.end(), {node, (node + 1 + 13 * step) % nodes});
    if (node < 700) ends.insert(ends.end(), {0, node});
  }
  const Mesh mesh(runtime, nodes, ends, {.partition = Partition::degree});
  Nodes<float, 2> level(mesh, detail::whole_numbers<float>(2 * mesh.nodes(), 16));
  Edges<float> width(mesh, detail::whole_numbers<float>(mesh.edges(), 4, 1));
  Nodes<float> inflow(mesh);
  std::vector<double> moved(1);
  std::vector<float> highest(1);
  over_edges(mesh, flow, level, width, inflow, moved);
  over_nodes(mesh, settle, inflow, level, highest);
  return detail::joined_results(level.gather(), width.gather(), moved, highest);
}

}  // namespace
}  // namespace scfree::cases

const scfree::FixedCase scfree::detail::mesh_case{"mesh", cases::run_mesh};
