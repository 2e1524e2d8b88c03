#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "io/array_layout.hpp"
#include "io/input_file.hpp"

namespace scfree::io {

/// Whether `file` starts as a `.npy` file does.
bool is_npy(const InputFile& file);

/// Reads a header of version 1 to 3, for an array of any number of dimensions. Throws
/// `InputError` unless the elements are real numbers and the file holds them all.
ArrayLayout read_npy_header(const InputFile& file);

/// What the user should know about an array with no extent of 0 that `file` holds whole.
std::vector<std::string> array_notes(const InputFile& file, const ArrayLayout& layout);

/// The bytes that come before the elements of a C-order array.
std::string format_npy_header(ElementType type, std::span<const std::int64_t> shape);

}  // namespace scfree::io
