// Text for people to read.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <scfree/range.hpp>

namespace scfree::cli {

using Line = std::vector<std::string>;

/// Lines up cells in columns: the first `text_columns` to the left, the others to the right.
std::string tabulate(const std::vector<Line>& lines, std::size_t text_columns = 0);

/// "1,234,567".
std::string grouped(Index count);
/// "1 row", "2,000 rows".
std::string counted(Index count, std::string_view noun);
/// "512 B", "1.5 GiB".
std::string byte_size(Index bytes);
/// "12.3 ms", "4.56 s".
std::string duration(double seconds);

}  // namespace scfree::cli
