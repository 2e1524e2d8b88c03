// One text gives the bits of plain serial C++: element by element, on lanes, and on a device.
#include <doctest/doctest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numeric>
#include <random>
#include <span>
#include <vector>

#include <scfree/scfree.hpp>

#include "patterns/language/workers.hpp"

using namespace scfree::test;
using scfree::Index;
using scfree::Runtime;

// NOLINTBEGIN(performance-unnecessary-copy-initialization): OpenCL C has no references.

namespace {

/// No width of lanes divides it.
constexpr Index row_count = 2003;

/// Calls `check(runtime, function)` for the plain function on the CPU, and for its twin on each
/// instruction set and each path.
template <class Plain, class OnLanes, class Check>
void check_twins(const Plain& plain, const OnLanes& on_lanes, const Check& check) {
  on_each({cpu_setups().front()}, [&](Runtime& runtime) { check(runtime, plain); });
  const auto check_lanes = [&](Runtime& runtime) { check(runtime, on_lanes); };
  on_each(lane_setups(), check_lanes);
  on_each(device_setups("live", scfree::Transport::automatic), check_lanes);
}

/// Processors differ in which NaN they give.
template <class T>
bool same_bits(T a, T b) {
  return (std::isnan(a) && std::isnan(b)) || (a == b && std::signbit(a) == std::signbit(b));
}

template <class T>
void check_same_bits(const std::vector<T>& found, const std::vector<T>& expected) {
  const auto wrong = std::ranges::mismatch(found, expected, same_bits<T>);
  if (wrong.in1 == found.end()) return;
  const Index columns = std::ssize(found) / row_count;
  const Index position = wrong.in1 - found.begin();
  FAIL_CHECK("row ", position / columns, ", column ", position % columns, " is ", *wrong.in1,
             ", not ", *wrong.in2);
}

/// Rows of three: every triple of the special values, then random ones.
template <class T>
std::vector<T> floating_operands() {
  using Limits = std::numeric_limits<T>;
  const std::array<T, 9> special{0,
                                 -T{0},
                                 1,
                                 -2.5,
                                 Limits::max(),
                                 Limits::denorm_min(),
                                 Limits::infinity(),
                                 -Limits::infinity(),
                                 Limits::quiet_NaN()};
  std::vector<T> values;
  for (const T a : special) {
    for (const T b : special) {
      for (const T c : special) values.insert(values.end(), {a, b, c});
    }
  }
  std::mt19937 random(3);
  while (std::ssize(values) < 3 * row_count)
    values.push_back(std::uniform_real_distribution<T>(-100, 100)(random));
  return values;
}

}  // namespace

SCFREE_HELPER(Real, multiply_then_add, (Real a, Real b, Real c), { return a * b + c; });

TWIN_FUNCTIONS(floating, (In<real> in, Out<real> out), {
  const Real a = in[0];
  const Real b = in[1];
  const Real c = in[2];
  out[0] = a * b + c;
  out[1] = multiply_then_add(a, b, c);
  out[2] = fma(a, b, c);
  out[3] = a / b - c;
  out[4] = sqrt(a);
  out[5] = -a;
  out[6] = abs(a);
  out[7] = min(a, b);
  out[8] = max(a, 0);
  out[9] = clamp(a, b, c);
  out[10] = floor(a);
  out[11] = ceil(a);
  out[12] = (a < b) + 2 * (a <= b) + 4 * (a == b) + 8 * (a != b) + 16 * (a >= b) + 32 * (a > b);
  out[13] = select((a > 0 && b > 0) || !(c < 0), a, -0.0f);
  out[14] = select(a, b, c);
  out[15] = select(element % 3 == 0, (Real)element, (Float)a);
  out[16] = (Int)select(abs(a) < 1000, a, 0);
  out[17] = rint(a);
});

TEST_CASE_TEMPLATE("floating arithmetic has the same bits everywhere", T, float, double) {
  const std::vector<T> in = floating_operands<T>();
  std::vector<T> expected;
  for (Index row = 0; row < row_count; ++row) {
    const T a = in[3 * row];
    const T b = in[3 * row + 1];
    const T c = in[3 * row + 2];
    const volatile T product = a * b;  // Rounded, whatever this file's compiler contracts.
    const int order =
        (a < b) + 2 * (a <= b) + 4 * (a == b) + 8 * (a != b) + 16 * (a >= b) + 32 * (a > b);
    expected.insert(
        expected.end(),
        {product + c, product + c, std::fma(a, b, c), a / b - c, std::sqrt(a), -a, std::abs(a),
         std::min(a, b), std::max(a, T{0}), std::min(std::max(a, b), c), std::floor(a),
         std::ceil(a), T(order), (a > 0 && b > 0) || !(c < 0) ? a : -T{0}, a != 0 ? b : c,
         row % 3 == 0 ? T(row) : T(float(a)), T(std::abs(a) < 1000 ? int(a) : 0), std::rint(a)});
  }
  check_twins(floating, floating_on_lanes, [&](Runtime& runtime, const auto& function) {
    std::vector<T> out(expected.size());
    scfree::reduce(runtime, function, row_count, rows_of(runtime, in, 3),
                   rows_of(runtime, out, std::ssize(out) / row_count));
    check_same_bits(out, expected);
  });
}

