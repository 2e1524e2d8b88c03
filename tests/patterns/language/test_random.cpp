#include <cmath>
#include <numbers>

#include <scfree/random.hpp>

#include "patterns/language/workers.hpp"

namespace scfree::test {

TWIN_FUNCTIONS(run_philox, (In<ulong> given, Out<ulong> bits), {
  bits[0] = random_philox(given[0], given[1], given[2], 0);
  bits[1] = random_philox(given[0], given[1], given[2], 1);
});

TWIN_FUNCTIONS(draw_floats, (ulong seed, Out<float> drawn), {
  drawn[0] = random_uniform(seed, element, 0);
  drawn[1] = random_normal(seed, element, 1);
});
TWIN_FUNCTIONS(draw_doubles, (ulong seed, Out<double> drawn), {
  drawn[0] = random_uniform64(seed, element, 0);
  drawn[1] = random_normal64(seed, element, 1);
});

namespace {

constexpr Index draws = 200'003;

/// Kolmogorov and Smirnov's, times the root of the count: above 1.95 once in a thousand samples.
template <class T, class Distribution>
double distance_from(const Distribution& distribution, const std::vector<T>& rows, int column) {
  std::vector<double> places(draws);
  for (Index i = 0; i < draws; ++i) places[i] = distribution(rows[2 * i + column]);
  std::ranges::sort(places);
  double most = 0;
  for (Index i = 0; i < draws; ++i)
    most = std::max(most, std::abs(places[i] - (static_cast<double>(i) + 0.5) / draws));
  return most * std::sqrt(draws);
}

template <class T, class Plain, class OnLanes>
void check_draws(const Plain& plain, const OnLanes& on_lanes, const std::vector<Setup>& setups) {
  const auto draw = [](Runtime& runtime, const auto& function, std::uint64_t seed) {
    Array<T> drawn(runtime, draws, 2);
    reduce(runtime, function, draws, seed, drawn);
    return drawn.gather();
  };
  Runtime cpu({.device = Path::cpu, .cpu_threads = 1});
  const std::vector<T> expected = draw(cpu, plain, 7);
  CHECK((draw(cpu, plain, 8) != expected));
  CHECK(distance_from([](double x) { return x; }, expected, 0) < 1.95);
  CHECK(distance_from([](double x) { return std::erfc(-x / std::numbers::sqrt2) / 2; }, expected,
                      1) < 1.95);
  on_each(setups, [&](Runtime& runtime) {
    CHECK((draw(runtime, plain, 7) == expected));
    CHECK((draw(runtime, on_lanes, 7) == expected));
  });
}

}  // namespace

TEST_CASE("the generator gives the known answers of Philox4x32-10") {
  std::vector<std::uint64_t> given{
      0, 0, 0, ~0UL, ~0UL, ~0UL, 0x299f31d0a4093822, 0x85a308d3243f6a88, 0x0370734413198a2e};
  const std::vector<std::uint64_t> known{0xe169c58d6627e8d5, 0x9b00dbd8bc57ac4c,
                                         0x41c83b0e408f276d, 0x6d5451fda20bc7c6,
                                         0x94fdccebd16cfe09, 0x24126ea15001e420};
  on_each(lone_workers(), [&](Runtime& runtime) {
    Array<std::uint64_t> bits(runtime, 3, 2);
    reduce(runtime, run_philox, 3, rows_of(runtime, given, 3), bits);
    CHECK(bits.gather() == known);
    reduce(runtime, run_philox_on_lanes, 3, rows_of(runtime, given, 3), bits);
    CHECK(bits.gather() == known);
  });
}

TEST_CASE("random numbers have their distributions, and the same bits on every worker") {
  check_draws<float>(draw_floats, draw_floats_on_lanes, lone_workers());
  check_draws<float>(draw_floats, draw_floats_on_lanes, device_alone(modest_gpu));
  check_draws<double>(draw_doubles, draw_doubles_on_lanes, lone_workers());
}

TEST_CASE("normal numbers are accurate far into the tails") {
  for (int step = 0; step < 139; ++step) {
    const double u = std::pow(0.73, step);
    for (const double v : {0.001, 0.3, 0.51, 0.999}) {
      const double exact = std::sqrt(-2 * std::log(u)) * std::sin(std::numbers::pi * (v - 0.5));
      CHECK(std::abs(random_box_muller(u, v) - exact) < 1e-14);
      CHECK(std::abs(random_box_muller(static_cast<float>(u), static_cast<float>(v)) - exact) <
            4e-6);
    }
  }
}

}  // namespace scfree::test
