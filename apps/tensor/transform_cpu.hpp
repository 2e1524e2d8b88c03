#pragma once

#include <array>
#include <span>

#include "tensor/term.hpp"

namespace scfree::tensor {

/// Sets `result` to the transform of `tensor`. `tables` has each axis's rows of `factor_columns`.
/// Any number of threads may call it at once.
void transform_on_cpu(const Shape& shape, std::span<const Term> terms, const double* tensor,
                      const std::array<const double*, most_dimensions>& tables, double* result);

}  // namespace scfree::tensor
