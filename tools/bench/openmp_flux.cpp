// The peer of bench_flux on the CPU: an OpenMP loop over the edges, with atomic updates.
#include <cmath>

#include "flux_work.hpp"

namespace scfree::bench {
namespace {

using Index = std::int64_t;

void add_fluxes(const FluxWork& work, double* residual) {
  const Index edges = std::ssize(work.ends) / 2;
#pragma omp parallel for
  for (Index edge = 0; edge < edges; ++edge) {
    const std::array<Index, 2> rows{5 * Index{work.ends[2 * edge]},
                                    5 * Index{work.ends[2 * edge + 1]}};
    const double* n = &work.normals[3 * edge];
    const double area = std::sqrt(n[0] * n[0] + n[1] * n[1] + n[2] * n[2]);
    std::array<double, 5> sum{};
    double fastest = 0;
    for (const Index row : rows) {
      const double* q = &work.state[row];
      const double volume = 1 / q[0];
      const double pressure =
          0.4 * (q[4] - 0.5 * volume * (q[1] * q[1] + q[2] * q[2] + q[3] * q[3]));
      const double mass = q[1] * n[0] + q[2] * n[1] + q[3] * n[2];
      const double across = mass * volume;
      sum[0] += mass;
      for (int k = 1; k < 4; ++k) sum[k] += q[k] * across + pressure * n[k - 1];
      sum[4] += (q[4] + pressure) * across;
      fastest = std::max(fastest, std::abs(across) + std::sqrt(1.4 * pressure * volume) * area);
    }
    for (int k = 0; k < 5; ++k)
      sum[k] = 0.5 * (sum[k] + fastest * (work.state[rows[0] + k] - work.state[rows[1] + k]));
    for (int k = 0; k < 5; ++k) {
#pragma omp atomic
      residual[rows[0] + k] += sum[k];
#pragma omp atomic
      residual[rows[1] + k] -= sum[k];
    }
  }
}

void measure(const FluxWork& work) {
  std::vector<double> residual(work.state.size());
  add_fluxes(work, residual.data());
  const std::string answer =
      fmt::format("{}", fmt::join(std::span(residual).subspan(5 * work.sampled_node(), 5), ", "));
  const double seconds = median_seconds_of([&] { add_fluxes(work, residual.data()); });
  fmt::print("{{\"rate\": {:.4g}, \"answer\": [{}]}}\n", work.rate(seconds), answer);
}

}  // namespace
}  // namespace scfree::bench

int main(int argc, char** argv) {
  using namespace scfree::bench;
  return run_program("bench_openmp_flux SIDE lattice|shuffled", argc, argv,
                     [](const auto& arguments) { measure(FluxWork(arguments)); });
}
