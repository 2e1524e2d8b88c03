#include <hwy/targets.h>

#include <cmath>
#include <numeric>
#include <random>

#include "setups.hpp"
#include "tensor/transform.hpp"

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

/// Random tensors, and for each axis matrices without symmetry. Some have exactly a low rank.
class Problem {
 public:
  Problem(int dimensions, int edge, int terms) : shape_{dimensions, edge, terms + 1} {
    for (int axis = 0; axis < dimensions; ++axis) {
      Values& matrices = matrices_.emplace_back();
      for (int term = 0; term < terms; ++term) {
        // The first term is whole, the second reduced on every axis, and the others mixed.
        const bool whole = term == 0 || (term > 1 && random_() % 2 == 0) || most_rank(edge) == 0;
        append_matrix(matrices, whole ? edge : 1 + static_cast<int>(random_() % most_rank(edge)));
      }
      factors_.emplace_back(edge, matrices, true);
    }
    for (int term = 0; term < terms; ++term) {
      whole_.push_back({.weight = term % 2 == 0 ? term + 0.5 : -1, .factor = term, .ranks = {}});
      Term& reduced = reduced_.emplace_back(whole_.back());
      for (int axis = 0; axis < dimensions; ++axis)
        reduced.ranks[axis] = factors_[axis].rank(term, 1e-11);
    }
    if (terms > 1 && edge > 1) REQUIRE(reduced_[1].ranks[0] > 0);
    for (int i = 0; i < 2; ++i) {
      tensors_.emplace_back(random_values(shape_.size()));
      answers_.push_back(plain_formula(tensors_.back().values()));
    }
  }

  /// Runs `tasks`, with and without rank reduction, and checks each against the plain formula.
  void check(Runtime& runtime, int tasks) const {
    INFO(shape_.dimensions, " dimensions, edge ", shape_.edge);
    std::vector<const Factors*> axes;
    axes.reserve(factors_.size());
    for (const Factors& axis : factors_) axes.push_back(&axis);
    Values errors(tasks, NAN);
    Batcher batcher(runtime);
    const Transform transform(batcher, shape_);
    for (int task = 0; task < tasks; ++task) {
      transform.submit(
          tensors_[task / 2 % 2], axes,
          [&, task](auto terms) {
            std::ranges::copy(task % 2 == 0 ? whole_ : reduced_, terms.begin());
          },
          [&, task](auto result) {
            errors[task] = relative_error(result, answers_[task / 2 % 2]);
          });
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

  void append_matrix(Values& matrices, Index rank) {
    const Index edge = shape_.edge;
    const Values u = random_values(edge * rank);
    const Values v = random_values(edge * rank);
    for (Index j = 0; j < edge; ++j) {
      const auto row = u.begin() + j * rank;
      for (Index i = 0; i < edge; ++i)
        matrices.push_back(std::inner_product(row, row + rank, v.begin() + i * rank, 0.0));
    }
  }

  Values plain_formula(std::span<const double> tensor) const {
    const Index edge = shape_.edge;
    Values sum(tensor.size());
    for (const Term& term : whole_) {
      Values product(tensor.begin(), tensor.end());
      Index stride = shape_.size();
      for (const Values& matrices : matrices_)
        product = along_axis(product, &matrices[term.factor * edge * edge], edge, stride /= edge);
      for (std::size_t i = 0; i < sum.size(); ++i) sum[i] += term.weight * product[i];
    }
    return sum;
  }

  Shape shape_;
  std::mt19937 random_{static_cast<unsigned>(shape_.size())};
  std::vector<Values> matrices_;
  std::vector<Factors> factors_;
  std::vector<Term> whole_;
  std::vector<Term> reduced_;
  std::vector<Shared<double>> tensors_;
  std::vector<Values> answers_;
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
    for (const int edge : {3, 10, 14, 17}) Problem(4, edge, 6).check(runtime, 300);
    Problem(4, 32, 2).check(runtime, 4);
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
  CHECK(factors.norm(0) == doctest::Approx(1));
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
  const Factors factors(2, Values(4), false);
  const auto submit = [&](Index size, int factor) {
    transform.submit(
        Shared(Values(size)), std::array{&factors, &factors, &factors},
        [=](auto terms) {
          terms[0] = {1, factor, {}};
        },
        [](auto /*result*/) {});
    batcher.wait();
  };
  test::check_throws<InputError>([&] { submit(9, 0); }, {"8 values"});
  test::check_throws<InputError>([&] { submit(8, 1); }, {"factor 1"});
}

}  // namespace
}  // namespace scfree::tensor
