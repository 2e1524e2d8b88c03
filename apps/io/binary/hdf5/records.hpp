#pragma once

#include <memory>

#include "io/binary/hdf5/dataset.hpp"
#include "io/binary/stored_table.hpp"

namespace scfree::io::hdf5 {

/// A dataset of a compound type, with a column for each member. Throws `InputError` unless it is
/// 1-D.
std::unique_ptr<StoredTable> table_of_records(std::shared_ptr<const Dataset> dataset, int threads);

}  // namespace scfree::io::hdf5
