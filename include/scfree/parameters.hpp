// The kinds of parameter that a loop's function takes. Any other type is a plain value, the same
// for every element. The macros that declare a function also know `Constant<int>`, a value that
// devices compile in; the `Field` of sweep.hpp; and the `Ends`, `Add` and `Into` of
// mesh_loops.hpp.
#pragma once

#include <scfree/detail/accessors.hpp>
#include <scfree/detail/operations.hpp>

namespace scfree {

/// The element's row of an input array: `point[j]`, `columns(point)`.
template <class T>
using In = detail::Row<const T, detail::Scalar>;

/// The element's row of an output array. It starts as zeros: `label[0] = 7`.
template <class T>
using Out = detail::Row<T, detail::Scalar>;

/// The element's row of an array that the loop updates in place: `y[0] += a * x[0]`.
template <class T>
using InOut = detail::UpdatedRow<T, detail::Scalar>;

/// An array that every element may read: `at(table, row, column)`, `rows(table)`, `columns(table)`.
template <class T>
using Table = detail::TableView<T>;

/// A reduction object with an operation from `SCFREE_OPERATION`: `emit(object, key, value)`.
template <class Operation>
using Reduce = detail::Totals<Operation, detail::Scalar>;

/// Sums of emitted `T` values. The totals are `double`, `std::int64_t` or `std::uint64_t`.
template <class T>
using Sum = Reduce<detail::SumOperation<T>>;

/// The least of the emitted values; NaN is ignored.
template <class T>
using Min = Reduce<detail::MinOperation<T>>;

/// The greatest of the emitted values; NaN is ignored.
template <class T>
using Max = Reduce<detail::MaxOperation<T>>;

}  // namespace scfree
