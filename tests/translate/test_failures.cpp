// What a translated function finds wrong only when it runs.
#include <scfree/translated.h>

#include <string>
#include <thread>

#include "translate/oracle.hpp"
#include "translate/programs/programs.h"

namespace scfree::test {
namespace {

std::string last_error;

/// The message that `action` gives to the handler; empty if there is none.
template <class Action>
std::string error_of(const Action& action) {
  last_error.clear();
  scfree_set_error_handler([](const char* message) { last_error = message; });
  action();
  scfree_set_error_handler(nullptr);
  return last_error;
}

void check_error(const std::string& error, std::initializer_list<const char*> parts) {
  for (const char* part : parts)
    CHECK_MESSAGE(error.find(part) != std::string::npos, error, " lacks: ", std::string(part));
}

}  // namespace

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
