#include "io/binary/picks.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>

#include <fmt/core.h>

namespace scfree::io {
namespace {

std::vector<Pick> elements_of(const TableSchema& schema, std::span<const std::size_t> columns) {
  std::vector<Pick> picks;
  for (const std::size_t column : columns) {
    if (picks.size() + schema.width_of(column) > max_table_columns) {
      schema.file->fail(fmt::format("a row has more than {} numbers; pick fewer with --columns",
                                    max_table_columns));
    }
    for (std::int64_t element = 0; element < schema.width_of(column); ++element)
      picks.push_back({column, element});
  }
  return picks;
}

/// The numbers that `name_of` calls `names`.
std::vector<Pick> find_elements(const TableSchema& schema, const std::vector<std::string>& names) {
  std::vector<std::size_t> columns(schema.columns.count);
  std::iota(columns.begin(), columns.end(), 0);
  const std::vector<Pick> all = elements_of(schema, columns);
  ColumnNames elements{all.size(), {}};
  for (const Pick pick : all) elements.header.push_back(name_of(schema, pick));
  std::vector<Pick> found;
  for (const std::size_t index : select_columns(*schema.file, elements, {}, {.names = names}).data)
    found.push_back(all[index]);
  return found;
}

void check_contents(const TableSchema& schema, const Picks& picks) {
  for (const Pick pick : picks.data) {
    const Content content = schema.contents[pick.column];
    const char* const held = content == Content::text     ? "text"
                             : content == Content::times  ? "dates or times"
                             : content == Content::nested ? "nested values"
                                                          : nullptr;
    if (held == nullptr) continue;
    schema.file->fail(fmt::format("{} holds {}; pick other columns, or save it as numbers",
                                  schema.columns.describe(pick.column), held));
  }
  if (picks.id &&
      (schema.contents[*picks.id] == Content::nested || schema.list_length(*picks.id) > 0)) {
    schema.file->fail(fmt::format("--id takes a column of single values, but {} holds nested ones",
                                  schema.columns.describe(*picks.id)));
  }
}

}  // namespace

Picks resolve_picks(const TableSchema& schema, const TableOptions& options) {
  Picks picks;
  const bool has_lists = std::ranges::any_of(schema.list_lengths, std::identity());
  if (options.names.empty() || !has_lists) {
    Selection selection = select_columns(*schema.file, schema.columns, schema.contents, options);
    picks = {elements_of(schema, selection.data), selection.id, std::move(selection.notes)};
  } else {
    picks.data = find_elements(schema, options.names);
    picks.id = select_columns(*schema.file, schema.columns, {},
                              {.exclude = options.exclude, .id = options.id})
                   .id;
  }
  if (!schema.contents.empty()) check_contents(schema, picks);
  return picks;
}

std::string name_of(const TableSchema& schema, Pick pick) {
  const std::string name = schema.columns.name(pick.column);
  return schema.list_length(pick.column) > 0 ? fmt::format("{}[{}]", name, pick.element) : name;
}

}  // namespace scfree::io
