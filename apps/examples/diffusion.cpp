// Heat spreads along the edges of a ring, from one hot node.
#include <iostream>
#include <vector>

#include <scfree/scfree.hpp>

SCFREE_FUNCTION(conduct, (Ends<double> heat, Add<double> gain), {
  const double flow = (heat[0][0] - heat[1][0]) / 4;
  gain[0][0] -= flow;
  gain[1][0] += flow;
});
SCFREE_FUNCTION(warm, (InOut<double> heat, InOut<double> gain),
                { heat[0] += gain[0], gain[0] = 0; });

int main() {
  scfree::Runtime runtime;
  const scfree::Mesh ring(runtime, 5, std::vector{0, 1, 1, 2, 2, 3, 3, 4, 4, 0});
  scfree::Nodes<double> heat(ring, std::vector{64.0, 0.0, 0.0, 0.0, 0.0});
  scfree::Nodes<double> gain(ring);
  for (int step = 0; step < 2; ++step) {
    scfree::over_edges(ring, conduct, heat, gain);
    scfree::over_nodes(ring, warm, heat, gain);
  }
  for (const double value : heat.gather()) std::cout << value << ' ';
}
