// What a loop throws, and that the runtime works on afterwards.
#include <doctest/doctest.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <scfree/scfree.hpp>

#include "setups.hpp"

using namespace scfree::test;
using scfree::Array;
using scfree::BlockFunction;
using scfree::BuildError;
using scfree::DeviceError;
using scfree::Index;
using scfree::InputError;
using scfree::Options;
using scfree::Path;
using scfree::Range;
using scfree::Runtime;

SCFREE_LANE_FUNCTION(count_keys, (In<long> key, Sum<int> total, Sum<int> counts), {
  emit(total, 0, 1);
  emit(counts, key[0], 1);
});

namespace {

constexpr Index element_count = 100'000;
const Options cpu_only{.device = Path::cpu, .cpu_threads = 2};

std::string place(int line) { return fmt::format("test_errors.cpp:{}", line); }

void check_usable(Runtime& runtime) {
  const std::vector<std::int64_t> keys(element_count, 2);
  std::int64_t total = 0;
  std::vector<std::int64_t> counts(3);
  scfree::reduce(runtime, count_keys, element_count, keys, total, counts);
  CHECK(total == element_count);
  CHECK(counts == std::vector<std::int64_t>{0, 0, element_count});
}

constexpr int only_on_the_host = 1;

}  // namespace

constexpr int broken_function_line = __LINE__ + 1;
SCFREE_FUNCTION(broken_function, (Sum<int> sum), { emit(sum, 0, only_on_the_host); });

constexpr int broken_helper_line = __LINE__ + 1;
SCFREE_HELPER(int, broken_helper, (int x), { return x + only_on_the_host; });
SCFREE_FUNCTION(calls_broken_helper, (Sum<int> sum), { emit(sum, 0, broken_helper(1)); });

TEST_CASE("a function that does not compile for a device is named, with the compiler's log") {
  Runtime runtime({.device = Path::discrete, .cpu_threads = 1});
  std::int64_t sum = 5;
  for (int attempt = 0; attempt < 2; ++attempt) {
    check_throws<BuildError>([&] { scfree::reduce(runtime, broken_function, 10, sum); },
                             {"broken_function", place(broken_function_line), "only_on_the_host"});
  }
  check_throws<BuildError>([&] { scfree::reduce(runtime, calls_broken_helper, 10, sum); },
                           {"calls_broken_helper", place(broken_helper_line), "only_on_the_host"});

  const BlockFunction<scfree::Sum<int>> block{
      .name = "broken_block",
      .parameters = "sum",
      .opencl = "void broken_block(SCFREE_PARAMETERS) {\n  emit(sum, 0, undeclared);\n}"};
  check_throws<BuildError>([&] { scfree::reduce(runtime, block, 10, sum); },
                           {place(block.line), "broken_block:2", "undeclared"});

  CHECK(sum == 5);
  check_usable(runtime);
  CHECK(on_devices(runtime.report(), &scfree::WorkerReport::tasks) > 0);
}

TEST_CASE("an exception from a CPU task ends the loop, and leaves the totals as they were") {
  const BlockFunction<scfree::In<int>, scfree::Out<int>, scfree::Sum<int>, int> copy{
      .name = "copy",
      .parameters = "from, to, sum, fails",
      .cpu =
          [](Range task, auto from, auto to, std::span<std::int64_t> sum, int fails) {
            for (Index i = task.begin; i < task.end; ++i) sum[0] += to[i][0] = from[i][0];
            if (fails != 0) throw std::domain_error("the user's own");
          },
      .opencl = R"(
          void copy(SCFREE_PARAMETERS) {
            for (long i = get_local_id(0); i < task_size; i += SCFREE_GROUP_SIZE) {
              to[i] = from[i];
              emit(sum, 0, from[i]);
            }
          })"};
  std::vector<Setup> setups = cpu_setups();
  for (const Setup& setup : transport_setups()) {
    if (setup.options.cpu_threads > 0) setups.push_back(setup);
  }
  on_each(setups, [&](Runtime& runtime) {
    Array<int> from(runtime, element_count);
    Array<int> to(runtime, element_count);
    std::ranges::fill(from.write(), 3);
    std::int64_t sum = 5;
    check_throws<std::domain_error>(
        [&] { scfree::reduce(runtime, copy, element_count, from, to, sum, 1); },
        {"the user's own"});
    CHECK(sum == 5);

    scfree::reduce(runtime, copy, element_count, from, to, sum, 0);
    CHECK(sum == 5 + 3 * element_count);
    CHECK(std::ranges::count(to.read(), 3) == element_count);
    check_usable(runtime);
  });
}