TWIN_FUNCTIONS(integers, (In<int> in, In<uchar> byte, Out<long> out, Out<short> narrow), {
  const Int a = in[0];
  const Int b = in[1];
  const Int divisor = select(b == 0, 7, b);
  out[0] = a / divisor;
  out[1] = a % divisor;
  out[2] = (Long)a * b + element;
  out[3] = (UInt)a * 2654435761u;
  out[4] = (a >> (b & 31)) ^ ~b;
  out[5] = ((UInt)a >> 3 | 5) << (b & 7);
  out[6] = (Long)((ULong)a << 33 >> 1);
  out[7] = byte[0] - 200;
  out[8] = min(a, element) + max(abs(b), 9);
  out[9] = (a && b) + 2 * (a || b) + 4 * !a + 8 * ((UInt)a < (UInt)b);
  out[10] = select((Long)a << 32, -a, b);
  out[11] = (a < 5) - 1u;
  Int steps = a;
  ++steps;
  steps -= b;
  steps /= 3;
  out[12] = steps;
  narrow[0] = a & 0xfff;
});

TEST_CASE("integers keep C's promotions, truth values and division everywhere") {
  std::mt19937 random(4);
  std::vector<int> in(2 * row_count);
  for (int& value : in) {
    const int bound = random() % 2 == 0 ? 2 : 1'000'000'000;
    value = std::uniform_int_distribution(-bound, bound)(random);
  }
  std::vector<std::uint8_t> bytes(row_count);
  for (std::uint8_t& byte : bytes) byte = static_cast<std::uint8_t>(random());

  std::vector<std::int64_t> expected;
  std::vector<std::int16_t> expected_narrow;
  for (Index row = 0; row < row_count; ++row) {
    const int a = in[2 * row];
    const int b = in[2 * row + 1];
    const int divisor = b == 0 ? 7 : b;
    expected.insert(expected.end(),
                    {a / divisor, a % divisor, Index{a} * b + row, unsigned(a) * 2654435761U,
                     (a >> (b & 31)) ^ ~b, (unsigned(a) >> 3 | 5) << (b & 7),
                     Index(std::uint64_t(a) << 33 >> 1), bytes[row] - 200,
                     std::min<Index>(a, row) + std::max(std::abs(b), 9),
                     (a && b) + 2 * (a || b) + 4 * !a + 8 * (unsigned(a) < unsigned(b)),
                     a != 0 ? -a : b, (a < 5) - 1U, (a + 1 - b) / 3});
    expected_narrow.push_back(static_cast<std::int16_t>(a & 0xfff));
  }
  check_twins(integers, integers_on_lanes, [&](Runtime& runtime, const auto& function) {
    std::vector<std::int64_t> out(expected.size());
    std::vector<std::int16_t> narrow(row_count);
    scfree::reduce(runtime, function, row_count, rows_of(runtime, in, 2), bytes,
                   rows_of(runtime, out, std::ssize(out) / row_count), narrow);
    check_same_bits(out, expected);
    CHECK(narrow == expected_narrow);
  });
}

TWIN_FUNCTIONS(transcendental, (In<float> in, Out<float> out), {
  const Float x = in[0];
  out[0] = exp(x);
  out[1] = log(x);
  out[2] = sin(x);
  out[3] = cos(x);
  out[4] = pow(x, x);
  out[5] = pow(x, 1.5f);
});

TEST_CASE("the transcendental functions agree within rounding") {
  std::vector<float> in;
  std::vector<double> expected;
  for (Index row = 0; row < row_count; ++row) {
    const double x = in.emplace_back(0.01F + static_cast<float>(row) / 500);
    expected.insert(expected.end(), {std::exp(x), std::log(x), std::sin(x), std::cos(x),
                                     std::pow(x, x), std::pow(x, 1.5)});
  }
  check_twins(transcendental, transcendental_on_lanes, [&](Runtime& runtime, const auto& function) {
    std::vector<float> out(expected.size());
    scfree::reduce(runtime, function, row_count, in, rows_of(runtime, out, 6));
    CHECK(std::ranges::equal(out, expected, [](double found, double exact) {
      return std::abs(found - exact) <= 2e-6 * std::abs(exact);
    }));
  });
}

SCFREE_LANE_FUNCTION(guarded, (In<int> in, Table<int> table, Out<int> out), {
  const Int a = in[0];
  const Int b = in[1];
  out[0] = select(b != 0 && b != -1, a / b + a % b, -1);
  out[1] = at_if(a >= 0 && a < rows(table), table, a, 0);
});

