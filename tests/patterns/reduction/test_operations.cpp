// Sums, minima, maxima and the user's own operations, on objects of every size.
#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numeric>
#include <random>
#include <vector>

#include <scfree/scfree.hpp>

#include "setups.hpp"

using namespace scfree::test;
using scfree::Index;
using scfree::Runtime;

namespace {

std::vector<int> random_keys(Index count, int keys) {
  std::mt19937 random(1);
  std::vector<int> values(count);
  for (int& value : values) value = static_cast<int>(random() % keys);
  return values;
}

}  // namespace

SCFREE_FUNCTION(add_numbers, (Sum<long> sum), { emit(sum, 0, element + 1); });

TEST_CASE("the sum of 1 to n is n(n + 1) / 2, at odd group sizes too") {
  const auto check_sums = [](Runtime& runtime) {
    for (const Index n : {0, 1, 255, 257, 1025, 1'000'003}) {
      std::int64_t sum = 0;
      scfree::reduce(runtime, add_numbers, n, sum);
      CHECK(sum == n * (n + 1) / 2);
    }
  };
  on_each(all_setups(), check_sums);
  for (const int group_size : {1, 7, 33}) {
    CAPTURE(group_size);
    std::vector<Setup> setups = device_setups("live", scfree::Transport::automatic);
    for (Setup& setup : setups) setup.options.group_size = group_size;
    on_each(setups, check_sums);
  }
}

