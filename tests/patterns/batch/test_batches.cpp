#include <atomic>
#include <chrono>
#include <future>
#include <limits>
#include <numeric>
#include <random>
#include <stdexcept>
#include <thread>

#include "setups.hpp"

namespace scfree::test {

SCFREE_FUNCTION(weigh, (In<int> values, Table<int> weights, int offset, Out<long> total), {
  long sum = offset;
  for (int i = 0; i < columns(values); ++i)
    sum += (long)values[i] * at(weights, values[0] % rows(weights), i);
  total[0] = sum;
});

SCFREE_FUNCTION(add_firsts, (Table<int> left, Table<int> right, Out<int> sum),
                { sum[0] = at(left, 0, 0) + at(right, 0, 0); });

SCFREE_FUNCTION(third, (In<real> x, Out<real> y), { y[0] = x[0] / 3; });
SCFREE_FUNCTION(real_size, (Out<int> bytes), { bytes[0] = sizeof(real); });

namespace {

constexpr int width = 3;
constexpr int offset = 7;

Shared<int> make_table(int rows, int first) {
  std::vector<int> values(Index{rows} * width);
  std::iota(values.begin(), values.end(), first);
  return Shared(std::move(values));
}

/// Tasks of `weigh`, which check their results against a plain sum.
class Weigher {
 public:
  explicit Weigher(Batcher& batcher)
      : kind_(task_kind(batcher, weigh, Columns{width}, Columns{width}, offset, Columns{1})) {}

  /// The task's values are `number`, 2 and, left as they are, 0.
  void submit(
      int number, const Shared<int>& table, const std::function<void()>& afterwards = [] {}) {
    const std::span row = table.read().subspan(number % (table.read().size() / width) * width);
    const long expected = offset + long{number} * row[0] + 2L * row[1];
    kind_.submit(
        [number](std::span<int> values) {
          values[0] = number;
          values[1] = 2;
        },
        [=, this](std::span<const long> total) {
          ++(total[0] == expected ? right : wrong);
          numbers += number;
          afterwards();
        },
        table);
  }

  /// Checks that the tasks from 0 to `count` have each run once.
  void check(long count) const {
    CHECK(right == count);
    CHECK(wrong == 0);
    CHECK(numbers == count * (count - 1) / 2);
  }

  std::atomic<long> right = 0;
  std::atomic<long> wrong = 0;
  std::atomic<long> numbers = 0;

