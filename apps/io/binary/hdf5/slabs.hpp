#pragma once

#include <memory>

#include "io/binary/hdf5/dataset.hpp"

namespace scfree::io::hdf5 {

/// The elements of `dataset` as `memory_type`, in C order; of its transpose if `is_transposed`.
/// It decodes slabs, which are whole chunks deep and reach across all other axes, and keeps one
/// for each of `threads`. Empty for a dataset with no axes or no elements. Throws `InputError` if a
/// slab would be too large.
ReadBytes read_in_slabs(std::shared_ptr<const Dataset> dataset, Handle memory_type,
                        bool is_transposed, int threads);

/// The rows that are worth reading at once: whole chunks along `axis`, and not too few bytes.
std::int64_t slab_rows(const Dataset& dataset, std::size_t axis, std::int64_t row_bytes);

}  // namespace scfree::io::hdf5
