// Files whose elements lie one after another: .npy and raw floats.
#pragma once

#include <string_view>

#include "io/binary/stored_array.hpp"

namespace scfree::io {

/// The array of a `.npy` file. Where NumPy has saved several to one file, `dataset` counts them
/// from 1. Throws `InputError` if it is empty and more rows follow the first array.
StoredArray open_npy(const SharedFile& file, std::string_view dataset);

/// The array whose `.npy` header starts at `start`, and which may reach to `end`.
StoredArray npy_array_at(const SharedFile& file, std::int64_t start, std::int64_t end);

/// By a `--raw` value such as "f32:3".
StoredArray open_raw(const SharedFile& file, std::string_view raw);

}  // namespace scfree::io
