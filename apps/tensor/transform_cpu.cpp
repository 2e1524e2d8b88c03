#include "tensor/transform_cpu.hpp"

#include <algorithm>
#include <vector>

namespace scfree::tensor {
namespace {

/// Multiplies along the first axis, which becomes the last.
std::vector<double> multiply(const std::vector<double>& values, const double* matrix, Index rows,
                             Index columns, Index pitch) {
  const Index rest = std::ssize(values) / rows;
  std::vector<double> product(rest * columns);
  for (Index other = 0; other < rest; ++other) {
    for (Index j = 0; j < rows; ++j) {
      for (Index i = 0; i < columns; ++i)
        product[other * columns + i] += values[j * rest + other] * matrix[j * pitch + i];
    }
  }
  return product;
}

}  // namespace

void transform_on_cpu(const Shape& shape, std::span<const Term> terms, const double* tensor,
                      const std::array<const double*, most_dimensions>& tables, double* result) {
  const Index edge = shape.edge;
  const Index ranks = most_rank(shape.edge);
  std::fill_n(result, shape.size(), 0);
  for (const Term& term : terms) {
    if (term.weight == 0) break;
    std::vector<double> values(tensor, tensor + shape.size());
    for (int axis = 0; axis < shape.dimensions; ++axis) {
      const double* h = tables[axis] + term.factor * factor_columns(shape.edge);
      std::vector<double> matrix(h, h + edge * edge);
      if (term.ranks[axis] > 0) {
        std::ranges::fill(matrix, 0);
        for (Index j = 0; j < edge; ++j)
          for (Index q = 0; q < term.ranks[axis]; ++q)
            for (Index i = 0; i < edge; ++i)
              matrix[j * edge + i] +=
                  h[edge * edge + j * ranks + q] * h[edge * (edge + ranks + q) + i];
      }
      values = multiply(values, matrix.data(), edge, edge, edge);
    }
    for (Index i = 0; i < shape.size(); ++i) result[i] += term.weight * values[i];
  }
}

}  // namespace scfree::tensor
