#include "io/column_selection.hpp"

#include <algorithm>
#include <charconv>
#include <numeric>
#include <optional>

#include <fmt/format.h>

#include "io/text_encoding.hpp"

namespace scfree::io {
namespace {

/// Columns as the user counts them: from 1, with both ends included.
struct Range {
  std::size_t first;
  std::size_t last;
};

std::string_view trim(std::string_view text) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  while (text.ends_with(' ')) text.remove_suffix(1);
  return text;
}

std::optional<std::size_t> parse_position(std::string_view text) {
  std::size_t position = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), position);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return position;
}

std::optional<Range> parse_range(std::string_view item) {
  const std::size_t dash = item.find('-');
  const auto first = parse_position(trim(item.substr(0, dash)));
  const auto last = dash == item.npos ? first : parse_position(trim(item.substr(dash + 1)));
  if (!first || !last) return std::nullopt;
  return Range{*first, *last};
}

std::string list_names(const ColumnNames& columns) {
  constexpr std::size_t most_listed = 20;
  std::vector<std::string> listed;
  listed.reserve(most_listed);
  for (std::size_t column = 0; column < std::min(columns.count, most_listed); ++column) {
    listed.push_back(quote(columns.name(column)));
  }
  if (columns.count > most_listed) listed.emplace_back("...");
  return fmt::to_string(fmt::join(listed, ", "));
}

/// A position wins over a name that is a number, unless the file has no such position.
Range resolve(const InputFile& file, const ColumnNames& columns, std::string_view item) {
  if (item.empty()) file.fail("--columns has an empty item; write it as 1-4,7 or as names");
  const auto range = parse_range(item);
  if (range && range->first >= 1 && range->first <= range->last && range->last <= columns.count) {
    return *range;
  }

  const auto& header = columns.header;
  if (const auto match = std::find(header.begin(), header.end(), item); match != header.end()) {
    if (std::find(match + 1, header.end(), item) != header.end()) {
      file.fail(fmt::format("several columns are named {}; pick one by number", quote(item)));
    }
    const std::size_t position = match - header.begin() + 1;
    return {position, position};
  }

  if (range && range->first > range->last) {
    file.fail(fmt::format("--columns {} runs backwards; put the lower number first", item));
  }
  if (range) {
    file.fail(fmt::format("--columns asks for {}, but the columns are numbered 1 to {}", item,
                          columns.count));
  }
  if (header.empty()) {
    file.fail(fmt::format("--columns asks for {}, but the file has no header; use numbers, 1 to {}",
                          quote(item), columns.count));
  }
  file.fail(
      fmt::format("no column is named {}; the columns are {}", quote(item), list_names(columns)));
}

}  // namespace

std::string ColumnNames::name(std::size_t column) const {
  return is_named(column) ? header[column] : fmt::format("column {}", column + 1);
}

std::vector<std::string> ColumnNames::names(std::span<const std::size_t> columns) const {
  std::vector<std::string> result;
  result.reserve(columns.size());
  for (const std::size_t column : columns) result.push_back(name(column));
  return result;
}

std::string ColumnNames::describe(std::size_t column) const {
  return is_named(column) ? "column " + quote(header[column]) : name(column);
}

std::vector<std::size_t> select_columns(const InputFile& file, const ColumnNames& columns,
                                        std::string_view list) {
  std::vector<std::size_t> picked;
  if (list.empty()) {
    picked.resize(columns.count);
    std::iota(picked.begin(), picked.end(), std::size_t{0});
    return picked;
  }

  std::vector<bool> taken(columns.count);
  for (std::size_t begin = 0; begin <= list.size();) {
    const std::size_t end = std::min(list.find(',', begin), list.size());
    const Range range = resolve(file, columns, trim(list.substr(begin, end - begin)));
    for (std::size_t column = range.first - 1; column < range.last; ++column) {
      if (taken[column]) {
        file.fail(fmt::format("--columns picks {} twice", columns.describe(column)));
      }
      taken[column] = true;
      picked.push_back(column);
    }
    begin = end + 1;
  }
  return picked;
}

}  // namespace scfree::io
