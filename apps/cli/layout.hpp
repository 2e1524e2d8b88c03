// Text for people to read.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <scfree/range.hpp>

namespace scfree::cli {

using Line = std::vector<std::string>;

/// Lines up cells in columns: the first `text_columns` to the left, the others to the right.
std::string tabulate(const std::vector<Line>& lines, std::size_t text_columns = 0);

/// A matrix with a column for each of `names`, whose cells `value` gives row by row. `lead` has the
/// cells before them, starting with their headings. Only the first few rows and columns are
/// shown, and then `if_cut` follows.
std::string tabulate_part(std::vector<Line> lead, std::span<const std::string> names,
                          const std::function<std::string(std::size_t place)>& value,
                          std::string_view if_cut);

/// With six digits, or far from the origin as many as show a hundredth of `spread`.
template <class T>
std::string coordinate(T value, double spread);

/// "1,234,567".
std::string grouped(Index count);
/// "1 row", "2,000 rows".
std::string counted(Index count, std::string_view noun);
/// "seeding", or as the second of five runs, with `run` 1, "run 2/5: seeding".
std::string stage_of_run(std::string_view stage, int run, int runs);
/// "512 B", "1.5 GiB".
std::string byte_size(Index bytes);
/// "12.3 ms", "4.56 s".
std::string duration(double seconds);

}  // namespace scfree::cli
