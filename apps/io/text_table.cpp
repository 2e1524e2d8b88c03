#include "io/text_table.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include <fmt/format.h>

#include "io/cell.hpp"
#include "io/split_over_threads.hpp"
#include "io/table_messages.hpp"
#include "io/text_census.hpp"
#include "io/text_layout.hpp"

namespace scfree::io {
namespace {

class TextTable final : public TableReader {
 public:
  TextTable(TextFile text, const TableOptions& options)
      : layout_(detect_layout(text)),
        file_(std::move(text.file)),
        threads_(options.threads),
        picked_(select_columns(file_, layout_.columns, options.columns)),
        notes_(layout_.notes) {
    TextCensus census = take_census(file_, layout_);
    if (options.columns.empty()) keep_numeric_columns(census);
    check_cells(file_, layout_, census, picked_, options.drop_missing);
    notes_.insert(notes_.end(), census.notes.begin(), census.notes.end());
    blocks_ = std::move(census.blocks);

    drops_rows_ = std::any_of(picked_.begin(), picked_.end(), [&](std::size_t column) {
      return !census.columns[column].is_complete();
    });
    count_rows();
    if (rows_before_.back() == 0) file_.fail(all_rows_dropped);
    if (drops_rows_) {
      notes_.push_back(file_.message(dropped_rows_note(rows_before_.back(), census.rows)));
    }
  }

  std::int64_t rows() const override { return rows_before_.back(); }
  std::vector<std::string> column_names() const override { return layout_.columns.names(picked_); }
  bool holds_f32() const override { return false; }
  std::vector<std::string> notes() const override { return notes_; }

  void read(std::span<float> values) override { read_blocks(values); }
  void read(std::span<double> values) override { read_blocks(values); }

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

  [[noreturn]] void fail_changed() const { file_.fail("the file changed while it was read"); }

  /// Calls `visit(reader)` at each row of a block that is not dropped.
  template <class Visit>
  void for_kept_rows(const TextBlock& block, const Visit& visit) const {
    RecordReader reader(file_, layout_.separator, block.start);
    const auto is_absent_in = [&](std::size_t column) {
      return is_absent(classify(reader.cells()[column]));
    };
    for (std::int64_t row = 0; row < block.rows; ++row) {
      if (!reader.next() || reader.cells().size() < layout_.columns.count) fail_changed();
      if (!drops_rows_ || std::none_of(picked_.begin(), picked_.end(), is_absent_in)) visit(reader);
    }
  }

  std::int64_t kept_rows(const TextBlock& block) const {
    if (!drops_rows_) return block.rows;
    std::int64_t kept = 0;
    for_kept_rows(block, [&](const RecordReader&) { ++kept; });
    return kept;
  }

  void count_rows() {
    rows_before_.resize(blocks_.size() + 1);
    split_over_threads(std::ssize(blocks_), threads_, [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t index = begin; index < end; ++index) {
        rows_before_[index + 1] = kept_rows(blocks_[index]);
      }
    });
    std::partial_sum(rows_before_.begin(), rows_before_.end(), rows_before_.begin());
  }

  template <class T>
  T convert(const RecordReader& reader, std::size_t column) const {
    const std::string_view cell = reader.cells()[column];
    const T value = parse_number<T>(cell);
    if (std::isfinite(value)) return value;
    // The census saw a finite double here.
    if (!is_number(classify(cell))) fail_changed();
    file_.fail(reader.position().line, fmt::format("{} is {}, {}", layout_.columns.describe(column),
                                                   quote(cell), overflow_advice));
  }

  template <class T>
  void read_blocks(std::span<T> values) const {
    check_destination(values.size(), rows(), picked_.size());
    split_over_threads(std::ssize(blocks_), threads_, [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t index = begin; index < end; ++index) {
        T* value = values.data() + rows_before_[index] * picked_.size();
        const T* const stop = values.data() + rows_before_[index + 1] * picked_.size();
        for_kept_rows(blocks_[index], [&](const RecordReader& reader) {
          if (value == stop) fail_changed();
          for (const std::size_t column : picked_) *value++ = convert<T>(reader, column);
        });
        if (value != stop) fail_changed();
      }
    });
  }

  TextLayout layout_;
  InputFile file_;
  int threads_;
  std::vector<std::size_t> picked_;
  std::vector<std::string> notes_;
  std::vector<TextBlock> blocks_;
  bool drops_rows_ = false;
  std::vector<std::int64_t> rows_before_;  ///< The rows delivered before each block, then in all.
};

}  // namespace

std::unique_ptr<TableReader> open_text_table(TextFile text, const TableOptions& options) {
  return std::make_unique<TextTable>(std::move(text), options);
}

}  // namespace scfree::io
