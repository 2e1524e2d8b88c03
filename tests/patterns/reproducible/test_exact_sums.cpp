// Sums in reproducible mode against answers that are known to the last bit. Also on several ranks.
#include <array>
#include <cmath>
#include <limits>
#include <random>

#include "setups.hpp"

namespace scfree::test {

SCFREE_LANE_FUNCTION(add_up,
                     (In<double> wide, In<float> narrow, Sum<double> sums, Sum<float> whole), {
                       for (int k = 0; k < columns(wide); ++k) emit(sums, k, wide[k]);
                       emit(whole, 0, narrow[0]);
                     });

SCFREE_FUNCTION(sort_out, (In<double> value, Sum<double> sums, Min<double> least), {
  emit(sums, element % keys(sums), value[0]);
  emit(least, 0, element % 2 == 0 ? 0.0 : -0.0);
});

namespace {

std::vector<Setup> reproducible_paths() {
  std::vector<Setup> setups = path_setups();
  const std::vector<Setup> lanes = lane_setups();
  setups.insert(setups.end(), lanes.begin(), lanes.end());
  return with(setups, &Options::reproducible, true);
}

/// `kept`, shuffled among values of every magnitude that cancel in pairs.
template <class T>
std::vector<T> buried(std::vector<T> kept, std::size_t count, unsigned seed) {
  using Limits = std::numeric_limits<T>;
  std::mt19937 random(seed);
  std::uniform_int_distribution exponent(Limits::min_exponent - Limits::digits,
                                         Limits::max_exponent - 1);
  while (kept.size() + 2 <= count) {
    const T value =
        std::ldexp(std::uniform_real_distribution<T>(1, 1.99F)(random), exponent(random));
    kept.insert(kept.end(), {value, -value});
  }
  kept.resize(count);
  std::ranges::shuffle(kept, random);
  return kept;
}

TEST_CASE("a sum is the exact one, rounded once, over the whole range") {
  using Limits = std::numeric_limits<double>;
  constexpr double most = Limits::max();
  constexpr double tiny = Limits::denorm_min();
  constexpr double infinity = Limits::infinity();
  const std::vector<std::pair<std::vector<double>, double>> cases{
      {{}, 0},
      {{tiny, tiny, tiny}, 3 * tiny},
      {{1, 0x1p-53}, 1},
      {{1, 0x1p-53, tiny}, 1 + 0x1p-52},
      {{-1, -0x1p-52, -0x1p-53}, -1 - 0x1p-51},
      {{1, -0x1p-54, -tiny}, 1 - 0x1p-53},
      {{most, most, most, -most, -most}, most},
      {{most, 0x1p970}, infinity},
      {{-infinity, most}, -infinity},
      {{infinity, -infinity}, Limits::quiet_NaN()},
      {{Limits::quiet_NaN()}, Limits::quiet_NaN()}};
  constexpr std::size_t count = 9001;
  std::vector<double> wide(count * cases.size());
  for (unsigned k = 0; k < cases.size(); ++k) {
    const std::vector<double> column = buried(cases[k].first, count, k);
    for (std::size_t row = 0; row < count; ++row) wide[row * cases.size() + k] = column[row];
  }
  const std::vector<float> narrow = buried<float>({0x1p-149F, 0x1p-100F}, count, 0);

  on_each(reproducible_paths(), [&](Runtime& runtime) {
    std::vector<double> sums(cases.size());
    double whole = 0;
    reduce(runtime, add_up, count, rows_of(runtime, wide, std::ssize(cases)), narrow, sums, whole);
    for (std::size_t k = 0; k < cases.size(); ++k) {
      INFO("case ", k);
      CHECK((std::isnan(cases[k].second) ? std::isnan(sums[k]) : sums[k] == cases[k].second));
    }
    CHECK(whole == 0x1p-100 + 0x1p-149);
  });
}

TEST_CASE("sums of few keys and of many equal those of integers") {
  std::mt19937_64 random(1);
  std::vector<double> values(20011);
  for (double& value : values) value = static_cast<double>(static_cast<long>(random()) >> 11);
  on_each(reproducible_paths(), [&](Runtime& runtime) {
    for (const std::size_t keys : {3, 3000}) {
      __extension__ std::vector<__int128> exact(keys, 1);
      for (std::size_t i = 0; i < values.size(); ++i)
        exact[i % keys] += static_cast<long>(values[i]);
      std::vector<double> sums(keys, 1);
      double least = 1;
      reduce(runtime, sort_out, std::ssize(values), values, sums, least);
      CHECK(sums == std::vector<double>(exact.begin(), exact.end()));
      CHECK((least == 0 && !std::signbit(least)));
    }
  });
}

}  // namespace
}  // namespace scfree::test
