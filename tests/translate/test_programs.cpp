// Outputs start with values of their own, which must take part exactly once.
#include <string>

#include "translate/oracle.hpp"
#include "translate/programs/programs.h"

namespace scfree::test {
namespace {

using Doubles = std::vector<double>;
using Floats = std::vector<float>;

template <class Body>
void for_each_size(const Body& body) {
  const WorkCheck check;
  for (const int n : {0, 1, 2001}) {
    INFO("n: ", n);
    body(n);
  }
}

Doubles doubles(int count, unsigned seed = 1) { return random_values<double>(count, -2, 3, seed); }
Doubles positive(int count, unsigned seed = 1) {
  return random_values<double>(count, 0.5, 2, seed);
}
Floats floats(int count, unsigned seed = 1) { return random_values<float>(count, -2, 3, seed); }

/// 200 rows of 0 to 6 entries, in 50 columns.
struct Matrix {
  static constexpr int rows = 200;
  static constexpr int width = 50;

  Matrix() {
    for (const int length : random_values<int>(rows, 0, 7))
      starts.push_back(starts.back() + length);
    columns = random_values<int>(starts.back(), 0, width);
    values = doubles(starts.back());
  }

  std::vector<int> starts{0};
  std::vector<int> columns;
  Doubles values;
};

}  // namespace

TEST_CASE("a step of k-means") {
  for_each_size([](int n) { COMPARE(count, floats(3 * n), floats(21, 2), floats(35, 3), 7, n); });
}

TEST_CASE("a step of k-means on an example worked by hand") {
  const Floats data{0, 0, 1, 9, 9, 9, 0, 2, 0};
  const Floats centres{0, 0, 0, 8, 8, 8};
  Floats update(10, 100);
  count(data.data(), centres.data(), update.data(), 2, 3);
  CHECK(update == Floats{100, 102, 101, 102, 105, 109, 109, 109, 101, 103});
}

TEST_CASE("k-means to convergence, with helpers and memory from malloc") {
  for_each_size([](int n) {
    COMPARE(lloyd, doubles(2 * n), n, 2, 4, doubles(8, 2), std::vector(n, -1), 40);
  });
}

TEST_CASE("the E step") {
  for_each_size([](int n) {
    COMPARE(expect, doubles(3 * n), n, 3, 4, positive(4), doubles(12, 2), positive(12, 3),
            Doubles(4 * n));
  });
}

TEST_CASE("the M step") {
  for_each_size([](int n) {
    COMPARE(maximize, doubles(3 * n), random_values<double>(4 * n, n > 1 ? 0 : 0.002, 0.005), n, 3,
            4, doubles(4), doubles(12), doubles(12));
  });
}

TEST_CASE("the three passes of PCA") {
  for_each_size([](int n) { COMPARE(column_means, doubles(5 * n), n, 5, doubles(5)); });
  for_each_size(
      [](int n) { COMPARE(column_deviations, doubles(5 * n), doubles(5, 2), n, 5, doubles(5)); });
  for_each_size(
      [](int n) { COMPARE(covariance, doubles(5 * n), doubles(5, 2), n, 5, doubles(25)); });
}

TEST_CASE("a histogram") {
  for_each_size([](int n) {
    Floats values = floats(n);
    if (n > 1) values[n / 2] = NAN;
    COMPARE(histogram, values, n, -1.0F, 2.5F, 37, random_values<unsigned>(37, 0, 4e9));
  });
}

TEST_CASE("a regression, in two fused loops") {
  for_each_size([](int n) {
    const Index before = elements_on("cpu") + elements_on("opencl");
    COMPARE(fit_line, doubles(n), doubles(n, 2), n, Doubles(1), Doubles(1));
    if (translated::runtime().cluster().size() == 1)
      CHECK(elements_on("cpu") + elements_on("opencl") - before == n);
  });
}

TEST_CASE("the gradient of a logistic regression, with and without weights") {
  for_each_size([](int n) {
    const auto labels = random_values<unsigned char>(n, 0, 2);
    COMPARE(logistic_gradient, floats(4 * n), labels, floats(n, 2), n, 4, doubles(5),
            doubles(5, 2));
    COMPARE(logistic_gradient, floats(4 * n), labels, nullptr, n, 4, doubles(5), doubles(5, 2));
  });
}

TEST_CASE("an update in place, downward") {
  for_each_size([](int n) { COMPARE(standardize, doubles(n), n, 0.5, 1.5); });
}

TEST_CASE("a bounding box, with each form of minimum and maximum") {
  for_each_size([](int n) {
    COMPARE(bounding_box, floats(3 * n), n, Floats{9, 9, 9, -9, -9, -9});
    COMPARE(bounding_box, floats(3 * n), n, Floats{-9, 9, -9, 9, -9, 9});
    COMPARE(bounding_box, floats(3 * n), n, Floats(6, NAN));
  });
  Floats gaps = floats(300);
  gaps[30] = gaps[298] = NAN;
  COMPARE(bounding_box, gaps, 100, Floats{9, 9, 9, -9, -9, -9});
}

TEST_CASE("particles: structs of mixed members, changed in place") {
  for_each_size([](int n) {
    std::vector<Particle> particles;
    particles.reserve(n);
    const Floats v = floats(n + 5);
    for (int i = 0; i < n; ++i)
      particles.push_back({{v[i], v[i + 1], v[i + 2]}, {v[i + 3], v[i + 4], v[i + 5]}, i, 2});
    COMPARE(advance, particles, n, 0.25F, 1.0F);
  });
}

TEST_CASE("the length of a path, from neighbouring rows") {
  for_each_size([](int n) { COMPARE(path_length, doubles(2 * n), n); });
}

TEST_CASE("escape times, whose loops differ in length") {
  for_each_size([](int n) {
    COMPARE(escape_times, random_values<float>(n, -2, 1), random_values<float>(n, -1, 1, 2), n, 50,
            std::vector<short>(n));
  });
}

TEST_CASE("a CSR product, and that of its transpose") {
  const WorkCheck check;
  const Matrix a;
  COMPARE(csr_product, a.starts, a.columns, a.values, doubles(a.width), doubles(a.rows), a.rows,
          a.width);
  const Sparse sparse{a.rows,          a.width,          a.starts.back(),
                      a.starts.data(), a.columns.data(), a.values.data()};
  COMPARE(transposed_product, &sparse, doubles(a.rows), doubles(a.width));
}

TEST_CASE("products, bitwise operators and a flag") {
  for_each_size([](int n) {
    COMPARE(digest, random_values<std::uint32_t>(n, 0, 1e6), n,
            std::vector<std::uint32_t>{1U << 30, ~4096U, 5}, std::vector<char>(1));
  });
}

TEST_CASE("a struct whose members take different operators") {
  for_each_size([](int n) {
    COMPARE(summarize, random_values<int>(2 * n, -1000, 1000), random_values<signed char>(n, -1, 6),
            n, std::vector<Group>(4, {1, -990, {2, 3}}), 4);
  });
}

TEST_CASE("a switch, narrow integers, and a step of 2 over an odd length") {
  for_each_size([](int n) {
    COMPARE(classify, random_values<signed char>(n, -20, 110), n, std::vector<long>{1, 2, 3, 4},
            random_values<unsigned char>(n, 0, 256));
  });
}

TEST_CASE("a pointer, a counter and an index go on where the last run of the loop left them") {
  for_each_size(
      [](int n) { COMPARE(running_sums, doubles(3 * n), n, 3, doubles(3), doubles(3 * n, 2)); });
  for_each_size([](int n) { COMPARE(block_sums, doubles(n), n, 600, doubles(4)); });
}

TEST_CASE("an output that is stored by columns") {
  for_each_size([](int n) { COMPARE(powers, doubles(n), n, 4, doubles(4 * n, 2)); });
}

TEST_CASE("what only a branch keeps the loop from: a short output, and a null pointer") {
  for_each_size([](int n) { COMPARE(head, doubles(n), n, 7, doubles(7, 2), nullptr); });
}

TEST_CASE("indices that only conditions keep inside their table") {
  for_each_size([](int n) {
    COMPARE(look_up, random_values<int>(n, -5, 9), n, doubles(9), 9, 1, doubles(n));
  });
}

TEST_CASE("an infinity replaces the NaN that fmin or fmax starts with, and a NaN does not") {
  const WorkCheck check;
  COMPARE(extremes_by_key, Doubles{INFINITY, -INFINITY, NAN, INFINITY, 2},
          std::vector{0, 1, 2, 3, 3}, 5, Doubles(5, NAN), Doubles(5, NAN), 5);
}

TEST_CASE("the length of a pointer to rows counts rows") {
  const WorkCheck check;
  COMPARE(column_sums, ROW_LENGTH, doubles(ROW_LENGTH * ROW_LENGTH), doubles(ROW_LENGTH));
}

TEST_CASE("an unsigned index that wraps around to its end") {
  for_each_size([](int n) { COMPARE(horner, doubles(n), n, doubles(4, 2), 4, doubles(n, 3)); });
}

}  // namespace scfree::test
