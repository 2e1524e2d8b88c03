// What C++ and OpenCL C would take differently has one meaning, or is refused.
#include <doctest/doctest.h>

#include <climits>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>
#include <vector>

#include <scfree/scfree.hpp>

#include "patterns/language/workers.hpp"

namespace scfree::test::meaning {
namespace {

template <class T, class Function, class... Arguments>
std::vector<T> row_of(Runtime& runtime, const Function& function, Index columns,
                      const Arguments&... arguments) {
  Array<T> row(runtime, 1, columns);
  reduce(runtime, function, 1, arguments..., row);
  return row.gather();
}

SCFREE_STRUCT(Seeded, {
  unsigned long long state;
  std::int16_t turns;
});
SCFREE_CONSTANT(unsigned long long, golden, 0x9e3779b97f4a7c15ULL);
SCFREE_HELPER(uint64_t, split_mix, (long long unsigned int z), {
  z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9ULL;
  z = (z ^ (z >> 27)) * 0x94d049bb133111ebllu;
  return z ^ (z >> 31);
});
SCFREE_FUNCTION(spell_integers, (Seeded seed, Out<unsigned long long> y), {
  y[0] = split_mix(seed.state + golden);
  y[1] = (seed.state - 1ULL) >> 63;
  // NOLINTNEXTLINE(bugprone-sizeof-expression): the literal's type is the subject.
  y[2] = sizeof(long long) + 10 * sizeof(std::size_t) + 100 * sizeof(1LL) +
         1'000 * sizeof(int_fast16_t);
  y[3] = (std::uint8_t)(seed.turns * 100) + (uint32_t)-1 + (scfree::Index)1;
  y[4] = UINT64_MAX / UINT64_C(3) + (signed char)seed.turns;
});

TEST_CASE("every spelling of an integer type has its meaning in C++") {
  on_each(lone_workers(), [](Runtime& runtime) {
    // The first is splitmix64's published value for the seed 0.
    CHECK(row_of<unsigned long long>(runtime, spell_integers, 5, Seeded{0, 3}) ==
          std::vector<unsigned long long>{0xe220a8397b1dcdaf, 1, 888 + 1000 * sizeof(int_fast16_t),
                                          44, 0x5555555555555558});
  });
}

SCFREE_HELPER(Double, third_of, (Real x), { return x * ((real)1 / 3); });
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wshadow"
TWIN_FUNCTIONS(mix_types, (In<real> x, Table<int> kernel, Out<double> y), {
  const Float half = (Float)x[0];
  int local = 0;
  y[local++] = third_of(half);
  y[local++] = third_of(x[0]);
  y[local++] = (x[0] < 0) - 1u;
  y[local++] = fmod(half, 0.75) + fma(half, 0.1, 1.0f) + fabs(-half) / 7;
  y[local++] = 1 / fmin(x[0] * 0, -0.0) + 1 / fmax(x[0] * 0, -0.0);
  y[local++] = select(x[0] != 1, at(kernel, 0, 0) / (Int)(x[0] - 1),
                      isfinite(half) + isnan(half) + isinf(half));
  for (int x[2] = {3, 4}, i = 0; i < 1; ++i) y[local] = x[1];
});
#pragma GCC diagnostic pop

TEST_CASE("types mix, and names are hidden, as in C++") {
  const auto check = [](Runtime& runtime, const auto& function, double x) {
    const volatile float seventh = static_cast<float>(x) / 7;
    const volatile double sum = std::fmod(x, 0.75) + std::fma(x, 0.1, 1.0);
    CHECK(row_of<double>(runtime, function, 7, std::vector{x}, std::vector{5}) ==
          std::vector<double>{static_cast<float>(x) * (1.0F / 3), x * (1.0 / 3), 4294967295.0,
                              sum + seventh, std::numeric_limits<double>::infinity(),
                              x == 1 ? 1.0 : 5.0, 4});
  };
  on_each(lone_workers(), [&](Runtime& runtime) {
    check(runtime, mix_types, 2);
    check(runtime, mix_types_on_lanes, 1);
  });
}

SCFREE_HELPER(int, seven, (), { return 7; });
SCFREE_LANE_FUNCTION(divide, (In<int> n, Out<float> y), {
  y[0] = 2 * -(Float)seven() / n[0];
  y[1] = 1;
  y[1] /= n[0];
  const Int quotient = 3 - n[1] * 2 / n[0] % n[0];
  y[2] = select(n[0] != 0, quotient, -1);
  y[3] = 9 - n[1] / n[1] * 2;
});

TEST_CASE("lanes divide a float by an integer 0 as C does, and discard an integer's quotient") {
  on_each(lone_workers(), [](Runtime& runtime) {
    const Array<int> n(runtime, std::vector{0, 5}, 2);
    CHECK(row_of<float>(runtime, divide, 4, n) == std::vector<float>{-INFINITY, INFINITY, -1, 7});
  });
}

SCFREE_FUNCTION(plain_c, (float x, Out<long> y), {
  enum { left, right } side = x ? left : right;
  static const int primes[] = {2, 3, 5};
  struct Seeded seed = {UINT16_MAX, CHAR_MIN};
  y[0] = 2 * side - 1;
  y[1] = x - 2 ? 0 : primes[2] & 4 ? primes[1] : 0;
  y[2] = (long)seed.state + seed.turns;
});

TEST_CASE("enums, static constants and floating conditions mean what they do in C++") {
  on_each(lone_workers(), [](Runtime& runtime) {
    CHECK(row_of<long>(runtime, plain_c, 3, 2) == std::vector<long>{-1, 3, 65535 + CHAR_MIN});
  });
}

float step(float value, float length) { return value + length; }
float twice(float value) { return 2 * value; }

SCFREE_FUNCTION(calls_step, (Out<float> y), { y[0] = step(1, 2); });
SCFREE_HELPER(float, stepped, (float x), { return step(x, 2); });
SCFREE_FUNCTION(calls_stepped, (Out<float> y), { y[0] = stepped(1); });
SCFREE_HELPER(float, erf, (float x), { return x; });
SCFREE_FUNCTION(calls_own_erf, (Out<float> y), { y[0] = erf(1.0f); });
SCFREE_FUNCTION(calls_twice, (Out<float> y), { y[0] = twice(1); });
SCFREE_FUNCTION(counts_in_max, (Out<float> y), {
  int k = 0;
  y[0] = (float)max(k++, 0);
});
SCFREE_LANE_FUNCTION(counts_if_first, (Out<float> y), {
  Int k = 0;
  y[0] = element == 0 && ++k;
});
SCFREE_LANE_FUNCTION(measures_lanes, (Out<float> y), { y[0] = sizeof(y[0]); });
SCFREE_FUNCTION(measures_truth, (Out<float> y),
                { y[0] = sizeof(y[0] < 1); });  // NOLINT(bugprone-sizeof-expression)
SCFREE_FUNCTION(counts_calls, (Out<float> y), {
  static int calls = 0;
  y[0] = (float)++calls;
});

TEST_CASE("what would differ by worker is refused on all, by name") {
  for (const Path path : {Path::cpu, Path::automatic, Path::discrete}) {
    Runtime runtime({.device = path});
    const auto refuses = [&](const auto& function, std::initializer_list<std::string> parts) {
      check_throws<InputError>([&] { row_of<float>(runtime, function, 1); }, parts);
    };
    refuses(calls_step, {"calls_step", "test_meaning.cpp", "calls step", "SCFREE_HELPER"});
    refuses(calls_stepped, {"calls_stepped", "stepped (", "calls step"});
    refuses(calls_own_erf, {"erf (", "built-in"});
    refuses(counts_in_max, {"max", "side effect"});
    refuses(counts_if_first, {"&&", "side effect"});
    refuses(measures_lanes, {"size"});
    refuses(measures_truth, {"size"});
    refuses(counts_calls, {"static"});
    Batcher batcher(runtime);
    check_throws<InputError>([&] { task_kind(batcher, calls_step, Columns{1}); }, {"calls step"});
  }
}

TEST_CASE("any other function of the host's keeps its meaning, so only devices refuse it") {
  Runtime cpu({.device = Path::cpu});
  CHECK(row_of<float>(cpu, calls_twice, 1) == std::vector{2.0F});
  Runtime device({.device = Path::discrete});
  check_throws<BuildError>([&] { row_of<float>(device, calls_twice, 1); }, {"twice"});
}

using real = double;
SCFREE_STRUCT(OfReals, { real value; });
SCFREE_FUNCTION(take_real, (OfReals x, Out<long> y), { y[0] = (long)x.value; });

#pragma pack(push, 4)
SCFREE_STRUCT(Packed, {
  int tag;
  long value;
});
#pragma pack(pop)
SCFREE_FUNCTION(unpack, (In<Packed> x, Out<long> y), { y[0] = x[0].value; });

TEST_CASE("a device refuses a struct that it would lay out otherwise") {
  Runtime runtime({.device = Path::discrete});
  check_throws<BuildError>([&] { row_of<long>(runtime, unpack, 1, std::vector<Packed>(1)); },
                           {"size_differs"});
  check_throws<DeviceError>([&] { row_of<long>(runtime, take_real, 1, OfReals{1}); },
                            {"take_real", "`real`"});
}

SCFREE_FUNCTION(halve, (int x, Out<long> y), { y[0] = (long)(x * 0.5); });
SCFREE_FUNCTION(tenths, (Out<float> y), {
  const float tenth = -0.1;
  const float more[] = {0.2, -3.0};
  y[0] = tenth + more[0] + (real)M_PI;
});
SCFREE_FUNCTION(add_by_key, (In<float> x, Sum<float> sums),
                { emit(sums, element % keys(sums), x[0]); });

TEST_CASE("a device without f64 refuses a double literal, unless that is at once a float") {
  on_each(device_alone({Feature::f64}), [](Runtime& runtime) {
    check_throws<DeviceError>([&] { row_of<long>(runtime, halve, 1, 2'000'000'002); },
                              {"halve", "no f64", "write 0.5f"});
    CHECK(row_of<float>(runtime, tenths, 1) ==
          std::vector{0.2F - 0.1F + std::numbers::pi_v<float>});
  });
}

TEST_CASE("its sums have the range of doubles") {
  on_each(device_alone({Feature::f64}), [](Runtime& runtime) {
    // In registers, in local memory and in global memory.
    for (const Index keys : {2, 100, 20'000}) {
      constexpr Index turns = 8;
      std::vector<float> values(keys * turns);
      for (Index i = 0; i < keys * turns; ++i) values[i] = i % 2 == 0 ? 0x1p127F : 0x1p-100F;
      std::vector<double> sums(keys);
      reduce(runtime, add_by_key, keys * turns, values, sums);
      CHECK(sums[keys - 2] == turns * 0x1p127);
      CHECK(sums[keys - 1] == turns * 0x1p-100);
    }
  });
}

}  // namespace
}  // namespace scfree::test::meaning
