#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>

namespace scfree::io {

/// Throws `InputError` unless `write_table` could write `path`: a known extension, in a folder
/// that exists and is writable. Drivers call it before they compute.
void check_table_output(const std::filesystem::path& path);

/// Writes `values`, row by row, with a column for each name, in the format that the extension
/// picks. The file appears whole or not at all. A one-column table of integers is a 1-D `.npy`.
/// `T` is `std::int32_t`, `float` or `double`.
template <class T>
void write_table(const std::filesystem::path& path, std::span<const std::string> column_names,
                 std::span<const T> values);

}  // namespace scfree::io
