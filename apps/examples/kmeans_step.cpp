// Moves two centres to the means of the points nearest to them, on SIMD lanes.
#include <iostream>
#include <vector>

#include <scfree/scfree.hpp>

SCFREE_LANE_FUNCTION(assign, (In<float> x, Table<float> means, Sum<float> sums, Sum<int> sizes), {
  Int nearest = 0;
  for (int c = 1; c < rows(means); ++c) {
    nearest = select(abs(x[0] - at(means, c, 0)) < abs(x[0] - at(means, nearest, 0)), c, nearest);
  }
  emit(sums, nearest, x[0]);
  emit(sizes, nearest, 1);
});

int main() {
  const std::vector<float> points{1, 2, 3, 10, 11, 15};
  const std::vector<float> means{0, 9};
  std::vector<double> sums(2);
  std::vector<long> sizes(2);
  scfree::Runtime runtime;
  scfree::reduce(runtime, assign, std::ssize(points), points, means, sums, sizes);
  for (int c = 0; c < 2; ++c) std::cout << sums[c] / static_cast<double>(sizes[c]) << '\n';
}
