#include "solvers/tensor/fixed_case.hpp"

#include <scfree/detail/case_data.hpp>

#include "solvers/tensor/transform.hpp"

namespace scfree::tensor {
namespace {

std::vector<double> run_case(Runtime& runtime, int scale) {
  constexpr Shape shape{.dimensions = 3, .edge = 10, .max_terms = 3};
  constexpr int matrices = 5;
  const int tasks = 17 * scale;
  const Factors factors(shape.edge,
                        detail::whole_numbers<double>(Index{matrices} * shape.edge * shape.edge, 5),
                        false);
  const Shared<double> tensors(detail::whole_numbers<double>(2 * shape.size(), 9, 1));
  std::vector<double> results(tasks * shape.size());
  Batcher batcher(runtime, {.buffer_bytes = 1 << 26, .cache_bytes = 1 << 20});
  const Transform transform(batcher, shape);
  for (int task = 0; task < tasks; ++task) {
    const auto choose_terms = [task](std::span<Term> terms) {
      for (int i = 0; i <= task % 3; ++i) {
        terms[i] = {.weight = i + 1.0,
                    .tensor = static_cast<short>(i % 2),
                    .corner = static_cast<short>(i * task % 9),
                    .ranks = {},
                    .factors = {task % matrices, (task + i) % matrices, i}};
      }
    };
    transform.submit(tensors, factors, choose_terms, [&, task](std::span<const double> result) {
      std::ranges::copy(result, &results[task * result.size()]);
    });
  }
  batcher.wait();
  return results;
}

}  // namespace

const FixedCase fixed_case{"tensor transform", run_case, true};

}  // namespace scfree::tensor
