#include <algorithm>
#include <utility>

#include "io/grid/basic_grid.hpp"
#include "io/grid/grid_formats.hpp"
#include "io/text/text_table.hpp"

namespace scfree::io {
namespace {

/// Cuts runs of cells out of a table, which delivers only whole rows.
struct TableCells {
  std::unique_ptr<TableReader> table;
  std::int64_t columns;

  template <class T>
  void read(std::int64_t cell, std::span<T> values) const {
    while (!values.empty()) {
      const std::int64_t column = cell % columns;
      std::int64_t count = std::ssize(values) / columns * columns;
      if (column == 0 && count > 0) {
        table->read(cell / columns, values.first(count));
      } else {
        std::vector<T> row(columns);
        table->read(cell / columns, std::span(row));
        count = std::min(columns - column, std::ssize(values));
        std::copy_n(row.begin() + column, count, values.begin());
      }
      cell += count;
      values = values.subspan(count);
    }
  }
};

}  // namespace

std::unique_ptr<GridReader> open_text_grid(TextFile text, int threads, const TextOptions& options) {
  std::unique_ptr<TableReader> table =
      open_text_table(std::move(text), {.threads = threads, .text = options}, TextUse::grid);
  const std::int64_t columns = std::ssize(table->column_names());
  GridFacts facts{.extents = {table->rows(), columns}, .notes = table->notes()};
  return make_grid(std::move(facts), TableCells{std::move(table), columns});
}

}  // namespace scfree::io
