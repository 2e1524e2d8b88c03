// Spread arrays on one rank: in memory, streamed from their readers, and kept in temporary files.
#include <doctest/doctest.h>
#include <rapidcheck.h>

#include <atomic>
#include <map>

#include "scratch.hpp"
#include "setups.hpp"

namespace scfree::test {
namespace {

constexpr Index width = 3;

SCFREE_FUNCTION(add_up, (In<int> row, Out<int> twice, Sum<long> sum), {
  for (int j = 0; j < columns(row); ++j) {
    twice[j] = 2 * row[j];
    emit(sum, 0, row[j] * (element + 1));
  }
});

/// Counts up from 0, and keeps count of the rows that it is asked for.
struct Counting {
  Array<int> on(Runtime& runtime, Index rows) {
    return Array<int>::spread(runtime, rows, width, [this](Range some, std::span<int> values) {
      if (some.begin <= bad_row && bad_row < some.end) throw InputError("a bad row");
      rows_read += some.size();
      for (Index i = 0; i < std::ssize(values); ++i) values[i] = (some.begin * width + i) % 1000;
    });
  }

  std::atomic<Index> rows_read = 0;
  Index bad_row = -1;
};

/// Runs the array through two loops, so that an output also serves as an input.
void check_two_loops(Runtime& runtime, const Array<int>& input) {
  const Index rows = input.rows();
  Array<int> twice = Array<int>::spread(runtime, rows, width);
  Array<int> four_times = Array<int>::spread(runtime, rows, width);
  Index first = 0;
  Index second = 0;
  reduce(runtime, add_up, rows, input, twice, first);
  reduce(runtime, add_up, rows, twice, four_times, second);

  Index expected = 0;
  Index wrong = 0;
  const std::vector<int> values = four_times.gather();
  for (Index i = 0; i < rows * width; ++i) {
    expected += i % 1000 * (i / width + 1);
    wrong += values[i] != i % 1000 * 4 ? 1 : 0;
  }
  CHECK(first == expected);
  CHECK(second == 2 * expected);
  CHECK(wrong == 0);
}

TEST_CASE("spread arrays give the same answer in memory, out of it, and past the device's") {
  constexpr Index rows = 1'000'003;
  std::vector<Setup> setups = transport_setups();
  setups.push_back(cpu_setups()[1]);
  for (const Index host_memory : {Index{0}, Index{13} << 20, Index{1} << 30}) {
    const std::vector<Setup> capped = with(with(setups, &Options::host_memory, host_memory),
                                           &Options::device_memory, rows * width * 4 / 10);
    on_each(capped, [&](Runtime& runtime) {
      Counting counting;
      // The check of a new kernel reads its sample too.
      check_two_loops(runtime, counting.on(runtime, 100));
      counting.rows_read = 0;
      check_two_loops(runtime, counting.on(runtime, rows));
      // A copy that ends inside a row reads that row twice.
      CHECK(counting.rows_read >= rows);
      CHECK(counting.rows_read < rows + 10);
    });
  }
}

TEST_CASE("any number of rows streams through any cap") {
  std::map<std::array<bool, 2>, std::unique_ptr<Runtime>> runtimes;
  CHECK(rc::check([&](bool with_threads, bool dynamic) {
    const Index rows = *rc::gen::inRange(0, 30'000);
    std::unique_ptr<Runtime>& runtime = runtimes[{with_threads, dynamic}];
    if (!runtime) {
      runtime = std::make_unique<Runtime>(
          Options{.device = Path::discrete,
                  .cpu_threads = with_threads ? 1 : 0,
                  .scheduler = dynamic ? Scheduler::dynamic : Scheduler::adaptive,
                  .device_memory = with_threads ? 100'000 : 300'000,
                  .host_memory = 200'000});
    }
    Counting counting;
    check_two_loops(*runtime, counting.on(*runtime, rows));
  }));
}

TEST_CASE("what fits the device stays there, and only the rest is read again") {
  constexpr Index rows = 2'000'000;
  for (const auto& [cap, min_kept] :
       {std::pair{rows * width * 4 * 3, rows}, {rows * width * 4, rows / 4}}) {
    Runtime runtime(
        {.device = Path::discrete, .cpu_threads = 0, .device_memory = cap, .host_memory = 0});
    Counting counting;
    const Array<int> input = counting.on(runtime, rows);
    CHECK(counting.rows_read == 0);
    Array<int> twice = Array<int>::spread(runtime, rows, width);
    for (int pass = 0; pass < 3; ++pass) {
      counting.rows_read = 0;
      Index sum = 0;
      reduce(runtime, add_up, rows, input, twice, sum);
    }
    CHECK(counting.rows_read <= rows - min_kept + 2);
  }
}

TEST_CASE("a reader's error reaches the caller, and the next loop reads those rows again") {
  on_each(with(path_setups(), &Options::host_memory, 0), [](Runtime& runtime) {
    Counting counting;
    counting.bad_row = 54'321;
    const Array<int> input = counting.on(runtime, 100'000);
    check_throws<InputError>([&] { check_two_loops(runtime, input); }, {"a bad row"});
    counting.bad_row = -1;
    check_two_loops(runtime, input);
  });
}

TEST_CASE("the host's budget is given back, and a note says when data streams") {
  Runtime runtime({.device = Path::cpu, .host_memory = 1000 * width * 4});
  Counting counting;
  for (int i = 0; i < 2; ++i) counting.on(runtime, 1000);
  CHECK(counting.rows_read == 2000);
  CHECK(runtime.report().notes.empty());
  const Array<int> streamed = counting.on(runtime, 1001);
  CHECK(counting.rows_read == 2000);
  CHECK(runtime.report().notes.size() == 1);
  CHECK(streamed.gather({5, 6}) == std::vector{15, 16, 17});
}

SCFREE_FUNCTION(look_up, (Table<int> table, Sum<int> sum), { emit(sum, 0, at(table, 0, 0)); });

TEST_CASE("what a spread array cannot be is refused by name") {
  Runtime runtime({.device = Path::cpu, .host_memory = 0});
  Counting counting;
  Array<int> input = counting.on(runtime, 10);
  Array<int> output = Array<int>::spread(runtime, 10, width);
  Index sum = 0;
  check_throws<InputError>([&] { output.write(); }, {"spread array"});
  check_throws<InputError>([&] { input.read(); }, {"gather"});
  check_throws<InputError>([&] { input.gather({9, 11}); }, {"not within"});
  check_throws<InputError>([&] { reduce(runtime, look_up, 10, input, sum); }, {"table", "spread"});
  check_throws<InputError>([&] { reduce(runtime, add_up, 10, output, input, sum); },
                           {"twice", "reader"});
  check_throws<InputError>([&] { reduce(runtime, add_up, 10, output, output, sum); },
                           {"shares memory"});
  const ScopedVariable folder("TMPDIR", "/no/such/folder");
  check_throws<Error>([&] { Array<int>::spread(runtime, 10); }, {"/no/such/folder", "TMPDIR"});
}

}  // namespace
}  // namespace scfree::test
