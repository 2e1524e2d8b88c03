// A first line of numbers may be a header: of years, wavelengths, or pandas' column numbers.
#pragma once

#include <cstddef>
#include <vector>

#include "io/text/record_reader.hpp"
#include "io/text/text_layout.hpp"

namespace scfree::io {

/// Whether the next of `rows` has a pattern in its `numeric` columns that labels have, and that
/// none of the `count_below` after it has.
bool could_be_numeric_header(RecordReader& rows, std::size_t count_below,
                             const std::vector<bool>& numeric, TextUse use);

}  // namespace scfree::io
