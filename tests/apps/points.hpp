// Data to run the solvers on.
#pragma once

#include <algorithm>
#include <cmath>
#include <random>
#include <span>
#include <vector>

#include <scfree/array.hpp>

#include "io/table/table_reader.hpp"
#include "scratch.hpp"

namespace scfree::test {

template <class T>
struct Points {
  std::vector<T> values;
  Index width = 1;

  Index rows() const { return std::ssize(values) / width; }
  std::vector<T> first_rows(Index count) const {
    return {values.begin(), values.begin() + count * width};
  }
  Array<T> on(Runtime& runtime) const {
    Array<T> array(runtime, rows(), width);
    std::ranges::copy(values, array.write().begin());
    return array;
  }
};

template <class T>
Points<T> uniform_points(Index rows, Index width, unsigned seed) {
  std::mt19937 random(seed);
  Points<T> points{std::vector<T>(rows * width), width};
  std::ranges::generate(points.values, [&] { return static_cast<T>(random() * 0x1p-32); });
  return points;
}

template <class T>
Points<T> public_points(std::string_view name) {
  const auto table = io::open_table(public_data(name), {});
  const Index width = std::ssize(table->column_names());
  Points<T> points{std::vector<T>(table->rows() * width), width};
  table->read(std::span(points.values));
  return points;
}

/// The greatest difference between two lists of one length, or NaN if they have one.
template <class A, class B>
double greatest_gap(const A& a, const B& b) {
  REQUIRE(a.size() == b.size());
  double greatest = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    const auto gap = static_cast<double>(std::abs(a[i] - b[i]));
    if (std::isnan(gap)) return gap;
    greatest = std::max(greatest, gap);
  }
  return greatest;
}

}  // namespace scfree::test