TEST_CASE("a key out of range is reported with its object, and changes no total") {
  on_each(path_setups(), [](Runtime& runtime) {
    check_usable(runtime);
    // The last is in range if it is cut to 32 bits.
    for (const std::int64_t bad : {Index{-1}, Index{3}, Index{1} << 32}) {
      std::vector<std::int64_t> keys(element_count);
      keys[element_count / 2] = bad;
      std::int64_t total = 7;
      std::vector<std::int64_t> counts{1, 2, 3};
      check_throws<InputError>(
          [&] { scfree::reduce(runtime, count_keys, element_count, keys, total, counts); },
          {"count_keys", fmt::format("key {} to \"counts\"", bad), "3 keys"});
      CHECK(total == 7);
      CHECK(counts == std::vector<std::int64_t>{1, 2, 3});
    }
    check_usable(runtime);
  });
}

TEST_CASE("every key is out of range for an object without keys") {
  on_each(path_setups(), [](Runtime& runtime) {
    check_usable(runtime);
    const std::vector<std::int64_t> keys(100);
    std::int64_t total = 0;
    std::vector<std::int64_t> none;
    check_throws<InputError>([&] { scfree::reduce(runtime, count_keys, 100, keys, total, none); },
                             {"key 0 to \"counts\"", "0 keys"});
  });
}

SCFREE_FUNCTION(look_up, (In<int> index, Table<int> table, Out<int> found),
                { found[0] = at(table, index[0], 0); });

TEST_CASE("arguments of the wrong shape are refused by name") {
  Runtime runtime(cpu_only);
  std::vector<int> ten(10);
  std::vector<int> table(4);
  std::vector<int> found(10);
  const auto refused = [&](Index count, auto&& index, auto&& entries, auto&& output,
                           std::initializer_list<std::string> parts) {
    check_throws<InputError>(
        [&] { scfree::reduce(runtime, look_up, count, index, entries, output); }, parts);
  };
  refused(-1, ten, table, found, {"look_up", "-1 elements"});
  refused(10, table, table, found, {"look_up", "\"index\"", "4 values", "10 elements"});
  refused(5, ten, table, found, {"\"index\"", "10 values", "5 elements", "Array::view"});
  refused(0, ten, table, found, {"\"index\"", "0 elements"});
  refused(10, Array<int>(runtime, 20), table, found, {"\"index\"", "20 rows", "10 elements"});
  refused(10, ten, std::vector<int>{}, found, {"\"table\"", "empty"});
  refused(10, ten, table, std::vector<int>{}, {"\"found\"", "0 values"});
  refused(10, ten, table, ten, {"\"found\"", "shares memory with \"index\""});
  refused(10, ten, std::span(found).last(1), found, {"\"found\"", "shares memory with \"table\""});

  Runtime other(cpu_only);
  refused(10, Array<int>(other, 10), table, found, {"\"index\"", "another runtime"});

  std::vector<Array<int>> arrays;
  arrays.emplace_back(runtime, 10);
  const Array<int> taken = std::move(arrays[0]);
  refused(10, arrays[0], table, found, {"moved from"});
  check_usable(runtime);
}

