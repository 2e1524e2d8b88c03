// What the first lines of a list say: its comments, titles, separator and header.
#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/graph/list_fields.hpp"
#include "io/table/table_options.hpp"

namespace scfree::io {

using ListRow = std::vector<std::string>;

struct ListLayout {
  LineScanner body;  ///< Of the lines after the titles and the header.
  ListDialect dialect{};
  std::vector<std::string> comments{};  ///< The lines of that kind above the first row.
  int titles = 0;
  ListRow header{};  ///< Empty if there is none.
  bool header_is_comment = false;
  std::vector<ListRow> sample{};  ///< The first rows of `body`.
  std::string first_row{};        ///< As the file has it.
  std::int64_t header_line = 0;
  std::int64_t first_row_line = 0;

  const InputFile& file() const { return body.file(); }
};

enum class ListOf { edges, vertices };

/// Reads the top of the lines after the scanner's. Unless `options` say, the first row is a header
/// if it has a word for a known column, or names above numbers.
ListLayout read_list_layout(const LineScanner& scanner, ListOf kind, const TextOptions& options);

/// The place of the first of `names` that is one of `choices`, in any case and perhaps followed by
/// "id"; or -1.
int find_column(const ListRow& names, std::initializer_list<std::string_view> choices);
int source_column(const ListRow& names);
int target_column(const ListRow& names);
int weight_column(const ListRow& names);
int vertex_column(const ListRow& names);
bool names_both_ends(const ListRow& names);
/// pandas and R write their row numbers first, under no name.
bool has_unnamed_first(const ListRow& names);

/// Cuts the scanner's line into `fields`, and returns false if it is no row. Refuses a broken
/// quote.
bool split_row(const LineScanner& line, ListDialect dialect, Fields& fields);
/// Among names, refuses a comment that could as well be a row of any given `width`, as "#tag,ann"
/// can.
void check_comment(const LineScanner& line, ListDialect dialect, std::optional<std::size_t> width,
                   const TextOptions& options);

}  // namespace scfree::io
