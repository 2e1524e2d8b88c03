// Each rank passes rows of its own. The oracle runs on all of them.
#include "translate/oracle.hpp"
#include "translate/programs/programs.h"

namespace scfree::test {
namespace {

constexpr int all_rows = 1000;

/// The parts are unequal, and of three the second is empty.
Range own_rows() {
  const Cluster& cluster = translated::runtime().cluster();
  const auto border = [&](int rank) {
    return rank == cluster.size() ? all_rows : (rank + 1) / 2 * 77;
  };
  return {border(cluster.rank()), border(cluster.rank() + 1)};
}

}  // namespace

TEST_CASE("every rank gets the combined totals, with their earlier contents once") {
  const Range own = own_rows();
  const auto data = random_values<float>(3 * all_rows, 0, 1);
  const auto centres = random_values<float>(21, 0, 1, 2);
  auto ours = random_values<float>(35, 100, 200);
  auto theirs = ours;
  count(data.data() + 3 * own.begin, centres.data(), ours.data(), 7, own.size());
  original<decltype(count)>("count")(data.data(), centres.data(), theirs.data(), 7, all_rows);
  CHECK(agrees(ours, theirs));
  CHECK(elements_on("cpu") + elements_on("opencl") >= own.size());
}

TEST_CASE("each rank keeps its own outputs, and all iterate in step") {
  const Range own = own_rows();
  const auto points = random_values<double>(2 * all_rows, 0, 1);
  auto ours = random_values<double>(8, 0, 1, 2);
  auto theirs = ours;
  std::vector own_labels(own.size(), -1);
  std::vector labels(all_rows, -1);
  const int rounds =
      lloyd(points.data() + 2 * own.begin, own.size(), 2, 4, ours.data(), own_labels.data(), 100);
  CHECK(rounds == original<decltype(lloyd)>("lloyd")(points.data(), all_rows, 2, 4, theirs.data(),
                                                     labels.data(), 100));
  CHECK(agrees(ours, theirs));
  CHECK(std::ranges::equal(own_labels, std::span(labels).subspan(own.begin, own.size())));
}

TEST_CASE("a failure on one rank reaches the handler of each") {
  static int failures = 0;
  scfree_set_error_handler([](const char* /*message*/) { ++failures; });
  std::vector<float> memory(100);
  const bool overlaps = translated::runtime().cluster().rank() == 0;
  count(memory.data(), memory.data(), memory.data() + (overlaps ? 0 : 50), 7, 5);
  scfree_set_error_handler(nullptr);
  CHECK(failures == 1);
}

}  // namespace scfree::test
