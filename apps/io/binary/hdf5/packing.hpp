// The attributes by which NetCDF and the CF conventions say what stored numbers mean.
#pragma once

#include "io/binary/hdf5/dataset.hpp"

namespace scfree::io::hdf5 {

/// `stored`, the array of `dataset`, as its attributes mean it: scaled, and with NaN for what is
/// missing. Throws `InputError` for an attribute that makes no sense.
StoredArray unpack(const Dataset& dataset, StoredArray stored);

/// Throws `InputError` if `records` has such attributes, which have no agreed meaning there.
void refuse_packing(const Dataset& records);

}  // namespace scfree::io::hdf5
