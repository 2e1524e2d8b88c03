// What a translated function finds wrong only when it runs.
#include <scfree/translated.h>

#include <string>
#include <thread>

#include "translate/oracle.hpp"
#include "translate/programs/programs.h"

namespace scfree::test {

TEST_CASE("an output that overlaps another argument is an error, and nothing is changed") {
  std::vector<float> memory = random_values<float>(100, 0, 1);
  const std::vector<float> before = memory;
  float* const all = memory.data();
  check_error(error_of([&] { count(all, all + 60, all + 29, 2, 10); }),
              {"clustering.c:", "\"update\"", "overlaps \"data\""});
  check_error(error_of([&] { count(all, all + 60, all + 51, 2, 10); }), {"overlaps \"cluster\""});
  CHECK(memory == before);
  CHECK(error_of([&] { count(all, all, all + 30, 2, 10); }).empty());
}

TEST_CASE("so is one that contains a value that the loop reads") {
  const std::vector<int> starts{0, 1};
  const int column = 0;
  const double value = 2;
  Sparse a{1, 1, 1, starts.data(), &column, &value};
  check_error(error_of([&] { transposed_product(&a, &value, reinterpret_cast<double*>(&a)); }),
              {"overlaps \"a->rows\""});
}

TEST_CASE("a key beyond the declared length is an error") {
  const std::vector<int> starts{0, 1};
  const int column = 1;
  const double value = 2;
  std::vector<double> y(2);
  const Sparse a{1, 1, 1, starts.data(), &column, &value};
  check_error(error_of([&] { transposed_product(&a, &value, y.data()); }),
              {"integers.c:", "the key 1", "\"y\""});
  CHECK(y == std::vector<double>(2));
}

TEST_CASE("so is a read beyond a table, where the source makes it") {
  const std::vector<double> table(5, 1);
  std::vector<double> y(100);
  const auto error_with = [&](int key, int k, int extra) {
    std::vector keys(100, -9);
    keys[77] = key;
    return error_of([&] { look_up(keys.data(), 100, table.data(), k, extra, y.data()); });
  };
  CHECK(error_with(2, 5, 99).empty());
  CHECK(error_with(-1, 0, 99).empty());
  check_error(error_with(5, 5, 0), {"checked.c:", "\"table\"", " 5"});
  check_error(error_with(3, 5, 99), {"\"table\"", " 99"});
  check_error(error_with(4, 5, -1), {"\"table\"", " -1"});
  check_error(error_with(0, 0, 0), {"\"table\"", "length is 0"});
  CHECK(error_with(5, 5, 0).find("at_if") == std::string::npos);
}

TEST_CASE("and a row that an array lacks, even if only a branch leads to it") {
  const std::vector<double> ones(100, 1);
  std::vector<double> z(100, 1);
  const auto error_with = [&](int place, double value, const double* y, const double* weights) {
    std::vector<double> x(100);
    x[place] = value;
    return error_of([&] { where_positive(x.data(), 100, y, weights, z.data(), 60); });
  };
  CHECK(error_with(59, -2, ones.data(), ones.data()).empty());
  CHECK(error_with(59, 0, nullptr, nullptr).empty());
  check_error(error_with(60, 1, ones.data(), ones.data()), {"60 of \"y\""});
  check_error(error_with(60, -2, ones.data(), ones.data()), {"value 60 of \"z\"", "60 values"});
  check_error(error_with(3, 1, ones.data(), nullptr), {"\"weights\" is null"});
  check_error(error_of([&] { horner(nullptr, 9, ones.data(), 4, z.data()); }), {"\"x\" is null"});
  check_error(error_of([&] { horner(ones.data(), 9, ones.data(), 4, nullptr); }),
              {"\"y\" is null"});
  const int key = 0;
  check_error(error_of([&] { extremes_by_key(ones.data(), &key, 1, nullptr, z.data(), 1); }),
              {"\"least\" is null"});
}

TEST_CASE("a NaN in a minimum that it would make depend on the order is an error") {
  const std::vector<Vector> points{{1, 1, 1}, {2, 2, NAN}, {3, 3, 3}};
  std::vector<float> box(6);
  check_error(error_of([&] { bounding_box(points.data(), 3, box.data()); }),
              {"NaN", "\"box\"", "fmax"});
  CHECK(box == std::vector<float>(6));
}

TEST_CASE("local arrays beyond the limit are an error, and a function with a result returns 0") {
  const int k = 5000;
  const std::vector<double> ones(k, 1);
  std::vector<double> shares(k);
  check_error(error_of([&] {
                CHECK(expect(ones.data(), 1, 1, k, ones.data(), ones.data(), ones.data(),
                             shares.data()) == 0);
              }),
              {"32 KiB"});
}

TEST_CASE("threads that call at once take turns") {
  if (translated::runtime().cluster().size() > 1) return;  // MPI belongs to the first thread.
  const std::vector<double> corners{0, 0, 3, 4, 3, 5};
  std::array<double, 3> sums{};
  {
    std::vector<std::jthread> threads;
    threads.reserve(sums.size());
    for (double& sum : sums) {
      threads.emplace_back([&] {
        for (int i = 0; i < 10; ++i)
          sum += path_length(reinterpret_cast<const double(*)[2]>(corners.data()), 3);
      });
    }
  }
  CHECK(sums == std::array<double, 3>{60, 60, 60});
}

}  // namespace scfree::test
