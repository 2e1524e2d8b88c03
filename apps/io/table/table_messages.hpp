#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include <fmt/core.h>

#include <scfree/error.hpp>

// What several readers say, so that they say it alike.

namespace scfree::io {

inline constexpr std::string_view missing_advice = "fill it in, or pass --missing drop";
inline constexpr std::string_view overflow_advice =
    "which is too large for f32; pass --precision f64";
inline constexpr std::string_view file_changed = "the file changed while it was read";
inline constexpr std::string_view read_as_header =
    "read this line as a header, not as a row; see --header";
inline constexpr std::string_view writer_closed =
    "it is already committed, or a write to it failed";
inline constexpr std::string_view all_rows_dropped =
    "every row has an empty or non-finite cell; pick complete columns with --columns";

/// "1 row", "2 rows".
inline std::string count_of(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

inline std::string dropped_rows_note(std::int64_t kept, std::int64_t all) {
  return fmt::format("dropped {} of {} with an empty or non-finite cell", all - kept,
                     count_of(all, "row"));
}

inline std::string ignored_bytes_note(std::int64_t bytes, std::string_view after) {
  return fmt::format("ignored {} after the {}", count_of(bytes, "byte"), after);
}

/// Throws `InputError` unless an example of `extents`, each at least 1, is small enough for every
/// count of its bytes to fit in 64 bits. `size` is the value of `--generate`.
inline void check_example_size(std::span<const std::int64_t> extents, std::string_view size) {
  std::int64_t room = std::int64_t{1} << 56;
  for (const std::int64_t extent : extents) room /= extent;
  if (room > 0) return;
  throw InputError(fmt::format("--generate {} is too large; the most is 2^56 values", size));
}

/// Throws `Error` unless a caller's `size` values are whole rows of the table from `first_row`.
inline void check_range(std::int64_t first_row, std::int64_t size, std::int64_t rows,
                        std::int64_t columns) {
  if (first_row >= 0 && size % columns == 0 && size / columns <= rows - first_row) return;
  throw Error(fmt::format("{} from row {} are not whole rows of a table of {} x {}",
                          count_of(size, "value"), first_row, rows, columns));
}

}  // namespace scfree::io
