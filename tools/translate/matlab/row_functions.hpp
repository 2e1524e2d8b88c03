// MATLAB's operators and functions on the matrices of one row.
#pragma once

#include <string_view>

#include "matlab/row_writer.hpp"

namespace scfree::translate::matlab {

/// Whether `name` with this many arguments works element by element.
bool is_elementwise(std::string_view name, std::size_t count);
/// With implicit expansion.
Matrix elementwise(RowWriter& writer, std::string_view name, Matrices operands);
/// `yes` where `mask` holds, and else `no`.
Matrix where(RowWriter& writer, const Matrix& mask, const Matrix& yes, const Matrix& no);

Matrix filled(const Shape& shape, const Expr& value);
Matrix transposed(RowWriter& writer, const Matrix& matrix);
/// Of matrices that are no scalars.
Matrix product(RowWriter& writer, const Matrix& a, const Matrix& b);
/// `name` is sum, prod, any, all, min or max. The last two also give the indices.
Matrices reduced(RowWriter& writer, std::string_view name, const Matrix& matrix, int axis);
/// What `any` looks for: it passes over NaN.
Expr is_nonzero_number(const Expr& value);
Matrix joined(RowWriter& writer, const Matrices& parts, int axis);
Matrix repeated(RowWriter& writer, const Matrix& matrix, const Shape& times);
Matrix diagonal(RowWriter& writer, const Matrix& matrix);

/// A sum of squares above this, or below its reciprocal, may have overflowed or lost its digits.
/// Values that are divided or multiplied by it do not.
constexpr double norm_scale(Type type) { return type == Type::f32 ? 0x1p80 : 0x1p600; }
/// Of all elements.
Matrix two_norm(RowWriter& writer, const Matrix& matrix);
/// Adds the squares of all elements to one of three `totals`, as `mex::norm_from` takes them.
void add_squares(RowWriter& writer, const Matrix& matrix, const Matrix& totals);

/// What a table of <scfree/detail/mex/factors.hpp> holds.
enum class Factors { lu, lower, upper };
constexpr Factors transposed(Factors kind) {
  return kind == Factors::lu ? kind : kind == Factors::lower ? Factors::upper : Factors::lower;
}
/// The `x` of `A * x = b`, from the `factors` of `A`.
Matrix solved(RowWriter& writer, const Matrix& factors, Factors kind, const Matrix& b);

/// Nothing stands for `:`.
using Subscripts = std::vector<std::optional<Matrix>>;
/// A view; its elements can be assigned to if those of `matrix` can.
Matrix indexed(RowWriter& writer, const Matrix& matrix, const Subscripts& subscripts);
/// `value` in `shape`, as an assignment to subscripts takes it.
Matrix fitted(RowWriter& writer, const Matrix& value, const Shape& shape);

}  // namespace scfree::translate::matlab
