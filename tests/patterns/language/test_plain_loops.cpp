// The CPU has a loop for each kind of shape, and all must give what a serial one does.
#include <random>

#include "setups.hpp"

namespace scfree::test {

SCFREE_FUNCTION(survey_keys,
                (In<int> key, In<float> x, Out<float> root, Sum<float> sums, Sum<int> large,
                 Min<float> least),
                {
                  root[0] = sqrt(x[0]);
                  emit_if(x[0] >= 0, sums, key[0], x[0]);
                  emit_if(x[0] > 50, large, 0, 1);
                  emit(least, key[0], x[0]);
                });

SCFREE_FUNCTION(add_columns, (In<int> x, int shift, Sum<int> sums), {
  for (int j = 0; j < columns(x); ++j) emit(sums, j + shift, x[j]);
});

namespace {

std::vector<int> draw_numbers(std::mt19937& random, Index count, int limit) {
  std::vector<int> numbers(count);
  std::ranges::generate(numbers, [&] { return static_cast<int>(random() % limit); });
  return numbers;
}

void check_survey(Runtime& runtime, std::mt19937& random, Index count, int key_count) {
  const std::vector<int> keys = draw_numbers(random, count, key_count);
  std::vector<float> x;
  for (const int number : draw_numbers(random, count, 100))
    x.push_back(number == 0 ? NAN : static_cast<float>(number - 9));
  std::vector<float> roots(count);
  std::vector<double> sums(key_count, 1);
  std::vector<float> least(key_count, 30);
  long large = 0;
  reduce(runtime, survey_keys, count, keys, x, roots, sums, large, least);

  std::vector<float> wanted_least(key_count, 30);
  Index wrong_roots = 0;
  for (Index i = 0; i < count; ++i) {
    sums[keys[i]] -= x[i] >= 0 ? x[i] : 0;
    large -= x[i] > 50 ? 1 : 0;
    wanted_least[keys[i]] = std::fmin(wanted_least[keys[i]], x[i]);
    wrong_roots += (x[i] >= 0 ? roots[i] == std::sqrt(x[i]) : std::isnan(roots[i])) ? 0 : 1;
  }
  CHECK(sums == std::vector<double>(key_count, 1));
  CHECK(large == 0);
  CHECK(least == wanted_least);
  CHECK(wrong_roots == 0);
}

}  // namespace

TEST_CASE("few totals and many are right at every length around a strip's") {
  on_each(lane_setups(), [](Runtime& runtime) {
    std::mt19937 random(1);
    for (const Index count : {1, 2, 63, 64, 65, 66, 129, 5003}) {
      for (const int key_count : {1, 3, 8, 9}) check_survey(runtime, random, count, key_count);
    }
  });
}

TEST_CASE("a key is checked wherever in a strip or a row it is") {
  on_each(lane_setups(), [](Runtime& runtime) {
    constexpr Index count = 150;
    std::vector<float> roots(count);
    std::vector<double> sums(3);
    std::vector<float> least(3);
    long large = 0;
    for (Index place = 0; place < count; place += place < 140 ? 7 : 1) {
      std::vector<int> keys(count);
      keys[place] = place % 2 == 0 ? 3 : -1;
      check_throws<InputError>(
          [&] {
            reduce(runtime, survey_keys, count, keys, std::vector(count, 1.0F), roots, sums, large,
                   least);
          },
          {"the key " + std::to_string(keys[place]), "\"sums\""});
    }
    CHECK(sums == std::vector<double>(3));

    constexpr int width = 15;
    std::vector<int> ones(count, 1);
    std::vector<long> totals(width + 1);
    const auto add_at = [&](int shift) {
      reduce(runtime, add_columns, count / width, rows_of(runtime, ones, width), shift, totals);
    };
    for (const int shift : {-1, 2})
      check_throws<InputError>([&] { add_at(shift); }, {"emitted the key"});
    add_at(1);
    CHECK(totals.front() == 0);
    CHECK(std::ranges::count(totals, count / width) == width);
  });
}

}  // namespace scfree::test
