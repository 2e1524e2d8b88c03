// Times StarPU on empty tasks without data, its cheapest kind. STARPU_SCHED chooses its policy.
#include <starpu.h>

#include <array>
#include <numeric>

#include "timing.hpp"

namespace scfree::bench {
namespace {

struct alignas(128) Counter {
  long tasks = 0;
};
using Counters = std::array<Counter, STARPU_NMAXWORKERS>;

void count_task(void** /*buffers*/, void* counters) {
  ++static_cast<Counters*>(counters)->at(starpu_worker_get_id()).tasks;
}

void run_tasks(starpu_codelet& codelet, long tasks) {
  Counters counters;
  for (long i = 0; i < tasks; ++i) {
    starpu_task* task = starpu_task_create();
    task->cl = &codelet;
    task->cl_arg = &counters;
    if (starpu_task_submit(task) != 0) throw std::runtime_error("StarPU refused a task");
  }
  starpu_task_wait_for_all();
  for (const Counter& counter : counters) tasks -= counter.tasks;
  if (tasks != 0) throw std::runtime_error("the tasks did not each run once");
}

void measure(const std::vector<std::string>& /*arguments*/) {
  constexpr long tasks = 100'000;
  if (starpu_init(nullptr) != 0) throw std::runtime_error("StarPU does not start");
  starpu_codelet codelet{};
  starpu_codelet_init(&codelet);
  codelet.cpu_funcs[0] = count_task;
  const double seconds = median_seconds_of([&] { run_tasks(codelet, tasks); });
  fmt::print(R"({{"tasks_per_second": {}, "slots": {}}})"
             "\n",
             tasks / seconds, starpu_cpu_worker_get_count());
  starpu_shutdown();
}

}  // namespace
}  // namespace scfree::bench

int main(int argc, char** argv) {
  return scfree::bench::run_program("bench_starpu", argc, argv, scfree::bench::measure);
}
