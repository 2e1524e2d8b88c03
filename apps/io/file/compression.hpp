#pragma once

#include <filesystem>

#include "io/file/input_file.hpp"

namespace scfree::io {

/// The file at `path`; if its content is gzip or zstd, a temporary copy of what that holds. Throws
/// `InputError` as `InputFile` does, and for a stream that is damaged or cut short.
InputFile open_unpacked(const std::filesystem::path& path);

}  // namespace scfree::io
