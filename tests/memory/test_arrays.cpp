// Arrays as the host sees them.
#include <doctest/doctest.h>

#include <algorithm>
#include <optional>
#include <vector>

#include <scfree/scfree.hpp>

#include "setups.hpp"

using namespace scfree::test;
using scfree::Array;
using scfree::Index;
using scfree::InputError;
using scfree::Path;
using scfree::Range;
using scfree::Runtime;

TEST_CASE("an array starts as zeros, is addressed by rows, and may outlive its runtime") {
  for (const Path path : {Path::cpu, Path::fused, Path::discrete}) {
    CAPTURE(path);
    std::optional<Runtime> runtime(scfree::Options{.device = path});
    // Memory that was used before must be cleared too.
    std::ranges::fill(Array<int>(*runtime, 4, 2).write(), -1);
    Array<int> array(*runtime, 4, 2);
    CHECK(Array<int>(*runtime, 0, 2).read().empty());
    CHECK(Array<int>(*runtime, 4, 0).read().empty());
    runtime.reset();

    std::ranges::fill(array.write({1, 3}), 7);
    CHECK(std::ranges::equal(array.read(), std::vector{0, 0, 7, 7, 7, 7, 0, 0}));
    CHECK(std::ranges::equal(array.read({2, 4}), std::vector{7, 7, 0, 0}));
    CHECK(array.read({4, 4}).empty());
  }
}

TEST_CASE("a view is the caller's own memory") {
  Runtime runtime({.device = Path::cpu});
  std::vector<float> values(6);
  auto view = Array<float>::view(runtime, values, 3);
  CHECK(view.rows() == 2);
  CHECK(view.columns() == 3);
  CHECK(view.write({1, 2}).data() == &values[3]);
}

TEST_CASE("an array made from values has its own copy") {
  Runtime runtime({.device = Path::cpu});
  std::vector values{1, 2, 3, 4, 5, 6};
  const Array<int> array(runtime, values, 3);
  values[0] = 0;
  CHECK(array.rows() == 2);
  CHECK(array.gather() == std::vector{1, 2, 3, 4, 5, 6});
  check_throws<InputError>([&] { return Array<int>(runtime, values, 4); },
                           {"6 values do not divide"});
}

TEST_CASE("impossible shapes and rows are refused") {
  Runtime runtime({.device = Path::cpu});
  const auto refuse_shape = [&](Index rows, Index columns) {
    check_throws<InputError>([&] { return Array<double>(runtime, rows, columns); },
                             {"cannot have"});
  };
  refuse_shape(-1, 1);
  refuse_shape(1, -1);
  refuse_shape(1, Index{1} << 31);
  refuse_shape(Index{1} << 40, Index{1} << 30);
  check_throws<scfree::Error>([&] { return Array<char>(runtime, Index{1} << 59); },
                              {"not enough memory"});

  std::vector<int> values(10);
  for (const Index columns : {3, 0, -2}) {
    check_throws<InputError>([&] { return Array<int>::view(runtime, values, columns); },
                             {"10 values do not divide"});
  }
  Array<int> array(runtime, 10);
  for (const Range rows : {Range{-1, 2}, Range{5, 4}, Range{0, 11}}) {
    check_throws<InputError>([&] { array.read(rows); }, {"10 rows"});
    check_throws<InputError>([&] { array.write(rows); }, {"10 rows"});
  }
}
