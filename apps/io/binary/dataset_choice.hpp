#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "io/file/input_file.hpp"

namespace scfree::io {

/// The position among `names` of `wanted`, the value of `--dataset`, or if that is empty of the
/// only one. Throws `InputError`, which lists them, unless there is exactly one such.
std::size_t choose_dataset(const InputFile& file, std::span<const std::string> names,
                           std::string_view wanted);

/// Throws `InputError` unless `wanted` is empty, for a format that has no arrays to choose from.
void refuse_dataset(const InputFile& file, std::string_view wanted);

}  // namespace scfree::io
