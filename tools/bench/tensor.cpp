// Times separated transforms from submit to postprocess. The SCFREE_ variables choose the workers.
#include <iterator>

#include "solvers/tensor/transform.hpp"
#include "tensor_work.hpp"
#include "timing.hpp"
#include "workers.hpp"

namespace scfree::bench {
namespace {

/// Tasks take turns with tensors that together have about this many values.
constexpr Index distinct_values = Index{1} << 24;

void measure(int dimensions, int edge, double gigaflops) {
  Runtime runtime;
  Batcher batcher(runtime);
  const tensor::Shape shape{dimensions, edge, tensor_terms};
  const tensor::Transform transform(batcher, shape);
  const auto tasks = static_cast<int>(std::ceil(gigaflops * 1e9 / tensor_flops(dimensions, edge)));

  std::vector<double> matrices;
  for (int axis = 0; axis < dimensions; ++axis)
    std::ranges::copy(tensor_values(long{tensor_terms} * edge * edge, axis),
                      std::back_inserter(matrices));
  const tensor::Factors factors(edge, matrices, false);
  std::vector<Shared<double>> tensors;
  for (int t = 0; t < tasks && t * shape.size() < distinct_values; ++t)
    tensors.emplace_back(tensor_values(shape.size(), 10 + t));

  const auto all_terms = [dimensions](std::span<tensor::Term> terms) {
    for (int term = 0; term < tensor_terms; ++term) {
      terms[term].weight = 1;
      for (int axis = 0; axis < dimensions; ++axis)
        terms[term].factors[axis] = axis * tensor_terms + term;
    }
  };
  double answer = 0;
  const double seconds = median_seconds_of([&] {
    for (int task = 0; task < tasks; ++task) {
      transform.submit(tensors[(tasks - 1 - task) % tensors.size()], factors, all_terms,
                       [&answer, is_last = task == tasks - 1](std::span<const double> result) {
                         if (is_last) answer = tensor_checksum(result);
                       });
    }
    batcher.wait();
  });
  fmt::print("{{\"rate\": {:.5g}, \"device_share\": {:.3f}, \"answer\": [{}]}}\n",
             tensor_flops(dimensions, edge) * tasks / seconds / 1e9, device_share(runtime), answer);
}

}  // namespace
}  // namespace scfree::bench

int main(int argc, char** argv) {
  using namespace scfree::bench;
  return run_program(
      "bench_tensor DIMENSIONS EDGE GIGAFLOPS", argc, argv, [](const auto& arguments) {
        measure(std::stoi(arguments[0]), std::stoi(arguments[1]), std::stod(arguments[2]));
      });
}
