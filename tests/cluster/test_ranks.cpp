// Loops on every rank of a launcher. Each rank checks the whole answer.
#include <doctest/doctest.h>
#include <fmt/core.h>
#include <unistd.h>

#include <atomic>
#include <future>
#include <numeric>

#include "setups.hpp"

namespace scfree::test {
namespace {

SCFREE_STRUCT(Peak, {
  long value;
  long row;
});
SCFREE_OPERATION(Higher, Peak, (Peak{-1, -1}),
                 { return a.value > b.value || (a.value == b.value && a.row < b.row) ? a : b; });

SCFREE_FUNCTION(survey, (In<long> x, Out<long> square, Sum<long> by_digit, Reduce<Higher> peak), {
  square[0] = x[0] * x[0];
  emit(by_digit, x[0] % 10, x[0]);
  const Peak own = {x[0] % 1000, element};
  emit(peak, 0, own);
});

template <class Input, class Output>
void check_survey(Runtime& runtime, Index count, const Input& input, Output& squares) {
  std::vector<long> by_digit(10, 100);
  Peak peak{-1, -1};
  reduce(runtime, survey, count, input, squares, by_digit, peak);
  std::vector<long> expected(10, 100);
  for (Index x = 1; x <= count; ++x) expected[x % 10] += x;
  CHECK(by_digit == expected);
  CHECK(peak.row == std::min<Index>(count, 999) - 1);
}

bool are_squares(std::span<const long> values, long first = 1) {
  return std::ranges::all_of(values, [&](long value) { return value == first * first && ++first; });
}

Index sum_over_ranks(const Runtime& runtime, Index WorkerReport::*count, std::string_view kind) {
  Index sum = 0;
  for (const WorkerReport& worker : runtime.cluster_report().workers)
    sum += worker.kind == kind ? worker.*count : 0;
  return sum;
}

TEST_CASE("every rank gets all totals and outputs, also with more ranks than elements") {
  on_each(path_setups(), [](Runtime& runtime) {
    Index elements = 0;
    for (const Index count : {100'003, 0, 1, 3, 1025}) {
      std::vector<long> numbers(count);
      std::iota(numbers.begin(), numbers.end(), 1);
      std::vector<long> squares(count);
      check_survey(runtime, count, numbers, squares);
      CHECK(are_squares(squares));
      Array<long> array(runtime, count);
      check_survey(runtime, count, numbers, array);
      CHECK(are_squares(array.read()));
      elements += 2 * count;
    }
    CHECK(sum_over_ranks(runtime, &WorkerReport::elements, "cpu") +
              sum_over_ranks(runtime, &WorkerReport::elements, "opencl") ==
          elements);
  });
}

TEST_CASE("a rank reads only its part of a spread array, and rows come back in order") {
  constexpr Index count = 200'003;
  for (const Index host_memory : {0, 1 << 30}) {
    std::vector<Setup> setups = with(path_setups(), &Options::host_memory, host_memory);
    setups.back().options.scheduler = Scheduler::dynamic;
    setups.back().options.chunk = 999;
    on_each(with(setups, &Options::device_memory, 160'000), [&](Runtime& runtime) {
      std::atomic<Index> rows_read = 0;
      const auto numbers = Array<long>::spread(runtime, count, 1, [&](Range rows, auto values) {
        rows_read += rows.size();
        std::iota(values.begin(), values.end(), rows.begin + 1);
      });
      Array<long> squares = Array<long>::spread(runtime, count);
      check_survey(runtime, count, numbers, squares);
      CHECK(std::abs(rows_read - count / runtime.cluster().size()) < count / 500);
      CHECK(are_squares(squares.gather()));
      CHECK(are_squares(squares.gather({40'000, 160'000}), 40'001));
      CHECK(numbers.gather({count - 1, count})[0] == count);
    });
  }
}

SCFREE_FUNCTION(spread_out, (Sum<double> totals), { emit(totals, element % keys(totals), 0.1); });

TEST_CASE("with rows of their own, ranks share only the totals") {
  Runtime runtime({.device = Path::cpu, .cpu_threads = 1});
  const Index count = 3 * runtime.cluster().rank();
  std::vector<long> values(count);
  std::iota(values.begin(), values.end(), 1);
  std::vector<long> squares(count);
  std::vector<long> by_digit(10, 100);
  Peak peak{-1, -1};
  reduce(runtime, survey, {.count = count, .own_rows = true}, values, squares, by_digit, peak);
  CHECK(are_squares(squares));
  CHECK(by_digit[2] == 100 + 2 * (runtime.cluster().size() - 1));
  CHECK(peak.row == 3 * (runtime.cluster().size() - 1) - 1);

  const auto spread = Array<long>::spread(runtime, 0);
  check_throws<InputError>(
      [&] {
        reduce(runtime, survey, {.count = 0, .own_rows = true}, spread, std::span<long>(), by_digit,
               peak);
      },
      {"is spread"});
}

TEST_CASE("totals of more than one message combine") {
  Runtime runtime({.device = Path::cpu});
  std::vector<double> totals(600'001);
  reduce(runtime, spread_out, 2 * std::ssize(totals), totals);
  CHECK(std::ranges::count(totals, 0.2) == totals.size());
}

TEST_CASE("the cluster's report has every rank's workers, which divide the cores") {
  Runtime runtime({.device = Path::cpu});
  std::vector<double> total(1);
  reduce(runtime, spread_out, 100'000, total);
  const Report report = runtime.cluster_report();
  REQUIRE(report.workers.size() == runtime.cluster().size());
  for (int rank = 0; rank < runtime.cluster().size(); ++rank)
    CHECK(report.workers[rank].rank == rank);
  CHECK(runtime.report().workers.at(0).rank == runtime.cluster().rank());
  CHECK(sum_over_ranks(runtime, &WorkerReport::tasks, "cpu") > 0);
  int slots = 0;
  for (const WorkerReport& worker : report.workers) slots += worker.slots;
  CHECK(slots <= std::max<int>(runtime.cluster().size(), sysconf(_SC_NPROCESSORS_ONLN)));
}

SCFREE_FUNCTION(fail_at, (long bad, Sum<int> count), { emit(count, element == bad, 1); });

TEST_CASE("a failure on one rank is thrown on all, and the next loop runs") {
  Runtime runtime({.device = Path::cpu});
  const Cluster& cluster = runtime.cluster();
  const bool last = cluster.rank() == cluster.size() - 1;
  const std::string blame = last ? "" : fmt::format("rank {}: ", cluster.size() - 1);
  Index count = 0;
  check_throws<InputError>([&] { reduce(runtime, fail_at, 1000, 999, count); },
                           {blame, "the key 1"});
  CHECK(count == 0);

  // The others are inside a loop when this one fails outside of it.
  const auto step = [&] {
    if (last) throw DeviceError("on fire");
    reduce(runtime, fail_at, 1000, -1, count);
  };
  check_throws<DeviceError>([&] { cluster.together(step); }, {blame + "on fire"});
  check_throws<InputError>([&] { Runtime({.cpu_threads = last ? -1 : 1}); },
                           {blame, "`cpu_threads`"});
  reduce(runtime, fail_at, 1000, -1, count);
  CHECK(count == 1000);
}

TEST_CASE("ranks trade parcels of any lengths") {
  const Cluster cluster = Cluster::world();
  const auto parcel = [](int from, int to) {
    return std::vector<int>(static_cast<std::size_t>((from + 2 * to + 1) % 3 * 30'000),
                            100 * from + to);
  };
  std::vector<std::vector<int>> given;
  std::vector<std::vector<int>> expected;
  for (int other = 0; other < cluster.size(); ++other) {
    given.push_back(parcel(cluster.rank(), other));
    expected.push_back(parcel(other, cluster.rank()));
  }
  CHECK(cluster.trade(given) == expected);
  given.pop_back();
  check_throws<InputError>([&] { cluster.trade(given); }, {"parcel"});
}

TEST_CASE("ranks whose functions share a name, but not a text, are told so") {
  Runtime runtime({.device = Path::cpu});
  if (runtime.cluster().size() == 1) return;
  const BlockFunction<Sum<int>> count{
      .name = "count",
      .parameters = "sum",
      .cpu = [](Range task, std::span<Index> sum) { sum[0] += task.size(); },
      .opencl = fmt::format("#define RANK {}", runtime.cluster().rank())};
  Index sum = 0;
  check_throws<InputError>([&] { reduce(runtime, count, 10, sum); }, {"out of step"});
}

SCFREE_FUNCTION(add_mirrored, (Table<long> old, InOut<long> values),
                { values[0] += at(old, rows(old) - 1 - element, 0); });

TEST_CASE("every rank gets all of what is updated in place, on its devices too") {
  on_each(path_setups(), [](Runtime& runtime) {
    constexpr Index count = 5000;
    Array<long> a(runtime, std::vector<long>(count, 1));
    Array<long> b(runtime, std::vector<long>(count, 1));
    for (int turn = 0; turn < 3; ++turn) {
      reduce(runtime, add_mirrored, count, a, b);
      reduce(runtime, add_mirrored, count, b, a);
    }
    CHECK(std::ranges::count(a.read(), 21) == count);
    CHECK(std::ranges::count(b.read(), 13) == count);
  });
}

TEST_CASE("ranks that disagree on a loop are told so, and a rank can work alone") {
  Runtime runtime({.device = Path::cpu});
  const Index own_count = 10 + runtime.cluster().rank();
  Index count = 0;
  if (runtime.cluster().size() > 1) {
    check_throws<InputError>([&] { reduce(runtime, fail_at, own_count, -1, count); },
                             {"fail_at", "its count"});
    check_throws<InputError>([&] { reduce(runtime, fail_at, own_count - 10, -1, count); },
                             {"its count"});
    double total = 0;
    check_throws<InputError>(
        [&] {
          own_count == 10 ? reduce(runtime, fail_at, 10, -1, count)
                          : reduce(runtime, spread_out, 10, total);
        },
        {"out of step"});
    check_throws<InputError>([&] { reduce(runtime, fail_at, -1, -1, count); }, {"cannot run on"});
  }
  Runtime alone({.device = Path::cpu, .cluster = Cluster::alone()});
  reduce(alone, fail_at, own_count, -1, count);
  CHECK(count == own_count);
}

TEST_CASE("a thread that may not call MPI is refused, and the runtime goes on") {
  Runtime runtime({.device = Path::cpu});
  Index count = 0;
  const auto loop = [&] { reduce(runtime, fail_at, 1000, -1, count); };
  std::future<void> elsewhere = std::async(std::launch::async, loop);
  if (runtime.cluster().size() > 1) {
    check_throws<InputError>([&] { elsewhere.get(); }, {"the thread that initialized MPI"});
    loop();
  } else {
    elsewhere.get();
  }
  CHECK(count == 1000);
}

TEST_CASE("a message has more than 2^31 values" * doctest::test_suite("long messages") *
          doctest::skip()) {
  constexpr Index columns = 1 << 20;
  constexpr Index part = 2049;
  Runtime runtime({.device = Path::cpu, .host_memory = 0});
  const auto bytes = Array<char>::spread(runtime, 2 * part, columns, [](Range rows, auto values) {
    for (Index i = 0; i < rows.size(); ++i)
      values[(i + 1) * columns - 1] = static_cast<char>((rows.begin + i) % 100 + 1);
  });
  const std::vector<char> first_part = bytes.gather({0, part});
  for (Index row = 0; row < part; ++row)
    REQUIRE(first_part[(row + 1) * columns - 1] == row % 100 + 1);
}

TEST_CASE("ranks do not wait for one that has ended" * doctest::test_suite("early exit") *
          doctest::skip()) {
  Runtime runtime({.device = Path::cpu});
  if (runtime.cluster().rank() == 1) return;
  Index count = 0;
  check_throws<Error>([&] { reduce(runtime, fail_at, 1000, -1, count); }, {"rank 1 has ended"});
}

}  // namespace
}  // namespace scfree::test
