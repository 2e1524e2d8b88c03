#pragma once

#include <memory>
#include <string_view>

#include "io/table/table_reader.hpp"

namespace scfree::io {

constexpr int generated_blobs = 8;

/// An example table of `size`, spelled "1000000x3": bell-shaped blobs of unit variance, with
/// centres between -10 and 10. Its values depend on the size alone. Throws `InputError`.
std::unique_ptr<TableReader> generate_table(std::string_view size);

}  // namespace scfree::io
