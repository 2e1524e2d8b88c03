#include "io/table/column_selection.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <set>

#include <fmt/format.h>

#include "io/file/unicode.hpp"
#include "io/table/column_list.hpp"

namespace scfree::io {
namespace {

/// The words of "customer_id" or "CustomerID", in lower case, each with a blank before and after.
std::string spaced_words(std::string_view name) {
  std::string words = " ";
  unsigned char previous = 0;
  for (const unsigned char letter : name) {
    const bool in_word = std::isalpha(letter) != 0 || letter > '~';
    const bool starts_word = std::isupper(letter) != 0 && std::islower(previous) != 0;
    if ((!in_word || starts_word) && words.back() != ' ') words += ' ';
    if (in_word) words += static_cast<char>(std::tolower(letter));
    previous = letter;
  }
  return words.back() == ' ' ? words : words + ' ';
}

/// "Index" counts only alone, since "heat index" is a measurement; so is "sales to date".
bool names_identifier_or_date(std::string_view name) {
  constexpr std::array whole_names{" index ",      " idx ",      " index level ", " row index ",
                                   " row number ", " rownames ", " rowid ",       " userid ",
                                   " objectid ",   " unnamed "};
  constexpr std::array outer_words{" id ",   " uid ",      " uuid ",     " identifier ",
                                   " date ", " datetime ", " timestamp "};
  const std::string words = spaced_words(name);
  if (name == "#" || std::ranges::count(whole_names, words) > 0) return true;
  return !words.ends_with(" to date ") && std::ranges::any_of(outer_words, [&](const char* word) {
    return words.starts_with(word) || words.ends_with(word);
  });
}

/// Columns that are known only by their places, in a file or in a list such as "embedding[7]", are
/// others if there are more of them.
void refuse_more_numbered(const InputFile& file, const ColumnNames& columns,
                          std::span<const Content> contents, const std::vector<std::size_t>& found,
                          std::vector<bool> is_taken) {
  const auto family_of = [&](std::size_t column) -> std::optional<std::string_view> {
    if (!columns.is_named(column)) return "";
    const std::string_view name = columns.header[column];
    const std::size_t bracket = name.find_last_not_of("0123456789", name.size() - 2);
    if (!name.ends_with(']') || bracket == name.npos || name[bracket] != '[') return std::nullopt;
    return name.substr(0, bracket + 1);
  };
  std::set<std::optional<std::string_view>> families;
  for (const std::size_t column : found) {
    is_taken[column] = true;
    families.insert(family_of(column));
  }
  families.erase(std::nullopt);
  for (std::size_t column = 0; column < columns.count; ++column) {
    const bool is_data = contents.empty() || contents[column] <= Content::integers;
    if (!is_taken[column] && is_data && families.contains(family_of(column)))
      file.fail(
          fmt::format("it has {} beside those that are wanted, which only their places tell apart; "
                      "pick them with --columns",
                      columns.describe(column)));
  }
}

/// Removes the columns that are no data, and says so.
void keep_data(const InputFile& file, const ColumnNames& columns, std::span<const Content> contents,
               const TableOptions& options, Selection& selection) {
  const auto is_identifier = [&](std::size_t column) {
    if (!columns.is_named(column)) return false;
    const std::string& name = columns.header[column];
    // pandas stores integers with gaps as floats, and SQL stores them as decimals.
    const bool may_be = contents[column] == Content::integers ||
                        (contents[column] == Content::numbers && name.ends_with("_id"));
    return may_be && names_identifier_or_date(name) &&
           std::ranges::count(options.known_data, name) == 0;
  };
  const auto leave_out = [&](Content content, std::string_view kind, std::string_view advice) {
    std::vector<std::size_t> left;
    std::erase_if(selection.data, [&](std::size_t column) {
      const bool goes =
          content == Content::integers ? is_identifier(column) : contents[column] == content;
      if (goes) left.push_back(column);
      return goes;
    });
    if (left.empty()) return;
    const std::string labels = abridged(left.size(), [&](std::size_t i) {
      return columns.is_named(left[i]) ? quote(columns.name(left[i])) : std::to_string(left[i] + 1);
    });
    selection.notes.push_back(file.message(fmt::format(
        "left out {}column{} {}{}", kind, left.size() == 1 ? "" : "s", labels, advice)));
  };
  leave_out(Content::row_index, "", ", an unnamed index of the rows");
  leave_out(Content::integers, "the ",
            ", named like an identifier or a date; --columns overrules that");
  leave_out(Content::text, "the text ", "");
  leave_out(Content::empty, "the empty ", "");
  leave_out(Content::named_index, "the index ", "; --columns overrules that");
  leave_out(Content::times, "the date or time ", "");
  leave_out(Content::nested, "the nested ", "");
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

Selection select_columns(const InputFile& file, const ColumnNames& columns,
                         std::span<const Content> contents, const TableOptions& options) {
  Selection selection;
  const auto resolve = [&](std::string_view flag, const std::string& list) {
    return list.empty() ? std::vector<std::size_t>{}
                        : resolve_list(file, columns, flag, list, selection.notes);
  };
  std::vector<bool> is_excluded(columns.count);
  for (const std::size_t column : resolve("--exclude", options.exclude)) is_excluded[column] = true;
  for (const std::size_t column : resolve("--id", options.id)) {
    if (selection.id) file.fail("--id takes one column");
    selection.id = column;
    is_excluded[column] = true;
  }

  const bool is_chosen = !options.names.empty() || !options.columns.empty();
  selection.data = options.names.empty() ? resolve("--columns", options.columns)
                                         : find_columns(file, columns, options.names);
  if (!options.names.empty())
    refuse_more_numbered(file, columns, contents, selection.data, is_excluded);
  for (std::size_t column = 0; !is_chosen && column < columns.count; ++column)
    selection.data.push_back(column);
  std::erase_if(selection.data, [&](std::size_t column) { return is_excluded[column]; });
  if (selection.data.empty()) file.fail("--exclude and --id leave no column");
  if (!is_chosen && !contents.empty()) keep_data(file, columns, contents, options, selection);
  if (selection.data.empty())
    file.fail(
        "no column holds numbers: each is text, empty, an index or an identifier; pick one with "
        "--columns");
  return selection;
}

}  // namespace scfree::io
