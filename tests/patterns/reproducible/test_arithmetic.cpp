// Users' functions give the same bits on every worker, or are refused.
#include <array>
#include <cfenv>
#include <cstring>

#include "patterns/mesh/graphs.hpp"
#include "setups.hpp"

namespace scfree::test {

SCFREE_LANE_FUNCTION(work_out, (In<float> x, In<double> y, Out<float> narrow, Out<double> wide), {
  narrow[0] = exp(x[0]);
  narrow[1] = log(x[0]);
  narrow[2] = sqrt(x[0] * x[0] + 0.1F) / (x[0] * 0.3F + 0.7F);
  wide[0] = exp(y[0]);
  wide[1] = log(y[0]);
  wide[2] = sqrt(y[0] * y[0] + 0.1) / (y[0] * 0.3 + 0.7);
});

SCFREE_STENCIL(erode, (Field<float> u, Sum<float> mass), {
  next(u) = 0.3F * u(-1, 0) + 0.2F * u(0, 1) + u() / (2 + u(1, 0) * u(0, -1));
  emit(mass, 0, next(u));
});

SCFREE_LANE_FUNCTION(conduct, (Ends<float> heat, Add<float> change, Sum<float> moved), {
  const Float flow = (heat[0][0] - heat[1][0]) / 7;
  change[0][0] -= flow;
  change[1][0] += flow * 0.9F;
  emit(moved, 0, flow);
});

SCFREE_FUNCTION(oscillate, (In<float> x, Sum<float> sum), { emit(sum, 0, sin(x[0])); });
SCFREE_FUNCTION(squash, (In<float> x, Sum<float> sum), { emit(sum, 0, tanh(x[0])); });
SCFREE_OPERATION(Product, float, 1, { return a * b; });
SCFREE_FUNCTION(multiply, (In<float> x, Reduce<Product> all), { emit(all, 0, x[0]); });

namespace {

template <class T>
bool same_bits(const std::vector<T>& a, const std::vector<T>& b) {
  return a.size() == b.size() && std::memcmp(a.data(), b.data(), a.size() * sizeof(T)) == 0;
}

/// Checks that `compute` returns the same bits on one thread as on every other mix.
template <class Compute>
void check_same_everywhere(const Compute& compute) {
  Runtime alone({.device = Path::cpu, .cpu_threads = 1, .reproducible = true});
  const std::vector<double> expected = compute(alone);
  for (const std::vector<Setup>& setups :
       {cpu_setups(), lane_setups(), path_setups(),
        with(path_setups(), &Options::scheduler, Scheduler::static_even)}) {
    on_each(with(setups, &Options::reproducible, true),
            [&](Runtime& runtime) { CHECK(same_bits(compute(runtime), expected)); });
  }
}

/// Of both signs, and of every magnitude whose exponential is neither 0 nor infinite and beyond.
template <class T>
std::vector<T> arguments(std::size_t count) {
  using Limits = std::numeric_limits<T>;
  std::vector<T> values{0, 1, Limits::denorm_min(), Limits::max(), Limits::infinity()};
  std::mt19937 random(1);
  std::uniform_real_distribution<T> any(-1, 1);
  while (values.size() < count) {
    values.push_back(any(random) * Limits::max_exponent * T{0.85F});
    values.push_back(1 + any(random) / 2);
    values.push_back(std::exp2(any(random) * (Limits::max_exponent + 20)));
  }
  values.resize(count);
  return values;
}

template <class T>
void check_within_last_place(const std::vector<T>& given, const std::vector<T>& results) {
  const auto is_near = [](T result, long double exact) {
    const auto rounded = static_cast<T>(exact);
    if (std::isnan(rounded)) return std::isnan(result);
    return result == rounded || std::nextafter(rounded, result) == result;
  };
  for (std::size_t i = 0; i < given.size(); ++i) {
    const long double x = given[i];
    if (!is_near(results[3 * i], std::exp(x)) || !is_near(results[3 * i + 1], std::log(x)))
      FAIL("at ", given[i]);
  }
}

std::vector<float> fractions(Index count) {
  std::mt19937 random(2);
  std::vector<float> values(count);
  for (float& value : values) value = std::uniform_real_distribution<float>(0, 1)(random);
  return values;
}

TEST_CASE("exp, log, roots and quotients are accurate, and the same everywhere") {
  const std::vector<float> x = arguments<float>(30000);
  const std::vector<double> y = arguments<double>(x.size());
  check_same_everywhere([&](Runtime& runtime) {
    Array<float> narrow(runtime, std::ssize(x), 3);
    Array<double> wide(runtime, std::ssize(x), 3);
    reduce(runtime, work_out, std::ssize(x), x, y, narrow, wide);
    std::vector<double> all = wide.gather();
    check_within_last_place(y, all);
    const std::vector<float> more = narrow.gather();
    check_within_last_place(x, more);
    all.insert(all.end(), more.begin(), more.end());
    // Which NaN an operation gives is not promised.
    std::ranges::replace_if(
        all, [](double value) { return std::isnan(value); }, -1);
    return all;
  });
}

TEST_CASE("a stencil and its sum are the same everywhere") {
  check_same_everywhere([](Runtime& runtime) {
    Grid<float> grid(runtime, {90, 77});
    grid.assign(fractions(Index{90} * 77));
    double mass = 0;
    sweep(runtime, erode, {.steps = 5}, grid, mass);
    const std::vector<float> cells = grid.gather();
    std::vector<double> all(cells.begin(), cells.end());
    all.push_back(mass);
    return all;
  });
}

TEST_CASE("increments reach each node in the same order everywhere, also at hubs") {
  for (const Graph& graph : {shuffled_lattice(100, 1), random_graph(9000, 120000, 6, 2)}) {
    check_same_everywhere([&](Runtime& runtime) {
      const Mesh mesh(runtime, graph.nodes, graph.ends, {.coordinates = graph.coordinates});
      const Nodes<float> heat(mesh, fractions(graph.nodes));
      Nodes<float> change(mesh);
      double moved = 0;
      for (int step = 0; step < 2; ++step) over_edges(mesh, conduct, heat, change, moved);
      const std::vector<float> changes = change.gather();
      std::vector<double> all(changes.begin(), changes.end());
      all.push_back(moved);
      return all;
    });
  }
}

TEST_CASE("what cannot keep the promise is refused by name") {
  const Options options{.device = Path::cpu, .reproducible = true};
  Runtime runtime(options);
  const std::vector<float> x(10, 1);
  double sum = 0;
  float product = 1;
  check_throws<InputError>([&] { reduce(runtime, oscillate, 10, x, sum); }, {"oscillate", "sin"});
  check_throws<InputError>([&] { reduce(runtime, squash, 10, x, sum); }, {"squash", "tanh"});
  check_throws<InputError>([&] { reduce(runtime, multiply, 10, x, product); },
                           {"\"all\"", "Product"});
  const BlockFunction<In<float>> block{
      .name = "nothing", .parameters = "x", .cpu = [](Range /*task*/, Rows<const float> /*x*/) {}};
  check_throws<InputError>([&] { reduce(runtime, block, 10, x); },
                           {"nothing", "reproducible_grain"});

  std::fesetround(FE_UPWARD);
  check_throws<InputError>([&] { Runtime{options}; }, {"round to nearest"});
  std::fesetround(FE_TONEAREST);
}

}  // namespace
}  // namespace scfree::test