TEST_CASE("what the totals held takes part exactly once") {
  on_each(all_setups(), [](Runtime& runtime) {
    std::int64_t sum = -7;
    scfree::reduce(runtime, add_numbers, 10'000, sum);
    scfree::reduce(runtime, add_numbers, 10'000, sum);
    CHECK(sum == 10'000 * 10'001 - 7);
  });
}

SCFREE_FUNCTION(count_keys, (In<int> key, Sum<int> counts), { emit(counts, key[0], 1); });

TEST_CASE("histograms in registers, local and global memory equal a serial count") {
  for (const int keys : {3, 500, 2'000'000}) {
    CAPTURE(keys);
    const std::vector<int> values = random_keys(300'000, keys);
    std::vector<std::int64_t> expected(keys);
    for (const int value : values) ++expected[value];
    on_each(all_setups(), [&](Runtime& runtime) {
      std::vector<std::int64_t> counts(keys);
      scfree::reduce(runtime, count_keys, std::ssize(values), values, counts);
      CHECK(counts == expected);
    });
  }
}

SCFREE_FUNCTION(add_floats, (In<float> value, Sum<float> all, Sum<float> by_residue), {
  emit(all, 0, value[0]);
  emit(by_residue, element % keys(by_residue), value[0]);
});

TEST_CASE("sums of floats do not stall where float32 would") {
  constexpr Index count = 2'000'000;
  constexpr Index residues = 100;
  const std::vector<float> values(count, 1000.1F);
  on_each(all_setups(), [&](Runtime& runtime) {
    double all = 0;
    std::vector<double> by_residue(residues);
    scfree::reduce(runtime, add_floats, count, values, all, by_residue);
    CHECK(all == doctest::Approx(count * double{1000.1F}).epsilon(1e-9));
    for (const double sum : by_residue) CHECK(sum == doctest::Approx(all / residues).epsilon(1e-9));
  });
}

TEST_CASE("sums of floats hold for any mix of magnitudes, which a group sums in fixed point") {
  constexpr Index residues = 100;
  // The first values set the scale; many large ones then fill a key's integer, upward or downward.
  const std::vector<float> by_key{8000.5F, -8000.5F, 0x1.fffffep-16F, 1e-20F, 1e20F, 0, -3};
  std::vector<float> values(400'000, 1);
  for (Index i = 2000; i < std::ssize(values); ++i)
    values[i] = by_key[i % residues % by_key.size()];
  values[5098] = std::numeric_limits<float>::infinity();
  values[5099] = std::numeric_limits<float>::quiet_NaN();

  on_each(with(all_setups(), &scfree::Options::groups, 1), [&](Runtime& runtime) {
    for (const float scale : {1.0F, 0x1p-50F, 0x1p40F}) {
      std::vector<float> scaled = values;
      std::vector<double> expected(residues);
      for (Index i = 0; i < std::ssize(scaled); ++i) expected[i % residues] += scaled[i] *= scale;
      double all = 0;
      std::vector<double> sums(residues);
      scfree::reduce(runtime, add_floats, std::ssize(scaled), scaled, all, sums);
      for (Index key = 0; key < 98; ++key) {
        CHECK(sums[key] == doctest::Approx(expected[key]).epsilon(1e-10).scale(0));
      }
      CHECK(sums[98] == std::numeric_limits<double>::infinity());
      CHECK(std::isnan(sums[99]));
    }
  });
}

SCFREE_FUNCTION(find_extremes,
                (In<float> value, Min<float> least, Max<float> most, Min<long> first,
                 Sum<int> negative),
                {
                  emit(least, element % keys(least), value[0]);
                  emit(most, 0, value[0]);
                  emit_if(value[0] > 0.999f, first, 0, element);
                  emit_if(value[0] < 0, negative, 0, -1);
                });

TEST_CASE("several objects fill in one loop, and minima and maxima ignore NaN") {
  std::mt19937 random(2);
  std::vector<float> values(100'000);
  for (float& value : values) value = std::uniform_real_distribution<float>(-1, 1)(random);
  values[0] = values[777] = std::numeric_limits<float>::quiet_NaN();

  std::vector<float> expected_least(50, 2);
  float expected_most = -2;
  for (std::size_t i = 0; i < values.size(); ++i) {
    expected_least[i % 50] = std::fmin(expected_least[i % 50], values[i]);
    expected_most = std::fmax(expected_most, values[i]);
  }
  on_each(all_setups(), [&](Runtime& runtime) {
    std::vector<float> least(50, 2);
    float most = -2;
    std::int64_t first = std::numeric_limits<std::int64_t>::max();
    std::int64_t negative = 0;
    scfree::reduce(runtime, find_extremes, std::ssize(values), values, least, most, first,
                   negative);
    CHECK(least == expected_least);
    CHECK(most == expected_most);
    CHECK(first ==
          std::ranges::find_if(values, [](float x) { return x > 0.999F; }) - values.begin());
    CHECK(-negative == std::ranges::count_if(values, [](float x) { return x < 0; }));
  });
}

SCFREE_STRUCT(Peak, {
  long row;
  int height;
  int unused;
});
SCFREE_OPERATION(Highest, Peak, (Peak{-1, -1, 0}), {
  return b.height > a.height || (b.height == a.height && b.row < a.row) ? b : a;
});
SCFREE_OPERATION(Parity, uint, 0, { return a ^ b; });

SCFREE_FUNCTION(find_peaks, (In<int> height, Reduce<Highest> peaks, Reduce<Parity> parity), {
  const Peak peak = {element, height[0], 0};
  emit(peaks, element % keys(peaks), peak);
  emit(parity, 0, (uint)height[0] * 2654435761u);
});

TEST_CASE("the user's own operations combine words and structs") {
  const std::vector<int> heights = random_keys(60'000, 1000);
  for (const Index keys : {1, 40, 5000}) {
    CAPTURE(keys);
    std::vector<Index> expected_rows(keys);
    std::iota(expected_rows.begin(), expected_rows.end(), 0);
    unsigned expected_parity = 0;
    for (Index i = 0; i < std::ssize(heights); ++i) {
      if (heights[i] > heights[expected_rows[i % keys]]) expected_rows[i % keys] = i;
      expected_parity ^= static_cast<unsigned>(heights[i]) * 2654435761U;
    }
    on_each(all_setups(), [&](Runtime& runtime) {
      std::vector<Peak> peaks(keys, Highest::identity);
      unsigned parity = 0;
      scfree::reduce(runtime, find_peaks, std::ssize(heights), heights, peaks, parity);
      CHECK(std::ranges::equal(peaks, expected_rows, {}, &Peak::row));
      CHECK(parity == expected_parity);
    });
  }
}

SCFREE_FUNCTION(add_powers, (In<real> value, Sum<real> moments), {
  emit(moments, 0, value[0]);
  emit(moments, 1, value[0] * value[0]);
});

TEST_CASE("real is double when the arguments are") {
  std::vector<double> values(50'000);
  std::iota(values.begin(), values.end(), 1.0);
  const double n = 50'000;
  on_each(all_setups(Needs::f64), [&](Runtime& runtime) {
    std::vector<double> moments(2);
    scfree::reduce(runtime, add_powers, std::ssize(values), values, moments);
    CHECK(moments[0] == n * (n + 1) / 2);
    CHECK(moments[1] == n * (n + 1) * (2 * n + 1) / 6);
  });
}
