// From the statistics to the one way of reading a table's cells, or to the first cell at fault.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/text/column_statistics.hpp"

namespace scfree::io {

/// Statistics say only that a column has some kind of cell. These read the file again to name
/// one.
class CellChecks {
 public:
  CellChecks(const TextFile& text, const TextLayout& layout, const TextStatistics& statistics,
             TextUse use)
      : text_(text), layout_(layout), statistics_(statistics), use_(use) {}

  /// Throws `InputError` unless the cells of each of `columns` are finite numbers in one unit.
  void check_numbers(std::span<const std::size_t> columns, bool may_be_absent) const;

  /// Either mark may separate thousands. Throws `InputError` if `columns` contradict each other or
  /// the mark that is `given`, or leave a doubt. Adds to `notes` where one column decides for
  /// another.
  char decimal_mark(std::span<const std::size_t> columns, std::optional<char> given,
                    std::vector<std::string>& notes) const;

  /// Throws `InputError` for a cell that does not decode.
  void check_ids(std::size_t column) const;

 private:
  struct FoundCell {
    std::int64_t line = 0;
    std::size_t column = 0;
    std::string text;
  };

  Traits traits_in(std::span<const std::size_t> columns) const;
  std::optional<FoundCell> find(std::span<const std::size_t> columns,
                                const std::function<bool(std::string_view)>& is_wanted) const;
  FoundCell first_with(std::span<const std::size_t> columns, Traits any) const;
  void check_one_unit(std::size_t column) const;
  void check_certain(std::size_t column, const trait::Mark& mark, bool is_proven) const;
  [[noreturn]] void fail_in_doubt(std::span<const std::size_t> columns,
                                  const trait::Mark& mark) const;
  [[noreturn]] void fail_unlike(const FoundCell& one, const FoundCell& other,
                                std::string_view advice) const;
  [[noreturn]] void fail(const FoundCell& cell, std::string_view rest) const;

  const TextFile& text_;
  const TextLayout& layout_;
  const TextStatistics& statistics_;
  TextUse use_;
};

}  // namespace scfree::io
