#include <hwy/targets.h>

#include <cmath>
#include <numeric>
#include <random>

#include "setups.hpp"
#include "solvers/tensor/transform.hpp"

namespace scfree::tensor {
namespace {

using Values = std::vector<double>;

/// Multiplies along the axis whose neighbours are `stride` apart.
Values along_axis(const Values& tensor, const double* matrix, Index edge, Index stride) {
  Values product(tensor.size());
  for (Index place = 0; place < std::ssize(tensor); ++place) {
    const Index i = place / stride % edge;
    const double* fibre = &tensor[place - i * stride];
    for (Index j = 0; j < edge; ++j) product[place] += fibre[j * stride] * matrix[j * edge + i];
  }
  return product;
}

/// The matrix that moves one half of an axis to the front, and clears the rest.
Values half_of(Index edge, bool upper) {
  Values matrix(edge * edge);
  for (Index i = 0; 2 * i < edge; ++i) matrix[(i + (upper ? edge / 2 : 0)) * edge + i] = 1;
  return matrix;
}

/// Two random tensors, and matrices without symmetry, of which some have exactly a low rank.
class Problem {
 public:
  Problem(int dimensions, int edge, int terms, bool ranks_are_optional = false)
      : shape_{dimensions, edge, terms + 1, ranks_are_optional},
        matrices_(random_matrices(terms)),
        factors_(edge, matrices_, true),
        tensors_(random_values(2 * shape_.size())) {
    for (int number = 0; number < terms; ++number) {
      Term term{};
      term.weight = number % 2 == 0 ? number + 0.5 : -1;
      term.tensor = number % 5 == 3 ? 0 : 1;
      if (number % 4 >= 2) term.corner = static_cast<short>(1 + random_() % (1U << dimensions));
      std::iota(term.factors, term.factors + dimensions, number * dimensions);
      whole_.push_back(term);
      for (int axis = 0; axis < dimensions; ++axis)
        term.ranks[axis] = factors_.rank(term.factors[axis], 1e-11);
      reduced_.push_back(term);
    }
    if (edge > 1) REQUIRE(reduced_[1].ranks[0] > 0);
    answer_ = plain_formula();
  }

  /// Runs `tasks`, with and without rank reduction, and checks each against the plain formula.
  void check(Runtime& runtime, int tasks) const {
    INFO(shape_.dimensions, " dimensions, edge ", shape_.edge);
    Values errors(tasks, NAN);
    Batcher batcher(runtime);
    const Transform transform(batcher, shape_);
    for (int task = 0; task < tasks; ++task) {
      transform.submit(
          tensors_, factors_,
          [&, task](auto terms) {
            std::ranges::copy(task % 2 == 0 ? whole_ : reduced_, terms.begin());
          },
          [&, task](auto result) { errors[task] = relative_error(result, answer_); });
    }
    batcher.wait();
    for (int task = 0; task < tasks; ++task) REQUIRE_MESSAGE(errors[task] < 1e-12, "task ", task);
  }

 private:
  static double relative_error(std::span<const double> result, const Values& answer) {
    double squares = 0;
    for (std::size_t i = 0; i < answer.size(); ++i)
      squares += (result[i] - answer[i]) * (result[i] - answer[i]);
    return std::sqrt(squares /
                     std::inner_product(answer.begin(), answer.end(), answer.begin(), 0.0));
  }

  Values random_values(Index count) {
    Values values(count);
    std::ranges::generate(values, [&] { return std::uniform_real_distribution(-1.0)(random_); });
    return values;
  }

  /// The first term is whole, the second reduced on every axis, and the others mixed.
  Values random_matrices(int terms) {
    const Index edge = shape_.edge;
    const int most = max_rank(shape_.edge);
    Values matrices;
    for (int factor = 0; factor < terms * shape_.dimensions; ++factor) {
      const int term = factor / shape_.dimensions;
      const bool whole = term == 0 || (term > 1 && random_() % 2 == 0) || most == 0;
      const Index rank = whole ? edge : 1 + static_cast<Index>(random_() % most);
      const Values u = random_values(edge * rank);
      const Values v = random_values(edge * rank);
      for (auto row = u.begin(); row != u.end(); row += rank) {
        for (auto column = v.begin(); column != v.end(); column += rank)
          matrices.push_back(std::inner_product(row, row + rank, column, 0.0));
      }
    }
    return matrices;
  }

