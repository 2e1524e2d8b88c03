// Times the mailboxes: with empty tasks, and with tasks of 100 µs against a static loop that does
// the same work without the runtime. The SCFREE_ variables choose either CPU threads or one GPU.
#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#include <CL/opencl.hpp>
#include <cmath>
#include <functional>
#include <numeric>
#include <thread>

#include <scfree/scfree.hpp>

#include "timing.hpp"

namespace scfree::bench {
namespace {

constexpr int gpu_group_size = 256;

SCFREE_FUNCTION(count, (Sum<int> total), { emit(total, 0, 1); });

SCFREE_HELPER(uint, scramble, (uint bits, int rounds), {
  for (int round = 0; round < rounds; ++round) bits = (bits ^ (bits >> 15)) * 0x2c1b3c6dU;
  return bits;
});

SCFREE_FUNCTION(work, (int rounds, Sum<uint> total),
                { emit(total, 0, scramble((uint)element, rounds)); });

constexpr const char* static_kernel = R"(
  __kernel void work(long count, int rounds, __global uint* total) {
    uint sum = 0;
    for (long element = get_global_id(0); element < count; element += get_global_size(0)) {
      uint bits = (uint)element;
      for (int round = 0; round < rounds; ++round) bits = (bits ^ (bits >> 15)) * 0x2c1b3c6dU;
      sum += bits;
    }
    atomic_add(total, sum);
  })";

/// Runs `work` for `elements` on `slots`, split evenly beforehand. Returns the total's low bits.
using StaticLoop = std::function<std::uint32_t(int slots, Index elements, int rounds)>;

std::uint32_t static_loop_on_threads(int slots, Index elements, int rounds) {
  std::vector<std::uint32_t> sums(slots);
  std::vector<std::jthread> threads(slots);
  for (int slot = 0; slot < slots; ++slot) {
    threads[slot] = std::jthread([=, &sums] {
      std::uint32_t sum = 0;
      for (Index i = slot; i < elements; i += slots) sum += scramble(static_cast<uint>(i), rounds);
      sums[slot] = sum;
    });
  }
  threads.clear();
  return std::accumulate(sums.begin(), sums.end(), 0U);
}

StaticLoop static_loop_on_gpu() {
  const cl::Context context(CL_DEVICE_TYPE_GPU);
  const cl::Program program(context, static_kernel, true);
  return [queue = cl::CommandQueue(context), kernel = cl::Kernel(program, "work"),
          buffer = cl::Buffer(context, CL_MEM_READ_WRITE, sizeof(cl_uint))](
             int slots, Index elements, int rounds) mutable {
    cl_uint total = 0;
    queue.enqueueFillBuffer(buffer, total, 0, sizeof total);
    kernel.setArg(0, cl_long{elements});
    kernel.setArg(1, rounds);
    kernel.setArg(2, buffer);
    queue.enqueueNDRangeKernel(kernel, cl::NullRange, std::size_t(slots) * gpu_group_size,
                               gpu_group_size);
    queue.enqueueReadBuffer(buffer, CL_TRUE, 0, sizeof total, &total);
    return total;
  };
}

void measure_empty_tasks() {
  constexpr Index tasks = 4'000'000;
  Runtime runtime({.scheduler = Scheduler::dynamic, .chunk = 1});
  const double seconds = median_seconds_of([&] {
    Index total = 0;
    reduce(runtime, count, tasks, total);
    if (total != tasks) throw std::runtime_error("the tasks did not each run once");
  });
  const WorkerReport worker = runtime.report().workers.back();
  if (worker.tasks != worker.elements) throw std::runtime_error("tasks held several elements");
  fmt::print(R"({{"tasks_per_second": {}, "slots": {}}})"
             "\n",
             tasks / seconds, worker.slots);
}

void measure_overhead(bool on_gpu) {
  constexpr double task_seconds = 100e-6;
  constexpr Index tasks_a_slot = 800;
  const Index chunk = on_gpu ? gpu_group_size : 1;
  Runtime runtime({.scheduler = Scheduler::dynamic, .chunk = chunk});
  const auto through_mailboxes = [&](Index elements, int rounds) {
    std::uint64_t total = 0;
    reduce(runtime, work, elements, rounds, total);
    return static_cast<std::uint32_t>(total);
  };
  through_mailboxes(100'000 * chunk, 1000);
  const int slots = runtime.report().workers.back().slots;
  const Index elements = tasks_a_slot * slots * chunk;

  const StaticLoop static_loop = on_gpu ? static_loop_on_gpu() : static_loop_on_threads;
  int rounds = 1000;
  std::uint32_t expected = 0;
  const auto run_static = [&] { expected = static_loop(slots, elements, rounds); };
  for (int step = 0; step < 2; ++step) {
    const double scale = task_seconds * tasks_a_slot / median_seconds_of(run_static);
    rounds = static_cast<int>(std::lround(rounds * scale));
  }
  const double static_seconds = median_seconds_of(run_static);
  const double seconds = median_seconds_of([&] {
    if (through_mailboxes(elements, rounds) != expected)
      throw std::runtime_error("the totals differ");
  });
  fmt::print(R"({{"seconds": {}, "static_seconds": {}, "task_seconds": {}, "slots": {}}})"
             "\n",
             seconds, static_seconds, static_seconds / tasks_a_slot, slots);
}

}  // namespace
}  // namespace scfree::bench

int main(int argc, char** argv) {
  namespace bench = scfree::bench;
  return bench::run_program("bench_dispatch empty|overhead cpu|gpu", argc, argv,
                            [](const std::vector<std::string>& arguments) {
                              arguments[0] == "empty"
                                  ? bench::measure_empty_tasks()
                                  : bench::measure_overhead(arguments[1] == "gpu");
                            });
}
