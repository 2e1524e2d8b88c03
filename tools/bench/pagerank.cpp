// Times iterations of PageRank in f64 on an R-MAT graph, and writes its edges as pairs of 32-bit
// numbers for the peer. The SCFREE_ variables choose the workers.
#include "solvers/pagerank/pagerank.hpp"

#include <fstream>
#include <thread>

#include "io/graph/graph.hpp"
#include "timing.hpp"
#include "workers.hpp"

namespace scfree::bench {
namespace {

void measure(int scale, const std::string& edge_file) {
  Runtime runtime;
  const io::Graph graph =
      io::rmat_graph(scale, 16, 0, static_cast<int>(std::thread::hardware_concurrency()));
  const double start = now();
  pagerank::Ranking<double> ranking(runtime, graph.vertex_count(), graph.ends);
  const double planning = now() - start - runtime.report().compile_seconds;
  constexpr int iterations = 10;
  const double seconds = median_seconds_of([&] { ranking.iterate({.iterations = iterations}); });
  const double greatest = std::ranges::max(ranking.ranks());
  const double share = device_share(runtime);
  if (runtime.cluster().rank() > 0) return;
  std::ofstream file(edge_file, std::ios::binary);
  file.exceptions(std::ios::failbit | std::ios::badbit);
  file.write(reinterpret_cast<const char*>(graph.ends.data()),
             std::ssize(graph.ends) * Index{sizeof(int)});
  fmt::print(R"({{"rate": {:.4g}, "planning": {:.3g}, "device_share": {:.3f}, "answer": [{}]}})"
             "\n",
             static_cast<double>(graph.edge_count()) * iterations / seconds / 1e9, planning, share,
             greatest);
}

}  // namespace
}  // namespace scfree::bench

int main(int argc, char** argv) {
  using namespace scfree::bench;
  return run_program("bench_pagerank SCALE EDGE_FILE", argc, argv,
                     [](const auto& arguments) { measure(std::stoi(arguments[0]), arguments[1]); });
}