  Values plain_formula() const {
    const Index edge = shape_.edge;
    Values sum(shape_.size());
    for (const Term& term : whole_) {
      const auto tensor = tensors_.read().begin() + term.tensor * shape_.size();
      Values product(tensor, tensor + shape_.size());
      for (Index bit = 0, apart = 1; term.corner != 0 && apart < shape_.size();
           ++bit, apart *= edge)
        product = along_axis(product, half_of(edge, ((term.corner - 1) >> bit & 1) != 0).data(),
                             edge, apart);
      Index stride = shape_.size();
      for (const int factor : std::span(term.factors, shape_.dimensions))
        product = along_axis(product, &matrices_[factor * edge * edge], edge, stride /= edge);
      for (std::size_t i = 0; i < sum.size(); ++i) sum[i] += term.weight * product[i];
    }
    return sum;
  }

  Shape shape_;
  std::mt19937 random_{static_cast<unsigned>(shape_.size())};
  Values matrices_;
  Factors factors_;
  Shared<double> tensors_;
  std::vector<Term> whole_;
  std::vector<Term> reduced_;
  Values answer_;
};

TEST_CASE("the CPU gives the plain formula at every size, on each instruction set") {
  std::vector<Problem> problems;
  for (int edge = 1; edge <= 21; ++edge) problems.emplace_back(3, edge, 9);
  for (const int edge : {28, 32, 41}) problems.emplace_back(3, edge, 4);
  for (const int edge : {1, 2, 5, 8, 11, 14}) problems.emplace_back(4, edge, 7);
  Runtime runtime({.device = Path::cpu});
  const auto supported = hwy::SupportedTargets();
  for (auto targets = supported; targets != 0; targets &= targets - 1) {
    hwy::SetSupportedTargetsForTest(targets);
    for (const Problem& problem : problems) problem.check(runtime, 2);
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST_CASE("every path gives the plain formula") {
  const Problem problem(3, 7, 8);
  test::on_each(test::path_setups(), [&](Runtime& runtime) { problem.check(runtime, 40); });
}

TEST_CASE("a device gives the plain formula in 4 dimensions, and beyond its local memory") {
  test::on_each(test::device_alone(), [](Runtime& runtime) {
    Problem(4, 5, 6).check(runtime, 4);
    Problem(3, 53, 3).check(runtime, 2);
  });
}

TEST_CASE("a GPU gives the plain formula" * doctest::test_suite("gpu") * doctest::skip()) {
  test::require_gpu();
  test::on_each(test::device_alone(), [](Runtime& runtime) {
    for (const int edge : {1, 2, 9, 10, 13, 16, 20, 23, 28, 31, 32, 33})
      Problem(3, edge, 8).check(runtime, 600);
    for (const int edge : {3, 8, 10, 11, 14, 17}) Problem(4, edge, 6).check(runtime, 300);
    Problem(4, 32, 2).check(runtime, 4);
    for (const int edge : {20, 33}) Problem(3, edge, 8, true).check(runtime, 600);
  });
  test::on_each(test::device_alone({Feature::ptx}), [](Runtime& runtime) {
    for (const int edge : {7, 20, 31}) Problem(3, edge, 8).check(runtime, 300);
    Problem(4, 14, 4).check(runtime, 8);
  });
}

TEST_CASE("a rank is the least that meets the tolerance") {
  Values diagonal(100);
  for (Index i = 0; i < 10; ++i) diagonal[11 * i] = std::pow(0.1, (3 * i) % 10);
  const Factors factors(10, diagonal, true);
  CHECK(factors.rank(0, 0.11) == 1);
  CHECK(factors.rank(0, 0.9e-3) == 4);
  CHECK(factors.rank(0, 1e-8) == 0);
  CHECK(Factors(10, diagonal, false).rank(0, INFINITY) == 0);
}

TEST_CASE("a transform refuses what does not fit its shape") {
  Runtime runtime({.device = Path::cpu});
  Batcher batcher(runtime);
  test::check_throws<InputError>([&] { Transform(batcher, {5, 4, 1}); }, {"3 or 4 dimensions"});
  test::check_throws<InputError>([] { Factors(3, Values(10), false); }, {"10 values"});

  const Transform transform(batcher, {3, 2, 1});
  const auto submit = [&](Index size, int edge, const Term& term) {
    transform.submit(
        Shared(Values(size)), Factors(edge, Values(36), false),
        [=](auto terms) { terms[0] = term; }, [](auto /*result*/) {});
    batcher.wait();
  };
  test::check_throws<InputError>([&] { submit(9, 2, {}); }, {"rows of 8 values"});
  test::check_throws<InputError>([&] { submit(8, 3, {}); }, {"edge 2, not 3"});
  test::check_throws<InputError>([&] { submit(Index{8} << 15, 2, {}); }, {"at most 32767 tensors"});
  test::check_throws<InputError>(
      [&] {
        submit(8, 2, {1, 0, 0, {}, {0, 9}});
      },
      {"term 0", "9 factors"});
  test::check_throws<InputError>([&] { submit(8, 2, {1, 0, 9, {}, {}}); }, {"8 corners"});
}

}  // namespace
}  // namespace scfree::tensor
