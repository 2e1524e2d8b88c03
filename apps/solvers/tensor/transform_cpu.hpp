#pragma once

#include <span>

#include "solvers/tensor/term.hpp"

namespace scfree::tensor {

/// Writes the sum of `terms` to `result`. `factors` is the table that term.hpp describes.
void transform_on_cpu(const Shape& shape, std::span<const Term> terms, const double* tensors,
                      const double* factors, double* result);

}  // namespace scfree::tensor
