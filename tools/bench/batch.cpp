// Times tasks that only pass a number on, from submit to postprocess. The SCFREE_ variables choose
// the workers.
#include <numeric>

#include <scfree/scfree.hpp>

#include "timing.hpp"
#include "workers.hpp"

namespace scfree::bench {

SCFREE_FUNCTION(pass_on, (In<int> given, Out<int> passed), { passed[0] = given[0]; });

namespace {

void measure(int tasks) {
  Runtime runtime;
  Batcher batcher(runtime);
  const auto kind = task_kind(batcher, pass_on, Columns{1}, Columns{1});
  std::vector<int> results(tasks);
  const double seconds = median_seconds_of([&] {
    for (int task = 0; task < tasks; ++task) {
      kind.submit([task](auto given) { given[0] = task; },
                  [result = &results[task]](auto passed) { *result = passed[0]; });
    }
    batcher.wait();
  });
  if (std::accumulate(results.begin(), results.end(), 0L) != tasks * (tasks - 1L) / 2)
    throw std::runtime_error("some tasks gave a wrong result");
  fmt::print("{{\"rate\": {:.4g}, \"device_share\": {:.3f}}}\n", tasks / seconds / 1e6,
             device_share(runtime));
}

}  // namespace
}  // namespace scfree::bench

int main(int argc, char** argv) {
  using namespace scfree::bench;
  return run_program("bench_batch TASKS", argc, argv,
                     [](const auto& arguments) { measure(std::stoi(arguments[0])); });
}
