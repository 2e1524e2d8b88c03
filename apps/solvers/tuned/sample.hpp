#pragma once

#include <algorithm>
#include <cstdint>
#include <random>
#include <span>
#include <vector>

#include <scfree/array.hpp>

namespace scfree::tuned {

/// Up to `most` rows of `table`, one from each of as many equal stretches, and always the same.
template <class T>
std::vector<T> sample_rows(const Array<T>& table, Index most) {
  const Index count = std::min(most, table.rows());
  const auto border = [&](Index i) {
    return table.rows() / count * i + table.rows() % count * i / count;
  };
  std::mt19937_64 random;
  std::vector<T> sample;
  for (Index i = 0; i < count; ++i) {
    const auto stretch = static_cast<std::uint64_t>(border(i + 1) - border(i));
    const Index row = border(i) + static_cast<Index>(random() % stretch);
    const std::vector<T> values = table.gather({row, row + 1});
    sample.insert(sample.end(), values.begin(), values.end());
  }
  return sample;
}

/// Each column's median over a few of the rows in `values`. It is a value of the column, and unlike
/// the mean it stays among the others despite outliers.
template <class T>
std::vector<T> rough_medians(std::span<const T> values, Index width) {
  constexpr Index enough = 31;
  const Index rows = std::ssize(values) / width;
  std::vector<T> column(std::min(rows, enough));
  std::vector<T> medians(width);
  for (Index j = 0; j < width; ++j) {
    for (Index i = 0; i < std::ssize(column); ++i)
      column[i] = values[i * rows / std::ssize(column) * width + j];
    const auto middle = column.begin() + std::ssize(column) / 2;
    std::ranges::nth_element(column, middle);
    medians[j] = *middle;
  }
  return medians;
}

}  // namespace scfree::tuned
