// The host factors a divisor, so that each row can solve `A * x = b` by substitution.
#pragma once

#include <limits>
#include <tuple>

#include <scfree/detail/mex/operands.hpp>

namespace scfree::mex {

namespace detail {

inline Value dense_doubles(const Value& matrix) {
  const Index rows = long_extent(matrix, 0);
  return call("double", {expected(matrix, {rows, long_extent(matrix, 1), 1})});
}

/// The square `factors` with the reciprocals of their diagonal, and then the column `order`.
inline Value packed(const Value& factors, std::span<const double> order, bool single) {
  const Index side = long_extent(factors, 0);
  const Value dense = expected(factors, {side, side, 1});
  const Value table = zeros({side, side + 1, 1});
  double* const values = mxGetPr(table.get());
  std::ranges::copy(order, std::ranges::copy(dense.values<double>(), values).out);
  const double largest =
      single ? std::numeric_limits<float>::max() : std::numeric_limits<double>::max();
  for (Index i = 0; i < side; ++i) {
    double& pivot = values[i * side + i];
    pivot = 1 / pivot;
    if (!(std::abs(pivot) <= largest)) throw NeedsSerial{"a divisor is singular"};
  }
  return as_class(table, single, false);
}

}  // namespace detail

/// Of a triangular matrix.
inline Value triangular_factors(const Value& a) { return detail::packed(a, {}, is_single(a)); }

/// Of a square one: L below the diagonal, U on and above it, and the order of the rows, from 1.
inline Value lu_factors(const Value& a) {
  const Value square = detail::dense_doubles(a);
  if (count_of(square) == 0 || long_extent(square, 0) != long_extent(square, 1))
    throw NeedsSerial{"a divisor is empty, or not square as its size usually is"};
  // Below this the host warns, and has a method of its own.
  const double epsilon =
      is_single(a) ? std::numeric_limits<float>::epsilon() : std::numeric_limits<double>::epsilon();
  if (!(number(call("rcond", {square})) >= epsilon))
    throw NeedsSerial{"a divisor is singular to machine precision"};
  const Values parts = results_of("lu", {square, text("vector")}, 3);
  return detail::packed(call("plus", {call("tril", {parts[0], Value(-1)}), parts[1]}),
                        parts[2].values<double>(), is_single(a));
}

/// For a matrix of any shape: `left`, the factors of the square `left * a * right`, and `right`.
/// With more equations than unknowns that gives least squares. With fewer, `right` spans the
/// solutions that the host picks.
inline std::tuple<Value, Value, Value> projected_factors(const Value& a) {
  const Value matrix = detail::dense_doubles(a);
  const Index rows = long_extent(matrix, 0);
  const Index columns = long_extent(matrix, 1);
  const Value identity = call("full", {call("eye", {Value(std::min(rows, columns))})});
  const auto basis_of = [](const Value& tall) { return results_of("qr", {tall, Value(0)}, 2)[0]; };
  const Value left = rows > columns ? call("transpose", {basis_of(matrix)}) : identity;
  const Value right = rows < columns ? basis_of(call("mldivide", {matrix, identity})) : identity;
  const Value square = call("mtimes", {left, call("mtimes", {matrix, right})});
  return {left, lu_factors(as_class(square, is_single(a), false)), right};
}

}  // namespace scfree::mex
