// Sizes beyond 32 bits and beyond one buffer. Pages that are never written cost no memory.
#include <doctest/doctest.h>

#include <cstdint>
#include <span>
#include <vector>

#include <scfree/scfree.hpp>

#include "setups.hpp"

using namespace scfree::test;
using scfree::Array;
using scfree::Index;
using scfree::Path;
using scfree::Runtime;

SCFREE_FUNCTION(read_last_column, (In<uchar> row, Out<int> last),
                { last[0] = row[columns(row) - 1]; });

namespace {

constexpr Index wide_row_bytes = Index{1} << 16;

/// Marks the first, middle and last rows of `array`, and checks that a loop finds only those.
void check_marks(Runtime& runtime, Array<std::uint8_t>& array) {
  const Index rows = array.rows();
  std::vector<int> expected(rows);
  int mark = 0;
  for (const Index row : {Index{0}, rows / 2, rows - 1}) {
    expected[row] = ++mark;
    array.write({row, row + 1}).back() = mark;
  }
  std::vector<int> found(rows, -1);
  scfree::reduce(runtime, read_last_column, rows, array, found);
  CHECK(found == expected);
}

}  // namespace

TEST_CASE("an array may hold more than 2^31 values") {
  const std::vector<Setup> setups{
      {"cpu", {.device = Path::cpu}},
      {"fused", {.device = Path::fused, .cpu_threads = 0, .disable = no_sharing}},
      {"discrete", {.device = Path::discrete, .cpu_threads = 0, .device_memory = 64 << 20}}};
  on_each(setups, [](Runtime& runtime) {
    Array<std::uint8_t> array(runtime, (Index{1} << 31) / wide_row_bytes + 3, wide_row_bytes);
    check_marks(runtime, array);
  });
}

TEST_CASE("a loop may have more than 2^32 elements") {
  // A task adds end^2 - begin^2, so those of a loop add up to count^2, in 64 bits that wrap.
  const scfree::BlockFunction<scfree::Sum<std::uint64_t>> telescope{
      .name = "telescope",
      .parameters = "sum",
      .cpu =
          [](scfree::Range task, std::span<std::uint64_t> sum) {
            sum[0] += static_cast<std::uint64_t>(task.size()) * (task.begin + task.end);
          },
      .opencl = R"(
          void telescope(SCFREE_PARAMETERS) {
            emit_if(get_local_id(0) == 0, sum, 0, (ulong)task_size * (2 * task_begin + task_size));
          })"};
  on_each(path_setups(), [&](Runtime& runtime) {
    constexpr Index count = (Index{1} << 33) + 3;
    std::uint64_t sum = 0;
    scfree::reduce(runtime, telescope, count, sum);
    CHECK(sum == std::uint64_t{count} * count);
  });
}

TEST_CASE("an array may exceed the device's largest buffer" * doctest::test_suite("small buffers") *
          doctest::skip()) {
  const Index largest = first_device(Runtime({.device = Path::discrete})).largest_buffer_bytes;
  if (largest > Index{1} << 30) {
    MESSAGE("skipped: the largest buffer is too large to exceed");
    return;
  }
  on_each(device_setups("live", scfree::Transport::automatic), [&](Runtime& runtime) {
    Array<std::uint8_t> array(runtime, largest / wide_row_bytes + 3, wide_row_bytes);
    check_marks(runtime, array);
  });
}