TEST_CASE("the arm that select discards may divide by zero, and at_if may have any index") {
  constexpr int least = std::numeric_limits<int>::min();
  const std::vector<int> in{7, 2, 1, 0, least, -1, 2'000'000'000, 3};
  const std::vector<int> table{10, 20};
  const auto check = [&](Runtime& runtime) {
    std::vector<int> out(in.size());
    scfree::reduce(runtime, guarded, 4, rows_of(runtime, in, 2), table, rows_of(runtime, out, 2));
    CHECK(out == std::vector{4, 0, -1, 20, -1, 0, 666'666'668, 0});
  };
  on_each(lane_setups(), check);
  on_each({{"discrete", {.device = scfree::Path::discrete, .cpu_threads = 0}}}, check);
}

SCFREE_OPERATION(Parity, uint, 0, { return a ^ b; });

SCFREE_LANE_FUNCTION(summarize,
                     (In<int> row, Out<long> row_sum, Sum<long> by_residue, Sum<int> count,
                      Min<int> least, Max<float> most, Reduce<Parity> parity),
                     {
                       Long sum = 0;
                       for (int j = 0; j < columns(row); ++j) sum += row[j];
                       row_sum[0] = sum;
                       emit_if(row[0] > 0, by_residue, row[0] % keys(by_residue), sum);
                       emit(count, 0, 1);
                       emit(least, 0, row[0]);
                       emit(most, 0, row[0]);
                       emit(parity, 0, row[0]);
                     });

namespace {

/// Whether `summarize` agrees with a serial loop, and writes nothing beyond its rows.
bool summarizes(Runtime& runtime, const std::vector<int>& values, Index columns) {
  struct Summary {
    std::vector<std::int64_t> row_sums;
    std::array<std::int64_t, 5> by_residue{};
    std::int64_t count = 0;
    int least = std::numeric_limits<int>::max();
    float most = -std::numeric_limits<float>::infinity();
    unsigned parity = 0;
    bool operator==(const Summary&) const = default;
  };
  const Index rows = std::ssize(values) / columns;
  constexpr Index guard_rows = 32;
  Summary expected{.row_sums = std::vector<std::int64_t>(rows + guard_rows, -1)};
  Summary found = expected;
  for (Index row = 0; row < rows; ++row) {
    const int first = values[row * columns];
    std::int64_t& sum = expected.row_sums[row] = 0;
    for (Index j = 0; j < columns; ++j) sum += values[row * columns + j];
    if (first > 0) expected.by_residue[first % 5] += sum;
    ++expected.count;
    expected.least = std::min(expected.least, first);
    expected.most = std::max(expected.most, static_cast<float>(first));
    expected.parity ^= static_cast<unsigned>(first);
  }
  scfree::reduce(
      runtime, summarize, rows,
      rows_of(runtime, std::span(values).first(rows * columns), static_cast<Index>(columns)),
      std::span(found.row_sums).first(rows), found.by_residue, found.count, found.least, found.most,
      found.parity);
  return found == expected;
}

}  // namespace

TEST_CASE("lanes past the last element neither write nor emit, at any shape") {
  on_each(lane_setups(), [](Runtime& runtime) {
    CHECK(rc::check([&] {
      const auto columns = *rc::gen::inRange<std::size_t>(1, 6);
      const auto rows = *rc::gen::inRange<std::size_t>(0, 600);
      const auto values =
          *rc::gen::container<std::vector<int>>(rows * columns, rc::gen::arbitrary<int>());
      RC_ASSERT(summarizes(runtime, values, static_cast<Index>(columns)));
    }));
  });
}

SCFREE_LANE_FUNCTION(weigh, (In<int> weight, In<int> digits, Out<int> weighed),
                     { weighed[0] = weight[0] * digits[7]; });

TEST_CASE("a wide input beside a narrow one keeps its columns") {
  constexpr Index columns = 8;
  std::vector<int> weights(row_count);
  std::vector<int> digits(row_count * columns);
  std::vector<int> expected(row_count);
  std::iota(weights.begin(), weights.end(), 1);
  std::iota(digits.begin(), digits.end(), 0);
  for (Index row = 0; row < row_count; ++row)
    expected[row] = weights[row] * digits[row * columns + 7];
  on_each(lane_setups(), [&](Runtime& runtime) {
    std::vector<int> found(row_count);
    scfree::reduce(runtime, weigh, row_count, weights,
                   scfree::Array<int>::view(runtime, digits, columns), found);
    CHECK(found == expected);
  });
}

TEST_CASE("lanes and devices share a loop of any length") {
  on_each(device_setups("live", scfree::Transport::automatic), [](Runtime& runtime) {
    std::mt19937 random(5);
    for (int trial = 0; trial < 20; ++trial) {
      std::vector<int> values(3 * (1 + random() % 5000));
      for (int& value : values) value = static_cast<int>(random());
      CAPTURE(values.size());
      CHECK(summarizes(runtime, values, 3));
    }
  });
}

// NOLINTEND(performance-unnecessary-copy-initialization)
