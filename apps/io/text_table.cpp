#include "io/text_table.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include "io/cell.hpp"
#include "io/plain_cell.hpp"
#include "io/row_index.hpp"
#include "io/split_over_threads.hpp"
#include "io/table_messages.hpp"
#include "io/text_census.hpp"
#include "io/text_layout.hpp"

namespace scfree::io {
namespace {

enum class Use { table, grid };

class TextTable final : public TableReader {
 public:
  TextTable(TextFile text, const TableOptions& options, Use use)
      : layout_(detect_layout(text)),
        file_(std::move(text.file)),
        picked_(select_columns(file_, layout_.columns, {}, options).data),
        notes_(layout_.notes) {
    TextCensus census = take_census(file_, layout_, options.threads);
    if (options.columns.empty()) keep_numeric_columns(census);
    if (use == Use::grid) {
      check_grid(census);
      note_grid_losses(census, text.start);
    } else {
      check_cells(file_, layout_, census, picked_,
                  options.drop_missing ? MissingCells::pass : MissingCells::fail);
    }
    // With one column, a blank line is also how an empty cell is written.
    if (use == Use::grid || layout_.columns.count == 1) note_blank_lines(census);
    notes_.insert(notes_.end(), census.notes.begin(), census.notes.end());
    blocks_ = std::move(census.blocks);

    drops_rows_ = std::any_of(picked_.begin(), picked_.end(), [&](std::size_t column) {
      return !census.columns[column].is_complete();
    });
    kept_ = RowIndex(count_kept_rows(options.threads));
    if (kept_.rows() == 0) file_.fail(all_rows_dropped);
    if (drops_rows_) {
      notes_.push_back(file_.message(dropped_rows_note(kept_.rows(), census.rows)));
    }
  }

  std::int64_t rows() const override { return kept_.rows(); }
  std::vector<std::string> column_names() const override { return layout_.columns.names(picked_); }
  bool holds_f32() const override { return false; }
  std::vector<std::string> notes() const override { return notes_; }

  std::int64_t line_of(std::int64_t row) const override {
    const std::int64_t block = kept_.block_of(row);
    RecordReader reader(file_, layout_.separator, blocks_[block].start);
    for (std::int64_t next = kept_.rows_before(block); next <= row; ++next) next_kept_row(reader);
    return reader.position().line;
  }

  void read(std::int64_t first_row, std::span<float> values) const override {
    read_range(first_row, values);
  }
  void read(std::int64_t first_row, std::span<double> values) const override {
    read_range(first_row, values);
  }

 private:
  void note_left_out(std::string_view kind, const std::vector<std::string>& names) {
    if (names.empty()) return;
    notes_.push_back(
        file_.message(fmt::format("left out the {} column{} {}", kind, names.size() == 1 ? "" : "s",
                                  fmt::join(names, ", "))));
  }

  void keep_numeric_columns(const TextCensus& census) {
    const ColumnNames& columns = layout_.columns;
    std::vector<std::string> text;
    std::vector<std::string> empty;
    picked_.clear();
    for (std::size_t column = 0; column < columns.count; ++column) {
      const std::string label =
          columns.is_named(column) ? quote(columns.name(column)) : std::to_string(column + 1);
      if (census.columns[column].is_empty()) {
        empty.push_back(label);
      } else if (column == 0 && layout_.has_index) {
        notes_.push_back(file_.message("left out column 1, an unnamed index of the rows"));
      } else if (census.columns[column].is_text()) {
        text.push_back(label);
      } else {
        picked_.push_back(column);
      }
    }
    if (picked_.empty()) file_.fail("no column holds numbers: each is text, empty or an index");
    note_left_out("text", text);
    note_left_out("empty", empty);
  }

  /// Labels and margins may stand beside a grid. Inside it they are faults, as is a name over
  /// nothing.
  void check_grid(const TextCensus& census) const {
    std::vector<std::size_t> checked;
    for (std::size_t column = 0; column < layout_.columns.count; ++column) {
      const bool is_inside = column >= picked_.front() && column <= picked_.back();
      if (is_inside || (layout_.columns.is_named(column) && census.columns[column].is_empty())) {
        checked.push_back(column);
      }
    }
    check_cells(file_, layout_, census, checked, MissingCells::fail_without_flags);
  }

