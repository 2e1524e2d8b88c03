// A table's rows as the solvers take them.
#pragma once

#include <optional>

#include "cli/table_input.hpp"
#include "model/scaling.hpp"

namespace scfree::cli {

template <class T>
struct Points {
  Array<T> values;
  std::optional<model::Scaling> scaling;  ///< With which they are standardized, if they are.
};

/// Names `--standardize` if one column has nearly all the variance. Collective.
template <class T>
void note_unequal_scales(Driver& driver, const Array<T>& points, const TableShape& shape);

/// Reads `table`, which must outlive the result. Unless it is to `standardize`, it notes unequal
/// scales. Collective.
template <class T>
Points<T> read_points(Driver& driver, const io::TableReader& table, const TableShape& shape,
                      bool standardize);

}  // namespace scfree::cli
