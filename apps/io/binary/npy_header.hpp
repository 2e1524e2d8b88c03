#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "io/binary/array_layout.hpp"
#include "io/file/input_file.hpp"

namespace scfree::io {

inline constexpr std::string_view lacks_npy_signature =
    "this is not a .npy file: it lacks NumPy's signature";

/// Whether a `.npy` header starts at the offset `start`.
bool is_npy(const InputFile& file, std::int64_t start = 0);

/// Reads a header of version 1 to 3 at `start`, for an array of any number of dimensions. Throws
/// `InputError` unless the elements are real numbers and all lie before the offset `end`.
ArrayLayout read_npy_header(const InputFile& file, std::int64_t start, std::int64_t end);

/// The bytes that come before the elements of a C-order array.
std::string format_npy_header(ElementType type, std::span<const std::int64_t> shape);

}  // namespace scfree::io
