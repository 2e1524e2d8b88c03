#pragma once

#include <algorithm>
#include <span>

#include <scfree/array.hpp>
#include <scfree/detail/case_data.hpp>

namespace scfree::tuned {

/// For fixed cases: each point is one of `centres` in turn, plus whole numbers below `spread`.
template <class T>
Array<T> points_around(Runtime& runtime, Index count, std::span<const T> centres, Index width,
                       int spread) {
  Array<T> points(runtime, count, width);
  const std::span<T> values = points.write();
  std::ranges::copy(detail::whole_numbers<T>(count * width, spread, 1), values.begin());
  for (std::size_t i = 0; i < values.size(); ++i) values[i] += centres[i % centres.size()];
  return points;
}

}  // namespace scfree::tuned