 private:
  TaskKind<In<int>, Table<int>, int, Out<long>> kind_;
};

bool arrives(const std::future<void>& signal) {
  return signal.wait_for(std::chrono::minutes(2)) == std::future_status::ready;
}

std::vector<Setup> cpu_and_device() { return {cpu_setups().front(), device_alone().front()}; }

TEST_CASE("a kind may say what real is") {
  on_each(device_alone(), [](Runtime& runtime) {
    float single = 0;
    double full = 0;
    Batcher batcher(runtime);
    task_kind<float>(batcher, third, Columns{1}, Columns{1})
        .submit([](std::span<float> x) { x[0] = 1; },
                [&](std::span<const float> y) { single = y[0]; });
    task_kind(batcher, third, Columns{1}, Columns{1})
        .submit([](std::span<double> x) { x[0] = 1; },
                [&](std::span<const double> y) { full = y[0]; });
    int bytes = 0;
    task_kind<double>(batcher, real_size, Columns{1})
        .submit([] {}, [&](auto row) { bytes = row[0]; });
    batcher.wait();
    CHECK(bytes == sizeof(double));
    CHECK(single == doctest::Approx(1.0 / 3));
    CHECK(full == 1.0 / 3);
  });
}

TEST_CASE("every task runs once, with its own inputs and table") {
  on_each(all_setups(), [](Runtime& runtime) {
    const std::array tables{make_table(1, 5), make_table(40, -9), make_table(7, 1'000'000)};
    Batcher batcher(runtime, {.batch_size = 700});
    Weigher weigher(batcher);
    for (int number = 0; number < 5000; ++number) weigher.submit(number, tables[number % 3]);
    batcher.wait();
    weigher.check(5000);
  });
}

TEST_CASE("any limits give the same results") {
  std::mt19937 random(6);
  const auto up_to = [&](int most) { return 1 + static_cast<int>(random() % most); };
  on_each(transport_setups(), [&](Runtime& runtime) {
    for (int trial = 0; trial < 4; ++trial) {
      std::vector<Shared<int>> tables;
      std::generate_n(std::back_inserter(tables), 12,
                      [&] { return make_table(up_to(80), up_to(99)); });
      const BatchOptions options{.batch_size = up_to(100),
                                 .flush_seconds = 1e-4 * (up_to(3) - 1),
                                 .most_unfinished = up_to(200),
                                 .buffer_bytes = up_to(9000),
                                 .cache_bytes = 1024 + up_to(3000)};
      Batcher batcher(runtime, options);
      Weigher weigher(batcher);
      const int count = up_to(150);
      for (int number = 0; number < count; ++number) weigher.submit(number, tables[up_to(12) - 1]);
      batcher.wait();
      weigher.check(count);
    }
  });
}

TEST_CASE("threads submit while tasks run, and tasks submit more") {
  on_each(path_setups(), [](Runtime& runtime) {
    constexpr int roots = 3;
    constexpr int count = 6000;
    const Shared table = make_table(5, 1);
    Batcher batcher(runtime, {.most_unfinished = 2});
    Weigher weigher(batcher);
    // Three binary trees that hold every number.
    const std::function<void(int)> grow = [&](int number) {
      if (number >= count) return;
      weigher.submit(number, table, [&, number] {
        grow(2 * number + roots);
        batcher.submit([&, number] { grow(2 * number + roots + 1); });
      });
    };
    std::vector<std::jthread> threads;
    threads.reserve(roots);
    for (int root = 0; root < roots; ++root) threads.emplace_back(grow, root);
    threads.clear();
    batcher.wait();
    weigher.check(count);
  });
}

TEST_CASE("a block function has a group and local memory to each task") {
  const BlockFunction<In<float>, Out<float>, Out<long>> reverse{
      .name = "reverse",
      .parameters = "row, reversed, room",
      .cpu =
          [](Range /*task*/, Rows<const float> row, Rows<float> reversed, Rows<long> room) {
            std::reverse_copy(row[0], row[0] + row.columns, reversed[0]);
            room[0][0] = 4096;
          },
      .opencl = R"(
        void reverse(SCFREE_PARAMETERS) {
          __local float* staged = (__local float*)scratch;
          for (int i = get_local_id(0); i < columns(row); i += SCFREE_GROUP_SIZE) staged[i] = row[i];
          barrier(CLK_LOCAL_MEM_FENCE);
          for (int i = get_local_id(0); i < columns(row); i += SCFREE_GROUP_SIZE)
            reversed[i] = staged[columns(row) - 1 - i];
          if (get_local_id(0) == 0) room[0] = SCFREE_SCRATCH_BYTES;
        })",
      .scratch_bytes = 4096,
      .most_scratch_bytes = Index{1} << 30};
  on_each(path_setups(), [&](Runtime& runtime) {
    Batcher batcher(runtime);
    const auto kind = task_kind(batcher, reverse, Columns{301}, Columns{301}, Columns{1});
    Weigher weigher(batcher);
    const Shared table = make_table(2, 3);
    std::atomic<int> right = 0;
    for (int number = 0; number < 200; ++number) {
      weigher.submit(number, table);
      kind.submit([=](auto row) { std::iota(row.begin(), row.end(), number); },
                  [&, number](auto reversed, auto room) {
                    std::vector<float> expected(reversed.size());
                    std::iota(expected.rbegin(), expected.rend(), number);
                    const bool has_room = room[0] >= 4096 && room[0] < Index{1} << 30;
                    right += has_room && std::ranges::equal(reversed, expected) ? 1 : 0;
                  });
    }
    batcher.wait();
    CHECK(right == 200);
    weigher.check(200);
  });
}

TEST_CASE("a table is uploaded once while the cache holds it, and again if it had to give way") {
  constexpr int rows = 20'000;
  constexpr Index table_bytes = Index{rows} * width * sizeof(int);
  const auto uploads = [](Index cached_tables) {
    Runtime runtime(device_alone().front().options);
    const std::array tables{make_table(rows, 0), make_table(rows, 1), make_table(rows, 2)};
    Batcher batcher(runtime, {.batch_size = 8, .cache_bytes = cached_tables * (table_bytes + 128)});
    Weigher weigher(batcher);
    for (int number = 0; number < 60; ++number) {
      weigher.submit(number, tables[number / 5 % 3]);
      if (number % 30 == 29) batcher.wait();
    }
    weigher.check(60);
    return on_devices(runtime.report(), &WorkerReport::bytes_copied) / table_bytes;
  };
  CHECK(uploads(3) == 3);
  CHECK(uploads(1) == 12);
}

TEST_CASE("a task gets both its tables, where the cache at first has room for one") {
  on_each(device_setups("live", Transport::automatic), [](Runtime& runtime) {
    std::vector<Shared<int>> tables;
    for (int first = 0; first < 2000; first += 100) tables.push_back(make_table(85, first));
    std::atomic<int> right = 0;
    Batcher batcher(runtime, {.batch_size = 1, .cache_bytes = 5 * Index{1024}});
    const auto kind = task_kind(batcher, add_firsts, Columns{1}, Columns{1}, Columns{1});
    for (int task = 0; task < 300; ++task) {
      const int left = 2 * task % 20;
      const int other = (2 * task + 1) % 20;
      kind.submit([] {}, [=, &right](auto sum) { right += sum[0] == 100 * (left + other) ? 1 : 0; },
                  tables[left], tables[other]);
    }
    batcher.wait();
    CHECK(right == 300);
  });
}

TEST_CASE("what tasks and kinds hold is freed, even if that submits after a failure") {
  Runtime runtime(cpu_setups().front().options);
  Batcher batcher(runtime);
  const auto token = std::make_shared<int>();
  task_kind(batcher, BlockFunction<>{.name = "hold", .parameters = "", .cpu = [token](Range) {}})
      .submit([token] {}, [own = std::make_unique<int>()] {});
  batcher.wait();
  batcher.submit([own = std::make_unique<int>()] {});
  batcher.wait();
  CHECK(token.use_count() == 1);

  batcher.submit([&] {
    const std::shared_ptr<void> join(nullptr, [&](void*) { batcher.submit([token] {}); });
    for (int i = 0; i < 100; ++i) batcher.submit([join] { throw std::domain_error("early"); });
  });
  check_throws<std::domain_error>([&] { batcher.wait(); }, {"early"});
  CHECK(token.use_count() == 1);
}

TEST_CASE("a lone task ends by the timer, and a full batch by its size, with nobody waiting") {
  on_each(path_setups(), [](Runtime& runtime) {
    const Shared table = make_table(1, 1);
    constexpr double never = std::numeric_limits<double>::infinity();
    for (const auto& [options, count] :
         {std::pair{BatchOptions{}, 1}, {{.batch_size = 50, .flush_seconds = never}, 50}}) {
      std::promise<void> ended;
      std::atomic<int> left = count;
      Batcher batcher(runtime, options);
      Weigher weigher(batcher);
      for (int number = 0; number < count; ++number) {
        weigher.submit(number, table, [&] {
          if (--left == 0) ended.set_value();
        });
      }
      CHECK(arrives(ended.get_future()));
      batcher.wait();
      weigher.check(count);
    }
  });
}

TEST_CASE("submit waits while too many tasks are unfinished") {
  on_each(cpu_and_device(), [](Runtime& runtime) {
    const Shared table = make_table(1, 1);
    Batcher batcher(runtime, {.most_unfinished = 16});
    Weigher weigher(batcher);
    long most = 0;
    for (int number = 0; number < 300; ++number) {
      weigher.submit(number, table,
                     [] { std::this_thread::sleep_for(std::chrono::microseconds(50)); });
      most = std::max(most, number + 1 - weigher.right);
    }
    batcher.wait();
    weigher.check(300);
    CHECK(most <= 16);
  });
}

TEST_CASE("an exception in a task reaches whoever waits or submits, and the runtime goes on") {
  on_each(path_setups(), [](Runtime& runtime) {
    const Shared table = make_table(1, 1);
    for (const int step : {0, 1, 2}) {
      Batcher batcher(runtime);
      const auto kind = task_kind(batcher, weigh, Columns{width}, Columns{width}, 0, Columns{1});
      const auto fail_at = [step](int own, int number) {
        return [=](auto... /*rows*/) {
          if (own == step && number == 77) throw std::domain_error("task 77");
        };
      };
      const auto submit_all = [&] {
        for (int number = 0; number < 500; ++number) {
          kind.submit(fail_at(0, number), fail_at(1, number), table);
          batcher.submit(fail_at(2, number));
        }
        batcher.wait();
      };
      check_throws<std::domain_error>(submit_all, {"task 77"});
      check_throws<std::domain_error>([&] { batcher.submit([] {}); }, {"task 77"});
    }
    Batcher batcher(runtime);
    Weigher weigher(batcher);
    for (int number = 0; number < 500; ++number) weigher.submit(number, table);
    batcher.wait();
    weigher.check(500);
  });
}

TEST_CASE("CPU threads whose first task was held up are in time given tasks again") {
  Runtime runtime({.device = Path::fused, .cpu_threads = 1});
  const Shared<int> table = make_table(4, 0);
  Batcher batcher(runtime);
  Weigher weigher(batcher);
  const auto on_cpu = [&] { return runtime.report().workers.front().elements; };
  weigher.submit(0, table, [] { std::this_thread::sleep_for(std::chrono::milliseconds(20)); });
  batcher.wait();
  REQUIRE(on_cpu() == 1);
  int tasks = 1;
  const auto cpu_sits_out_a_round = [&] {
    const Index before = on_cpu();
    weigher.submit(tasks++, table);
    batcher.wait();
    return on_cpu() == before;
  };
  while (!cpu_sits_out_a_round()) {  // Until the device is measured.
  }
  constexpr int max_tasks = 50'000;
  while (tasks < max_tasks && cpu_sits_out_a_round()) {
  }
  CHECK(tasks < max_tasks);
  weigher.check(tasks);
}

TEST_CASE("a batcher finishes its tasks when it ends, and a failure then is noted") {
  Runtime runtime(cpu_setups().front().options);
  std::atomic<int> done = 0;
  {
    Batcher batcher(runtime);
    for (int i = 0; i < 100; ++i) batcher.submit([&] { ++done; });
  }
  CHECK(done == 100);
  Batcher(runtime).submit([] { throw std::domain_error("unseen"); });
  const std::vector<std::string> notes = runtime.report().notes;
  CHECK(std::ranges::count_if(notes, [](const auto& note) { return note.ends_with("unseen"); }) ==
        1);
}

TEST_CASE("misuse of a batcher is refused by name") {
  Runtime runtime(device_alone().front().options);
  const auto nothing = [](auto /*row*/) {};
  const auto kind_of = [](Batcher& batcher, Index columns) {
    return task_kind(batcher, weigh, Columns{width}, Columns{columns}, 0, Columns{1});
  };
  check_throws<InputError>([&] { const Batcher unused(runtime, {.batch_size = 0}); },
                           {"batch_size", "0"});
  check_throws<InputError>([&] { const Batcher unused(runtime, {.flush_seconds = -1}); },
                           {"flush_seconds"});

  std::optional<Batcher> batcher(std::in_place, runtime, BatchOptions{.cache_bytes = 1000});
  check_throws<InputError>([&] { kind_of(*batcher, 0); }, {"weigh", "\"weights\"", "columns"});
  const auto kind = kind_of(*batcher, width);
  check_throws<InputError>([&] { kind.submit(nothing, nothing, Shared(std::vector<int>(4))); },
                           {"\"weights\"", "rows of 3", "4 values"});
  kind.submit(nothing, nothing, make_table(100, 0));
  check_throws<DeviceError>([&] { batcher->wait(); }, {"cache_bytes", "1000"});

  batcher.emplace(runtime);
  check_throws<InputError>([&] { kind.submit(nothing, nothing, make_table(1, 0)); }, {"gone"});
  batcher->submit([&] { batcher->wait(); });
  check_throws<InputError>([&] { batcher->wait(); }, {"its own batcher"});
}

}  // namespace
}  // namespace scfree::test