TEST_CASE("a block function that is incomplete is refused") {
  Runtime runtime(cpu_only);
  const auto refused = [&](const BlockFunction<int, int>& block, const std::string& part) {
    check_throws<InputError>([&] { scfree::reduce(runtime, block, 10, 1, 2); }, {"block", part});
  };
  const auto nothing = [](Range, int, int) {};
  refused({.name = "block", .parameters = "a, b"}, "neither CPU nor OpenCL");
  refused({.name = "block", .parameters = "a", .cpu = nothing}, "each of its 2 parameters");
  refused({.name = "block", .parameters = "a,", .cpu = nothing}, "each of its 2 parameters");
  refused({.name = "block", .parameters = "a, b", .cpu = nothing, .elements_per_item = 0},
          "at least 1 element");
  refused({.name = "block", .parameters = "a, b", .opencl = "void block(SCFREE_PARAMETERS) {}"},
          "no CPU code");

  Runtime device_only({.device = Path::discrete, .cpu_threads = 0});
  BlockFunction<int> block{.name = "block", .parameters = "a", .cpu = [](Range, int) {}};
  check_throws<InputError>([&] { scfree::reduce(device_only, block, 10, 1); }, {"no OpenCL code"});
  block.opencl = "void block(SCFREE_PARAMETERS) {}";
  block.group_size = 1 << 20;
  check_throws<DeviceError>([&] { scfree::reduce(device_only, block, 10, 1); },
                            {"groups of 1048576"});
  block.group_size = 0;
  block.scratch_bytes = Index{1} << 30;
  check_throws<DeviceError>([&] { scfree::reduce(device_only, block, 10, 1); },
                            {"block", "1073741824 bytes of scratch"});
}

TEST_CASE("a second loop is refused while one runs") {
  Runtime runtime({.device = Path::cpu, .cpu_threads = 1});
  const BlockFunction<> nested{
      .name = "nested", .parameters = "", .cpu = [&](Range /*task*/) { check_usable(runtime); }};
  check_throws<InputError>([&] { scfree::reduce(runtime, nested, 1); }, {"one at a time"});
  check_usable(runtime);
}

SCFREE_FUNCTION(add_reals, (In<real> value, Sum<real> sum), { emit(sum, 0, value[0]); });
SCFREE_HELPER(float, third, (float x), { return (float)((double)x / 3); });
SCFREE_FUNCTION(add_thirds, (In<float> value, Sum<float> sum), { emit(sum, 0, third(value[0])); });

TEST_CASE("a device without f64 refuses a loop that needs it, and runs one that does not") {
  on_each(device_setups("modest", scfree::Transport::automatic, modest_gpu), [](Runtime& runtime) {
    const std::vector<double> doubles(1000, 0.5);
    const std::vector<float> floats(1000, 0.5F);
    double sum = 0;
    check_throws<DeviceError>([&] { scfree::reduce(runtime, add_reals, 1000, doubles, sum); },
                              {"add_reals", "no f64", "`precision=f32`"});
    check_throws<DeviceError>([&] { scfree::reduce(runtime, add_thirds, 1000, floats, sum); },
                              {"add_thirds", "no f64"});
    scfree::reduce(runtime, add_reals, 1000, floats, sum);
    CHECK(sum == 500);
  });
}

TEST_CASE("a table or totals that the device cannot hold are refused") {
  Runtime runtime({.device = Path::discrete, .cpu_threads = 0, .device_memory = 1 << 16});
  const std::vector<int> indices(10);
  const std::vector<int> table(1 << 15);
  std::vector<int> found(10);
  check_throws<DeviceError>([&] { scfree::reduce(runtime, look_up, 10, indices, table, found); },
                            {"the table \"table\"", "131072 bytes", "65536"});

  const std::vector<std::int64_t> keys(10);
  std::int64_t total = 0;
  std::vector<std::int64_t> counts(1 << 15);
  check_throws<DeviceError>([&] { scfree::reduce(runtime, count_keys, 10, keys, total, counts); },
                            {"the reduction", "65536"});
  check_usable(runtime);
}
