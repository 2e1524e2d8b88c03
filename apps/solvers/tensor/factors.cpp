#include "solvers/tensor/factors.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include <scfree/error.hpp>

namespace scfree::tensor {
namespace {

/// The lesser of Frobenius's norm, and the geometric mean of the greatest row and column sums.
double norm_bound(std::span<const double> matrix, int edge) {
  double squares = 0;
  double greatest_row = 0;
  double greatest_column = 0;
  for (Index i = 0; i < edge; ++i) {
    double row = 0;
    double column = 0;
    for (Index j = 0; j < edge; ++j) {
      squares += matrix[i * edge + j] * matrix[i * edge + j];
      row += std::abs(matrix[i * edge + j]);
      column += std::abs(matrix[j * edge + i]);
    }
    greatest_row = std::max(greatest_row, row);
    greatest_column = std::max(greatest_column, column);
  }
  return std::sqrt(std::min(squares, greatest_row * greatest_column));
}

double dot(std::span<const double> a, std::span<const double> b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

/// Gram-Schmidt on the rows, longest first. It needs a rank or so more than singular values would,
/// in a thirtieth of their time, and stops at `max_rank`.
void reduce(int edge, std::span<double> row, std::span<double> errors) {
  const Index ranks = max_rank(edge);
  const Index area = Index{edge} * edge;
  std::vector<double> rest(row.begin(), row.begin() + area);
  const auto rest_row = [&](Index j) { return std::span(rest).subspan(j * edge, edge); };
  const std::span u = row.subspan(area, edge * ranks);
  std::vector<double> squares(edge);
  for (Index rank = 0; rank < ranks; ++rank) {
    for (Index j = 0; j < edge; ++j) squares[j] = dot(rest_row(j), rest_row(j));
    const Index pivot = std::ranges::max_element(squares) - squares.begin();
    const double scale = std::isnormal(squares[pivot]) ? 1 / std::sqrt(squares[pivot]) : 0;
    const std::span v = row.subspan(area + edge * (ranks + rank), edge);
    std::ranges::transform(rest_row(pivot), v.begin(), [&](double value) { return value * scale; });
    for (Index j = 0; j < edge; ++j) {
      const double part = u[j * ranks + rank] = dot(rest_row(j), v);
      for (Index i = 0; i < edge; ++i) rest[j * edge + i] -= part * v[i];
    }
    errors[rank + 1] = norm_bound(rest, edge);
  }
}

Index count_matrices(int edge, Index values) {
  const Index area = Index{edge} * edge;
  if (edge < 1 || values == 0 || values % area != 0)
    throw InputError(fmt::format("{} values are not matrices with an edge of {}", values, edge));
  return values / area;
}

}  // namespace

Factors::Factors(int edge, std::span<const double> matrices, bool reducible)
    : edge_(edge), table_({}) {
  const Index count = count_matrices(edge, std::ssize(matrices));
  const Index area = Index{edge} * edge;
  std::vector<double> table = blank_table(count);
  for (Index factor = 0; factor < count; ++factor) {
    std::copy_n(&matrices[factor * area], area, &table[factor * factor_columns(edge)]);
    finish(table, factor, reducible);
  }
  table_ = Shared(std::move(table));
}

Factors::Factors(Batcher& batcher, int edge, int count, bool reducible,
                 const std::function<void(int, std::span<double>)>& make)
    : edge_(edge), table_({}) {
  std::vector<double> table = blank_table(count);
  for (int factor = 0; factor < count; ++factor) {
    batcher.submit([&, factor] {
      make(factor, std::span(table).subspan(factor * factor_columns(edge), Index{edge} * edge));
      finish(table, factor, reducible);
    });
  }
  batcher.wait();
  table_ = Shared(std::move(table));
}

std::vector<double> Factors::blank_table(Index count) {
  errors_.assign(count * (max_rank(edge_) + 1), std::numeric_limits<double>::infinity());
  return std::vector<double>(count * factor_columns(edge_));
}

void Factors::finish(std::vector<double>& table, Index factor, bool reducible) {
  if (!reducible) return;
  const Index ranks = max_rank(edge_) + 1;
  reduce(edge_, std::span(table).subspan(factor * factor_columns(edge_), factor_columns(edge_)),
         std::span(errors_).subspan(factor * ranks, ranks));
}

int Factors::rank(int factor, double tolerance) const {
  const Index ranks = max_rank(edge_) + 1;
  const std::span errors = std::span(errors_).subspan(factor * ranks, ranks);
  const auto found = std::find_if(errors.begin() + 1, errors.end(), [&](double error) {
    return error <= tolerance && std::isfinite(error);
  });
  return found == errors.end() ? 0 : static_cast<int>(found - errors.begin());
}

}  // namespace scfree::tensor
