// What is particular to ranks. The other cases also run on them, with the same arguments on each.
#include <numeric>

#include "translate/oracle.hpp"
#include "translate/programs/programs.h"

namespace scfree::test {
namespace {

constexpr int all_rows = 1000;

int own_rank() { return translated::runtime().cluster().rank(); }
int rank_count() { return translated::runtime().cluster().size(); }

/// The last rank has nearly all. Of three, the first has one and the second none.
Range own_rows() {
  const auto border = [](int rank) { return rank == rank_count() ? all_rows : (rank + 1) / 2; };
  return {border(own_rank()), border(own_rank() + 1)};
}

}  // namespace

TEST_CASE("ranks with the same arguments divide the work, and each gets the serial answer") {
  const auto elements = [] { return elements_on("cpu") + elements_on("opencl"); };
  const Index before = elements();
  const WorkCheck check;
  COMPARE(count, random_values<float>(3 * all_rows, 0, 1), random_values<float>(21, 0, 1, 2),
          random_values<float>(35, 100, 200), 7, all_rows);
  CHECK(std::abs(elements() - before - all_rows / rank_count()) <= 1);
}

TEST_CASE("what the loop does not read may differ, and stays where the loop does not write") {
  const auto values = random_values<double>(all_rows + 1, -2, 3);
  std::vector<Body> bodies(all_rows);
  std::memset(bodies.data(), own_rank(), bodies.size() * sizeof(Body));
  for (int i = 0; i < all_rows; ++i) {
    bodies[i].is_free = i % 3 != 0;
    bodies[i].label = &bodies[own_rank()];
    std::copy_n(&values[i], 2, bodies[i].place);
  }
  COMPARE(attract, bodies, all_rows, bodies, 7, std::vector<double>(all_rows, own_rank()));
}

TEST_CASE("ranks whose arguments differ get an error that names the argument and the clause") {
  const bool differs = own_rank() == rank_count() - 1;
  const auto check = [](const std::string& error, const char* what) {
    CHECK(error.empty() == (rank_count() == 1));
    if (!error.empty()) check_error(error, {what, "own_rows"});
  };
  const auto same = random_values<double>(all_rows, 0, 1);
  auto other = same;
  other.back() += differs ? 1 : 0;
  std::vector<double> y(all_rows);
  const auto run = [&](const std::vector<double>& x, int n, const double* coefficients) {
    return error_of([&] { horner(x.data(), n, coefficients, 4, y.data()); });
  };
  check(run(other, all_rows, same.data()), "\"x\"");
  check(run(same, all_rows, &other[all_rows - 4]), "\"coefficients\"");
  check(run(same, differs ? 0 : all_rows, same.data()), "the number of iterations");
  check(error_of([&] { standardize(y.data(), all_rows, differs ? 1 : 0, 1); }), "\"centre\"");
  CHECK(run(other, all_rows - 1, same.data()).empty());
}

TEST_CASE("under own_rows the totals are those of all ranks, and the count is the rank's own") {
  const Range own = own_rows();
  auto all = random_values<double>(all_rows, 0, 1);
  std::vector ours(all.begin() + own.begin, all.begin() + own.end);
  double sum = 5;
  long count = 0;
  CHECK(centre_own(ours.data(), static_cast<int>(own.size()), &sum, &count) == own.size());
  CHECK(count == all_rows);
  CHECK(agrees(sum, std::accumulate(all.begin(), all.end(), 5.0)));
  for (double& value : all) value -= sum / all_rows;
  CHECK(agrees(ours, std::vector(all.begin() + own.begin, all.begin() + own.end)));
}

TEST_CASE("a failure on one rank reaches the handler of each") {
  std::vector<float> memory(100);
  float* const update = memory.data() + (own_rank() == 0 ? 0 : 50);
  check_error(error_of([&] { count(memory.data(), memory.data(), update, 7, 5); }), {"overlaps"});
}

TEST_CASE("a rank that skips a loop cannot join it from its next call") {
  if (rank_count() == 1) return;
  const double one = 1;
  const auto skip = [&] { CHECK(hasty_sum(&one, 0) == 0); };
  if (own_rank() == 0) skip();
  check_error(error_of([&] { hasty_sum(&one, 1); }), {"own_rows", "even if it has no row"});
  if (own_rank() != 0) skip();
  CHECK(hasty_sum(&one, 1) == rank_count());
}

}  // namespace scfree::test
