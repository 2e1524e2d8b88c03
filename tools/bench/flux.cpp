// Times the planning of a mesh, and a loop over its edges. The SCFREE_ variables choose the
// workers.
#include <optional>

#include <scfree/scfree.hpp>

#include "flux_work.hpp"
#include "workers.hpp"

namespace scfree::bench {

SCFREE_LANE_FUNCTION(rusanov, (Ends<double> q, In<double> n, Add<double> residual), {
  const Double area = sqrt(fma(n[0], n[0], fma(n[1], n[1], n[2] * n[2])));
  Double speed[2];
  Double flux[2][5];
  for (int end = 0; end < 2; ++end) {
    const Double volume = 1 / q[end][0];
    const Double squared =
        fma(q[end][1], q[end][1], fma(q[end][2], q[end][2], q[end][3] * q[end][3]));
    const Double pressure = 0.4 * fma(-0.5 * volume, squared, q[end][4]);
    flux[end][0] = fma(q[end][1], n[0], fma(q[end][2], n[1], q[end][3] * n[2]));
    const Double across = flux[end][0] * volume;
    for (int k = 1; k < 4; ++k) flux[end][k] = fma(q[end][k], across, pressure * n[k - 1]);
    flux[end][4] = (q[end][4] + pressure) * across;
    speed[end] = fma(sqrt(1.4 * pressure * volume), area, abs(across));
  }
  const Double fastest = max(speed[0], speed[1]);
  for (int k = 0; k < 5; ++k) {
    const Double mean = 0.5 * fma(fastest, q[0][k] - q[1][k], flux[0][k] + flux[1][k]);
    residual[0][k] += mean;
    residual[1][k] -= mean;
  }
});

namespace {

void measure(const FluxWork& work) {
  Runtime runtime;
  std::optional<Mesh<2>> planned;
  const double planning = seconds_of([&] {
    planned.emplace(runtime, work.nodes, work.ends, MeshOptions{.coordinates = work.coordinates});
  });
  const Mesh<2>& mesh = planned.value();
  const double start = now();
  const Nodes<double, 5> state(mesh, work.state);
  const Edges<double, 3> normals(mesh, work.normals);
  Nodes<double, 5> residual(mesh);
  const double loading = now() - start;

  over_edges(mesh, rusanov, state, normals, residual);
  const std::vector<double> first = residual.gather();
  constexpr int loops = 10;
  const double seconds = median_seconds_of([&] {
    for (int loop = 0; loop < loops; ++loop) over_edges(mesh, rusanov, state, normals, residual);
  });
  const double share = device_share(runtime);
  if (runtime.cluster().rank() > 0) return;
  fmt::print(
      R"({{"rate": {:.4g}, "planning": {:.3g}, "loading": {:.3g}, "device_share": {:.3f}, "answer": [{}]}})"
      "\n",
      work.rate(seconds / loops), planning, loading, share,
      fmt::join(std::span(first).subspan(5 * work.sampled_node(), 5), ", "));
}

}  // namespace
}  // namespace scfree::bench

int main(int argc, char** argv) {
  using namespace scfree::bench;
  return run_program("bench_flux SIDE lattice|shuffled", argc, argv,
                     [](const auto& arguments) { measure(FluxWork(arguments)); });
}
