#include "io/table/column_list.hpp"

#include <algorithm>
#include <charconv>
#include <optional>
#include <unordered_map>

#include <fmt/format.h>

#include "io/file/text_encoding.hpp"

namespace scfree::io {
namespace {

/// Columns as the user counts them: from 1, with both ends included.
struct Positions {
  std::size_t first;
  std::size_t last;
};

std::string_view without_blanks(std::string_view text) {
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

std::optional<Positions> parse_positions(std::string_view item) {
  const std::size_t dash = item.find('-');
  const auto first = parse_position(without_blanks(item.substr(0, dash)));
  const auto last =
      dash == item.npos ? first : parse_position(without_blanks(item.substr(dash + 1)));
  if (!first || !last) return std::nullopt;
  return Positions{*first, *last};
}

std::vector<std::string_view> items_of(std::string_view list) {
  std::vector<std::string_view> items;
  for (std::size_t begin = 0; begin <= list.size();) {
    const std::size_t end = std::min(list.find(',', begin), list.size());
    items.push_back(without_blanks(list.substr(begin, end - begin)));
    begin = end + 1;
  }
  return items;
}

std::string list_names(const ColumnNames& columns) {
  return abridged(columns.count, [&](std::size_t column) { return quote(columns.name(column)); });
}

class ListResolver {
 public:
  ListResolver(const InputFile& file, const ColumnNames& columns, std::string_view flag)
      : file_(file), columns_(columns), flag_(flag) {}

  bool is_position(std::string_view item) const {
    const auto range = parse_positions(item);
    return range && range->first >= 1 && range->first <= range->last &&
           range->last <= columns_.count;
  }
  bool is_name(std::string_view item) const {
    return !item.empty() && std::ranges::count(columns_.header, item) > 0;
  }

  Positions named(std::string_view item) const {
    if (std::ranges::count(columns_.header, item) > 1)
      file_.fail(fmt::format("several columns are named {}; pick one by number", quote(item)));
    const std::size_t position =
        std::ranges::find(columns_.header, item) - columns_.header.begin() + 1;
    return {position, position};
  }

  void check(std::string_view item) const {
    if (is_position(item) || is_name(item)) return;
    if (item.empty()) fail("has an empty item; write it as 1-4,7 or as names");
    if (const auto range = parse_positions(item)) {
      fail(range->first > range->last
               ? fmt::format("{} runs backwards; put the lower number first", item)
               : fmt::format("asks for {}, but the columns are numbered 1 to {}", item,
                             columns_.count));
    }
    if (columns_.header.empty()) {
      fail(fmt::format("asks for {}, but the file has no header; use numbers, 1 to {}", quote(item),
                       columns_.count));
    }
    file_.fail(fmt::format("no column is named {}; the columns are {}", quote(item),
                           list_names(columns_)));
  }

  [[noreturn]] void fail(std::string_view problem) const {
    file_.fail(fmt::format("{} {}", flag_, problem));
  }

 private:
  const InputFile& file_;
  const ColumnNames& columns_;
  std::string_view flag_;
};

}  // namespace

std::vector<std::size_t> resolve_list(const InputFile& file, const ColumnNames& columns,
                                      std::string_view flag, std::string_view list,
                                      std::vector<std::string>& notes) {
  const ListResolver resolver(file, columns, flag);
  const auto is_name = std::bind_front(&ListResolver::is_name, resolver);
  // One name may have commas of its own.
  const std::vector<std::string_view> items = is_name(list) ? std::vector{list} : items_of(list);
  for (const std::string_view item : items) resolver.check(item);
  const bool by_position =
      std::ranges::all_of(items, std::bind_front(&ListResolver::is_position, resolver));
  const bool by_name = std::ranges::all_of(items, is_name);
  if (!by_position && !by_name) resolver.fail("mixes names and numbers; use the one or the other");

  std::vector<std::size_t> picked;
  std::vector<bool> taken(columns.count);
  for (const std::string_view item : items) {
    const Positions range =
        by_position ? parse_positions(item).value_or(Positions{}) : resolver.named(item);
    for (std::size_t column = range.first - 1; column < range.last; ++column) {
      if (taken[column]) resolver.fail(fmt::format("picks {} twice", columns.describe(column)));
      taken[column] = true;
      picked.push_back(column);
    }
  }
  if (by_position && by_name && !std::ranges::equal(columns.names(picked), items)) {
    notes.push_back(file.message(fmt::format(
        "{} counts columns from 1, so it means those named {}", flag,
        abridged(picked.size(), [&](std::size_t i) { return quote(columns.name(picked[i])); }))));
  }
  return picked;
}

std::vector<std::size_t> find_columns(const InputFile& file, const ColumnNames& columns,
                                      std::span<const std::string> names) {
  std::unordered_map<std::string, std::vector<std::size_t>> unused;
  for (std::size_t column = columns.count; column-- > 0;)
    unused[columns.name(column)].push_back(column);
  std::vector<std::size_t> found;
  for (const std::string& name : names) {
    std::vector<std::size_t>& candidates = unused[name];
    if (candidates.empty()) {
      file.fail(fmt::format(
          "it lacks the column {}, and has {}; rename them, or give their order with --columns",
          quote(name), list_names(columns)));
    }
    if (candidates.size() > 1 && name.find(replacement_character) != name.npos)
      file.fail(fmt::format("several columns show as {}; {}", quote(name), encoding_advice));
    found.push_back(candidates.back());
    candidates.pop_back();
  }
  for (const std::string& name : names) {
    if (!unused[name].empty())
      file.fail(fmt::format("too many columns are named {}; give their order with --columns",
                            quote(name)));
  }
  return found;
}

std::string abridged(std::size_t count, const std::function<std::string(std::size_t)>& item) {
  constexpr std::size_t max_listed = 20;
  std::string text;
  for (std::size_t i = 0; i < std::min(count, max_listed); ++i)
    text += (i > 0 ? ", " : "") + item(i);
  return count > max_listed ? fmt::format("{} and {} more", text, count - max_listed) : text;
}

}  // namespace scfree::io
