// Functions of a whole task: in C++, in OpenCL C, or both.
#include <doctest/doctest.h>

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>
#include <string>
#include <vector>

#include <scfree/scfree.hpp>

#include "setups.hpp"

using namespace scfree::test;
using scfree::Index;
using scfree::Path;
using scfree::Range;
using scfree::Rows;
using scfree::Runtime;
using scfree::WorkerReport;

SCFREE_HELPER(int, weighted, (int value, int weight), { return value * weight; });

namespace {

using Weigh = scfree::BlockFunction<scfree::In<int>, scfree::Table<int>, int, scfree::Out<long>,
                                    scfree::Sum<long>, scfree::Max<long>>;

void weigh_on_cpu(Range task, Rows<const int> values, Rows<const int> weights, int offset,
                  Rows<long> scores, std::span<std::int64_t> sum, std::span<long> best) {
  for (Index i = task.begin; i < task.end; ++i) {
    long score = offset + i;
    for (Index j = 0; j < values.columns; ++j) score += weighted(values[i][j], weights[j][0]);
    scores[i][0] = score;
    sum[0] += score;
    best[0] = std::max(best[0], score);
  }
}

/// The group's items pass their sums to its first through `scratch`.
constexpr const char* weigh_on_device = R"(
    void weigh(SCFREE_PARAMETERS) {
      __local long* partial_sums = scratch;
      long partial = 0;
      for (long i = get_local_id(0); i < task_size; i += SCFREE_GROUP_SIZE) {
        long score = offset + task_begin + i;
        for (int j = 0; j < columns(values); ++j)
          score += weighted(values[i * columns(values) + j], at(weights, j, 0));
        scores[i] = score;
        partial += score;
        emit(best, 0, score);
      }
      partial_sums[get_local_id(0)] = partial;
      barrier(CLK_LOCAL_MEM_FENCE);
      if (get_local_id(0) == 0) {
        for (int item = 0; item < 12; ++item) emit(sum, 0, partial_sums[item]);
      }
    })";

Weigh make_weigh() {
  return {.name = "weigh",
          .parameters = "values, weights, offset, scores, sum, best",
          .cpu = weigh_on_cpu,
          .opencl = weigh_on_device,
          .group_size = 12,
          .elements_per_item = 4,
          .scratch_bytes = 12 * sizeof(std::int64_t)};
}

/// Row i is (2i, 2i + 1), so its score is 3 (2i) - (2i + 1) + i + 11.
void check_weigh(Runtime& runtime, const Weigh& weigh) {
  constexpr Index count = 50'021;
  std::vector<int> values(2 * count);
  std::iota(values.begin(), values.end(), 0);
  std::vector<long> expected(count);
  for (Index i = 0; i < count; ++i) expected[i] = 5 * i + 10;

  std::vector<long> scores(count);
  std::int64_t sum = 0;
  long best = 0;
  scfree::reduce(runtime, weigh, count, rows_of(runtime, values, 2), std::vector{3, -1}, 11, scores,
                 sum, best);
  CHECK(scores == expected);
  CHECK(sum == 5 * count * (count - 1) / 2 + 10 * count);
  CHECK(best == expected.back());
}

}  // namespace

TEST_CASE("a block function with C++ and OpenCL C runs on every path") {
  on_each(path_setups(), [](Runtime& runtime) { check_weigh(runtime, make_weigh()); });
}

TEST_CASE("a block function without C++ leaves the CPU threads idle") {
  Weigh weigh = make_weigh();
  weigh.cpu = nullptr;
  on_each(device_setups("live", scfree::Transport::automatic), [&](Runtime& runtime) {
    check_weigh(runtime, weigh);
    CHECK(runtime.report().workers.front().tasks == 0);
  });
}

TEST_CASE("a block function without OpenCL C leaves the device idle, with a note") {
  Weigh weigh = make_weigh();
  weigh.opencl.clear();
  for (const Path path : {Path::cpu, Path::fused, Path::discrete}) {
    CAPTURE(path);
    Runtime runtime({.device = path, .cpu_threads = 2});
    check_weigh(runtime, weigh);
    const scfree::Report report = runtime.report();
    CHECK(on_devices(report, &WorkerReport::tasks) == 0);
    CHECK(std::ranges::count_if(report.notes, [](const std::string& note) {
            return note.starts_with("weigh") && note.ends_with("runs on the CPU alone");
          }) == (path == Path::cpu ? 0 : 1));
  }
}

TEST_CASE("one runtime runs a block function with whichever code it has at the time") {
  Runtime runtime({.device = Path::discrete, .cpu_threads = 2});
  Weigh only_device = make_weigh();
  only_device.cpu = nullptr;
  Weigh only_cpu = make_weigh();
  only_cpu.opencl.clear();
  for (const Weigh& weigh : {make_weigh(), only_device, only_cpu, make_weigh()})
    check_weigh(runtime, weigh);
}
