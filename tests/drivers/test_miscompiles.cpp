// Drivers that compile a kernel wrongly, and report no error.
#include <cmath>

#include "drivers/mocked.hpp"
#include "faults/small_runs.hpp"
#include "scratch.hpp"

namespace scfree::test {

SCFREE_FUNCTION(add_scaled, (In<float> x, Sum<float> total), { emit(total, 0, 1009 * x[0]); });
SCFREE_FUNCTION(add_sines, (In<float> x, Sum<float> total), { emit(total, 0, sin(x[0])); });

SCFREE_STRUCT(Counted, { int count; });
SCFREE_OPERATION(AddCounts, Counted, (Counted{0}), {
  Counted both = {a.count + b.count};
  return both;
});
SCFREE_FUNCTION(count_elements, (Reduce<AddCounts> total), {
  const Counted one = {1};
  emit(total, 0, one);
});
SCFREE_STENCIL(in_bands, (In<int> level, Field<int> ratio),
               { next(ratio) = (5000 / (extent(level, 0) / 100)) << (level(1, 0) - level() + 1); });
SCFREE_FUNCTION(add_positives, (In<float> x, Sum<float> total),
                { emit(total, 0, select(x[0] > 0, 1009 * (float)(int)x[0], 0.0f)); });
SCFREE_FUNCTION(number_late_nodes, (Out<int> number), { number[0] = element > 2000 ? 1009 : 0; });
SCFREE_FUNCTION(share_out, (Ends<int> degree, Into<int> got), { got[0] += 60 / degree[0][0]; });
SCFREE_FUNCTION(divide_by_own, (In<int> is_used, Table<int> divisors, Sum<int> total), {
  if (is_used[0] != 0) emit(total, 0, 60 / at(divisors, element, 0));
});
SCFREE_LANE_FUNCTION(add_cancelling, (In<float> x, Sum<float> total, Sum<int> count), {
  emit(total, 0, x[0]);
  emit(count, 0, 1);
});

namespace {

class Corruption {
 public:
  explicit Corruption(const char* rule) { setenv("MOCK_CORRUPT", rule, 1); }
  Corruption(const Corruption&) = delete;
  Corruption& operator=(const Corruption&) = delete;
  ~Corruption() { unsetenv("MOCK_CORRUPT"); }
};

/// Under a static split it waits for a GPU, which it has not been asked for.
const Options unasked{.cpu_threads = 1, .scheduler = Scheduler::static_even};

bool has_left_out_the_device(const Runtime& runtime, const std::string& subject) {
  return std::ranges::any_of(runtime.report().notes, [&](const std::string& note) {
    return note.starts_with("left out mock") && note.find(subject) != note.npos &&
           note.find("wrongly") != note.npos;
  });
}

void check_caught(const char* rule, const std::function<bool(Runtime&)>& run,
                  const std::string& subject) {
  INFO(std::string(rule));
  const Corruption corruption(rule);
  const ScratchFolder cache;
  Options options = unasked;
  options.cache_dir = cache.path();
  Runtime automatic(options);
  CHECK(run(automatic));
  CHECK(has_left_out_the_device(automatic, subject));
  // The verdict now comes from the cache.
  Runtime asked({.cpu_threads = 0, .cache_dir = cache.path()});
  check_throws<DeviceError>([&] { run(asked); }, {subject, "wrongly", "`device=cpu`"});
}

}  // namespace

TEST_CASE("a sample of its own work shows a function that is compiled wrongly") {
  check_caught("1009=>1013", chains_reductions, "scramble");
  check_caught("1009=>1013", updates_in_place, "accumulate");
  check_caught("1023=>511", chains_sweeps, "blend");
  check_caught("1009=>1013", chains_mesh_loops, "take_in");

  check_caught("1048575=>1048574", runs_each_task_once, "weigh");
}

TEST_CASE("a sample is compared though its values are missing in part, or known by their numbers") {
  const auto scales_positives = [](Runtime& runtime) {
    std::vector<float> x(5000, 1);
    for (int i = 0; i < 5000; i += 7) x[i] = NAN;
    double total = 0;
    reduce(runtime, add_positives, 5000, x, total);
    return total == 1009 * (5000 - 715);
  };
  check_caught("1009=>1013", scales_positives, "add_positives");
  const auto numbers_nodes = [](Runtime& runtime) {
    const Mesh mesh(runtime, 5000, std::vector{0, 1});
    Nodes<int> numbers(mesh);
    over_nodes(mesh, number_late_nodes, numbers);
    return numbers.gather().back() == 1009;
  };
  check_caught("1009=>1013", numbers_nodes, "number_late_nodes");
}

TEST_CASE("a fixed case shows a skeleton that is compiled wrongly") {
  const auto sums_sines = [](Runtime& runtime) {
    double total = 0;
    reduce(runtime, add_sines, 5000, std::vector(5000, 1.0F), total);
    return total == doctest::Approx(5000 * std::sin(1.0));
  };
  const auto counts_in_a_struct = [](Runtime& runtime) {
    std::vector total(1, AddCounts::identity);
    reduce(runtime, count_elements, 5000, total);
    return total[0].count == 5000;
  };
  check_caught("int key = get_local_id(0); key < KEYS=>int key = get_local_id(0) + 1; key < KEYS",
               sums_sines, "\"reduction\"");
  check_caught("user_a . count +=>user_a . count -", counts_in_a_struct, "\"user's operation\"");
  // Its sample has too few rows to show this.
  check_caught("turn += (stride))=>turn += 2 * (stride))", chains_reductions, "\"reduction\"");
  check_caught("GATHERING_ENDS 2=>GATHERING_ENDS 1", chains_mesh_loops, "\"mesh\"");
  check_caught("(squared < =>(2 * squared < ", moves_particles, "\"particles\"");
}

TEST_CASE("zeros give no verdict, and later values do") {
  const Corruption corruption("1009=>1013");
  const ScratchFolder cache;
  Options options = unasked;
  options.cache_dir = cache.path();
  Runtime runtime(options);
  double total = 0;
  reduce(runtime, add_scaled, 5000, std::vector(5000, 0.0F), total);
  CHECK(on_devices(runtime.report(), &WorkerReport::elements) > 0);
  reduce(runtime, add_scaled, 5000, std::vector(5000, 1.0F), total);
  CHECK(total == 5000 * 1009);
  CHECK(has_left_out_the_device(runtime, "add_scaled"));
}

TEST_CASE("a sample meets no values together that the real loop keeps apart") {
  const ScratchFolder cache;
  Runtime runtime({.cpu_threads = 0, .cache_dir = cache.path()});
  constexpr int count = 3001;
  std::vector<int> is_even(count);
  std::vector<int> ends;
  for (int node = 0; node + 1 < count; node += 2) {
    is_even[node] = 1;
    ends.insert(ends.end(), {node, node + 1});
  }
  const Mesh mesh(runtime, count, ends, {.directed = true});
  Nodes<int> got(mesh);
  over_edges(mesh, share_out, Nodes<int>(mesh, is_even), got);
  CHECK(std::ranges::count(got.gather(), 60) == count / 2);
  long total = 0;
  reduce(runtime, divide_by_own, count, is_even, is_even, total);
  CHECK(total == 60 * (count / 2));

  constexpr Index side = 1000;
  std::vector<int> levels(side * side);
  for (Index cell = 0; cell < side * side; ++cell)
    levels[cell] = static_cast<int>(std::abs(cell / side % 14 - 7));
  Grid<int> ratios(runtime, {side, side});
  sweep(runtime, in_bands, 1, Grid<int>(runtime, {side, side}, levels), ratios);
  CHECK(ratios.gather()[8 * side + 1] == 500 << 2);
}

TEST_CASE("terms that cancel between lanes do not accuse a sound driver") {
  const ScratchFolder cache;
  Runtime runtime({.cpu_threads = 0, .cache_dir = cache.path()});
  std::vector<float> terms(1 << 16);
  for (int i = 0; i < std::ssize(terms); ++i)
    terms[i] = (i % 2 == 0 ? 1.0F : -1.0F) * std::exp(static_cast<float>(i / 2 % 31));
  double total = 0;
  long count = 0;
  reduce(runtime, add_cancelling, std::ssize(terms), terms, total, count);
  CHECK(count == std::ssize(terms));
}

TEST_CASE("a sound driver is tried once, also on sums that cancel") {
  const ScratchFolder cache;
  std::vector<float> terms(5000);
  for (int i = 0; i < 5000; ++i)
    terms[i] = std::ldexp(i % 2 == 0 ? 1.1F : -1.1F, i / 2 % 40) +
               static_cast<float>(i % 7 == 0 ? 1e10 : 0);
  const auto copied_by_a_run = [&] {
    Runtime runtime({.device = Path::discrete, .cpu_threads = 0, .cache_dir = cache.path()});
    const Index before = array_bytes_copied();
    double total = 0;
    reduce(runtime, add_scaled, 5000, terms, total);
    return array_bytes_copied() - before;
  };
  CHECK(copied_by_a_run() > 5000 * sizeof(float));
  CHECK(copied_by_a_run() == 5000 * sizeof(float));
}

}  // namespace scfree::test