  /// Notes what a table skips in silence. `start` is the offset of the file's first line.
  void note_grid_losses(const TextCensus& census, std::int64_t start) {
    RecordReader top(file_, layout_.separator, layout_.first_row);
    if (top.next() && top.cells().size() > layout_.columns.count &&
        layout_.columns.header.empty()) {
      notes_.push_back(file_.message("left out the empty cells at the ends of the rows"));
    }
    // In a list of values, any stray word at the top passes for a name. Ours is "x0".
    const std::vector<std::string>& header = layout_.columns.header;
    const std::string header_note = file_.message(layout_.model_line, read_as_header);
    const bool is_lone_name = header.size() == 1 && header.front() != "x0";
    if ((is_lone_name || std::ranges::any_of(header, starts_as_number)) &&
        std::ranges::count(notes_, header_note) == 0) {
      notes_.push_back(header_note);
    }
    RecordReader above(file_, layout_.separator, {start}, layout_.first_row.offset);
    while (above.next()) continue;
    if (const std::int64_t rows = above.empty_rows() + census.empty_rows; rows > 0) {
      notes_.push_back(file_.message("skipped " + count_of(rows, "row") + " of empty cells"));
    }
  }

  void note_blank_lines(const TextCensus& census) {
    if (census.first_blank_line == 0 || census.first_blank_line > census.last_row_line) return;
    notes_.push_back(file_.message(census.first_blank_line,
                                   "skipped this blank line, and any others among the rows"));
  }

  /// Moves to a row that the census saw, and returns whether it is kept.
  bool next_row(RecordReader& reader) const {
    if (!reader.next() || reader.cells().size() < layout_.columns.count) file_.fail(file_changed);
    const auto is_absent_in = [&](std::size_t column) {
      return is_absent(classify_padded(reader.cells()[column]));
    };
    return !drops_rows_ || std::none_of(picked_.begin(), picked_.end(), is_absent_in);
  }

  void next_kept_row(RecordReader& reader) const {
    while (!next_row(reader)) continue;
  }

  /// How many rows of each block are kept.
  std::vector<std::int64_t> count_kept_rows(int threads) const {
    std::vector<std::int64_t> counts(blocks_.size());
    std::ranges::transform(blocks_, counts.begin(), &TextBlock::rows);
    if (!drops_rows_ || blocks_.empty()) return counts;
    split_over_threads(std::ssize(blocks_), threads, [&](std::int64_t begin, std::int64_t end) {
      RecordReader reader(file_, layout_.separator, blocks_[begin].start);
      for (std::int64_t index = begin; index < end; ++index) {
        for (std::int64_t row = 0; row < blocks_[index].rows; ++row) {
          if (!next_row(reader)) --counts[index];
        }
      }
    });
    return counts;
  }

  [[noreturn]] void refuse_infinite(const RecordReader& reader, std::size_t column) const {
    const std::string_view cell = reader.cells()[column];
    // The census saw a finite double here.
    if (!is_number(classify(cell))) file_.fail(file_changed);
    file_.fail(reader.position().line, fmt::format("{} is {}, {}", layout_.columns.describe(column),
                                                   quote(cell), overflow_advice));
  }

  template <class T>
  void read_range(std::int64_t first_row, std::span<T> values) const {
    check_range(first_row, std::ssize(values), rows(), std::ssize(picked_));
    if (values.empty()) return;
    const std::int64_t block = kept_.block_of(first_row);
    RecordReader reader(file_, layout_.separator, blocks_[block].start);
    for (std::int64_t row = kept_.rows_before(block); row < first_row; ++row) next_kept_row(reader);
    for (auto value = values.begin(); value != values.end();) {
      next_kept_row(reader);
      for (const std::size_t column : picked_) {
        *value = parse_padded<T>(reader.cells()[column]);
        if (!std::isfinite(*value++)) refuse_infinite(reader, column);
      }
    }
  }

  TextLayout layout_;
  InputFile file_;
  std::vector<std::size_t> picked_;
  std::vector<std::string> notes_;
  std::vector<TextBlock> blocks_;
  bool drops_rows_ = false;
  RowIndex kept_;
};

}  // namespace

std::unique_ptr<TableReader> open_text_table(TextFile text, const TableOptions& options) {
  return std::make_unique<TextTable>(std::move(text), options, Use::table);
}

std::unique_ptr<TableReader> open_text_table_of_grid(TextFile text, int threads) {
  TableOptions options;
  options.threads = threads;
  return std::make_unique<TextTable>(std::move(text), options, Use::grid);
}

}  // namespace scfree::io
