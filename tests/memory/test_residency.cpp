// What each path copies, and that host and devices always see the latest rows.
#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
#include <random>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <scfree/scfree.hpp>

#include "setups.hpp"

using namespace scfree::test;
using scfree::Array;
using scfree::Index;
using scfree::Options;
using scfree::Path;
using scfree::Range;
using scfree::Runtime;
using scfree::Transport;

SCFREE_FUNCTION(increment, (In<int> from, Out<int> to, Sum<int> sum), {
  to[0] = from[0] + 1;
  emit(sum, 0, from[0]);
});

namespace {

/// Enough that an array goes through the staging ring.
constexpr Index row_count = 150'001;
constexpr Index row_bytes = sizeof(int);
constexpr Index array_bytes = row_count * row_bytes;
constexpr Index sum_of_rows = row_count * (row_count - 1) / 2;

std::vector<int> counting_from(int first) {
  std::vector<int> values(row_count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

Array<int> counting_array(Runtime& runtime) {
  Array<int> array(runtime, row_count);
  std::ranges::copy(counting_from(0), array.write().begin());
  return array;
}

/// Runs `increment`, and returns the sum of `from`.
template <class From, class To>
std::int64_t run_increment(Runtime& runtime, const From& from, To& to) {
  std::int64_t sum = 0;
  scfree::reduce(runtime, increment, row_count, from, to, sum);
  return sum;
}

Index bytes_copied(const Runtime& runtime) {
  return on_devices(runtime.report(), &scfree::WorkerReport::bytes_copied);
}

template <class Action>
Index bytes_copied_by(const Runtime& runtime, const Action& action) {
  const Index before = bytes_copied(runtime);
  action();
  return bytes_copied(runtime) - before;
}

/// Each way in which rows reach a device that has the work to itself.
std::vector<Setup> discrete_setups() {
  return {
      {"live", {.device = Path::discrete, .cpu_threads = 0}},
      {"no overlap",
       {.device = Path::discrete, .cpu_threads = 0, .disable = {{scfree::Feature::copy_overlap}}}},
      {"launch", {.device = Path::discrete, .cpu_threads = 0, .transport = Transport::launch}}};
}

/// Those, the mixed ones, and the fused path with and without live sharing.
std::vector<Setup> memory_setups() {
  std::vector<Setup> setups = transport_setups();
  setups.push_back(discrete_setups()[1]);
  for (const Setup& setup : device_setups("no sharing", Transport::automatic, no_sharing)) {
    if (setup.options.device == Path::fused) setups.push_back(setup);
  }
  return setups;
}

}  // namespace

TEST_CASE("the fused path copies nothing that the device can address") {
  for (const Setup& setup : memory_setups()) {
    if (setup.options.device != Path::fused) continue;
    on_each({setup}, [&](Runtime& runtime) {
      Array<int> first = counting_array(runtime);
      Array<int> second(runtime, row_count);
      CHECK(run_increment(runtime, first, second) == sum_of_rows);
      CHECK(std::ranges::equal(second.read(), counting_from(1)));
      second.write({7, 8})[0] += 100;
      CHECK(run_increment(runtime, second, first) == sum_of_rows + row_count + 100);
      CHECK(first.read()[7] == 109);

      const bool shares = setup.options.disable != no_sharing;
      const bool addressable = shares || first_device(runtime).path == "fused";
      CHECK((bytes_copied(runtime) == 0) == addressable);
    });
  }
}

TEST_CASE("the fused path copies memory that the device cannot address, and says so") {
  Runtime runtime({.device = Path::fused, .cpu_threads = 0});
  alignas(4096) static std::array<int, row_count + 1> storage;
  std::iota(storage.begin(), storage.end(), -1);
  Array<int> to(runtime, row_count);
  CHECK(run_increment(runtime, std::span(storage).subspan(1), to) == sum_of_rows);
  CHECK(bytes_copied(runtime) == array_bytes);
  CHECK(std::ranges::any_of(runtime.report().notes, [](const std::string& note) {
    return note.find("some are copied") != note.npos;
  }));
}

TEST_CASE("the discrete path keeps arrays resident, and moves only the rows that change") {
  on_each(discrete_setups(), [](Runtime& runtime) {
    Array<int> from = counting_array(runtime);
    Array<int> to(runtime, row_count);
    std::int64_t sum = 0;
    const auto pass = [&] { sum = run_increment(runtime, from, to); };
    CHECK(bytes_copied_by(runtime, pass) == array_bytes);
    CHECK(bytes_copied_by(runtime, pass) == 0);
    CHECK(bytes_copied_by(runtime, [&] { from.read(); }) == 0);
    CHECK(sum == sum_of_rows);

    for (int& value : from.write({1000, 1010})) value += 5;
    from.write({row_count - 1, row_count})[0] += 1;
    CHECK(bytes_copied_by(runtime, pass) == 11 * row_bytes);
    CHECK(sum == sum_of_rows + 51);

    const auto read_some = [&] { CHECK(to.read({1000, 1100})[0] == 1006); };
    CHECK(bytes_copied_by(runtime, read_some) == 100 * row_bytes);
    CHECK(bytes_copied_by(runtime, read_some) == 0);
    CHECK(bytes_copied_by(runtime, [&] { to.read(); }) == array_bytes - 100 * row_bytes);
  });
}

TEST_CASE("an output feeds the next pass without leaving the device") {
  on_each(discrete_setups(), [](Runtime& runtime) {
    Array<int> from = counting_array(runtime);
    Array<int> to(runtime, row_count);
    for (int pass = 0; pass < 5; ++pass) {
      CHECK(run_increment(runtime, from, to) == sum_of_rows + pass * row_count);
      std::swap(from, to);
    }
    CHECK(bytes_copied(runtime) == array_bytes);
    CHECK(std::ranges::equal(from.read(), counting_from(5)));
  });
}

TEST_CASE(
    "a resident view stays on a device and is written through; plain memory is copied for each "
    "loop") {
  on_each(discrete_setups(), [](Runtime& runtime) {
    std::vector<int> from = counting_from(0);
    std::vector<int> to(row_count);
    const auto plain_pass = [&] { run_increment(runtime, from, to); };
    CHECK(bytes_copied_by(runtime, plain_pass) == 2 * array_bytes);
    CHECK(bytes_copied_by(runtime, plain_pass) == 2 * array_bytes);

    auto from_view = Array<int>::resident_view(runtime, from);
    auto to_view = Array<int>::resident_view(runtime, to);
    const auto view_pass = [&] { run_increment(runtime, from_view, to_view); };
    CHECK(bytes_copied_by(runtime, view_pass) == 2 * array_bytes);
    from_view.write({3, 4});
    from[3] = 50;
    CHECK(bytes_copied_by(runtime, view_pass) == row_bytes + array_bytes);
    CHECK(to[3] == 51);
  });
}

SCFREE_FUNCTION(add_mirrored, (In<int> from, Table<int> table, Out<int> to),
                { to[0] = (from[0] + at(table, rows(table) - 1 - element, 0)) % 1000; });

TEST_CASE("each loop reads what a view's memory holds then, as rows or as a table") {
  on_each(memory_setups(), [](Runtime& runtime) {
    std::vector<int> rows(row_count);
    std::vector<int> entries(row_count);
    const auto from = Array<int>::view(runtime, rows);
    const auto table = Array<int>::view(runtime, entries);
    Array<int> to(runtime, row_count);
    for (const int value : {1, 2, 3}) {
      std::ranges::fill(rows, value);
      std::ranges::fill(entries, 10 * value);
      scfree::reduce(runtime, add_mirrored, row_count, from, table, to);
      CHECK(std::ranges::count(to.read(), 11 * value) == row_count);
    }
  });
}

template <class T>
auto last_of(std::span<T> values) {
  return values.back();
}

TEST_CASE("an array's spans stay right across loops, and cost nothing while they are not used") {
  const auto check = [](Runtime& runtime) {
    Array<int> from = counting_array(runtime);
    Array<int> to(runtime, row_count);
    const auto inputs = from.write();
    const auto outputs = to.read();
    for (const int first : {5, 9}) {
      std::iota(inputs.begin(), inputs.end(), first);
      run_increment(runtime, from, to);
      CHECK(last_of(outputs) == first + row_count);
      CHECK(outputs[0] == first + 1);
      CHECK(std::ranges::equal(outputs, counting_from(first + 1)));
    }
    return bytes_copied_by(runtime, [&] { run_increment(runtime, from, to); });
  };
  on_each(memory_setups(), check);
  on_each(discrete_setups(), [&](Runtime& runtime) { CHECK(check(runtime) == 0); });
}

TEST_CASE("arrays larger than the device's memory stream through it, outputs too") {
  const auto check_passes = [](Runtime& runtime) {
    Array<int> from = counting_array(runtime);
    Array<int> to(runtime, row_count);
    for (int pass = 0; pass < 3; ++pass) {
      CHECK(run_increment(runtime, from, to) == sum_of_rows + pass * row_count);
      std::swap(from, to);
    }
    CHECK(std::ranges::equal(from.read(), counting_from(3)));
  };
  constexpr Index cap = array_bytes / 4;
  on_each(with(memory_setups(), &Options::device_memory, cap), check_passes);
  on_each(with(discrete_setups(), &Options::device_memory, cap), [&](Runtime& runtime) {
    check_passes(runtime);
    // Each pass moves both arrays, but for what the device can hold.
    CHECK(bytes_copied(runtime) >= 3 * (2 * array_bytes - 2 * cap));
    CHECK(bytes_copied(runtime) <= 3 * (2 * array_bytes + cap));
  });
}

TEST_CASE("arrays that a loop does not use make room for those that it does") {
  on_each(with(discrete_setups(), &Options::device_memory, 5 * array_bytes / 2),
          [](Runtime& runtime) {
            const Array<int> old_from = counting_array(runtime);
            Array<int> old_to(runtime, row_count);
            run_increment(runtime, old_from, old_to);

            const Array<int> from = counting_array(runtime);
            Array<int> to(runtime, row_count);
            run_increment(runtime, from, to);
            CHECK(bytes_copied_by(runtime, [&] { run_increment(runtime, from, to); }) == 0);
            CHECK(std::ranges::equal(old_to.read(), counting_from(1)));
          });
}

SCFREE_FUNCTION(add_eight,
                (In<int> a, In<int> b, In<int> c, In<int> d, In<int> e, In<int> f, In<int> g,
                 In<int> h, Out<int> sum),
                { sum[0] = a[0] + b[0] + c[0] + d[0] + e[0] + f[0] + g[0] + h[0]; });

TEST_CASE("a loop streams however many arrays it has") {
  Runtime runtime({.device = Path::discrete, .cpu_threads = 0, .device_memory = 1 << 18});
  const Array<int> a = counting_array(runtime);
  Array<int> b(runtime, row_count);
  run_increment(runtime, a, b);
  const std::vector<int> ones(row_count, 1);
  Array<int> sum(runtime, row_count);
  scfree::reduce(runtime, add_eight, row_count, a, b, ones, ones, ones, ones, ones, ones, sum);
  CHECK(std::ranges::equal(sum.read(), counting_from(0), {}, {}, [](int i) { return 2 * i + 7; }));
}

SCFREE_FUNCTION(add_in_place, (In<int> from, InOut<int> to), { to[0] = (to[0] + from[0]) % 1000; });

namespace {

/// Three arrays, and beside them plain vectors that take the same steps.
class ModelledArrays {
 public:
  explicit ModelledArrays(Runtime& runtime) : runtime_(&runtime) {
    arrays_.push_back(counting_array(runtime));
    arrays_.push_back(counting_array(runtime));
    arrays_.push_back(Array<int>::resident_view(runtime, viewed_));
    models_.fill(counting_from(0));
  }

  void take_random_step() {
    const Index from = below(3);
    const Index to = (from + 1 + below(2)) % 3;
    const Index begin = below(row_count);
    const Range rows{begin, begin + below(row_count - begin + 1)};
    switch (below(7)) {
      case 0:
        for (int& value : arrays_[from].write(rows)) value += 3;
        for (int& value : modelled(from, rows)) value += 3;
        break;
      case 1:
        check(from, rows);
        break;
      case 2:
        mirror(from, below(2) == 0 ? from : 3 - from - to, to);
        break;
      case 3:
      case 4:
        scfree::reduce(*runtime_, add_in_place, row_count, arrays_[from], arrays_[to]);
        for (Index i = 0; i < row_count; ++i)
          models_[to][i] = (models_[to][i] + models_[from][i]) % 1000;
        break;
      default:
        CHECK(run_increment(*runtime_, arrays_[from], arrays_[to]) ==
              std::reduce(models_[from].begin(), models_[from].end(), Index{0}));
        for (Index i = 0; i < row_count; ++i) models_[to][i] = models_[from][i] + 1;
    }
  }

  void check(Index array, Range rows) {
    CHECK(std::ranges::equal(arrays_[array].read(rows), modelled(array, rows)));
  }

 private:
  Index below(Index bound) { return static_cast<Index>(random_() % bound); }

  std::span<int> modelled(Index array, Range rows) {
    return std::span(models_[array]).subspan(rows.begin, rows.size());
  }

  void mirror(Index from, Index table, Index to) {
    scfree::reduce(*runtime_, add_mirrored, row_count, arrays_[from], arrays_[table], arrays_[to]);
    for (Index i = 0; i < row_count; ++i)
      models_[to][i] = (models_[from][i] + models_[table][row_count - 1 - i]) % 1000;
  }

  Runtime* runtime_;
  std::mt19937 random_{7};
  std::vector<int> viewed_ = counting_from(0);
  std::vector<Array<int>> arrays_;
  std::array<std::vector<int>, 3> models_;
};

}  // namespace

TEST_CASE("after any mix of loops, reads and writes, arrays equal a serial model") {
  // Room for all; for a table and parts of the others; for a table and little else.
  for (const Index cap : {100 * array_bytes, 2 * array_bytes, array_bytes / 10 * 11}) {
    CAPTURE(cap);
    on_each(with(memory_setups(), &Options::device_memory, cap), [](Runtime& runtime) {
      ModelledArrays arrays(runtime);
      for (int step = 0; step < 32; ++step) {
        CAPTURE(step);
        arrays.take_random_step();
      }
      for (Index array = 0; array < 3; ++array) arrays.check(array, {0, row_count});
    });
  }
}
