#include "io/text/text_table.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include "io/table/row_index.hpp"
#include "io/table/table_messages.hpp"
#include "io/text/escaping.hpp"
#include "io/text/plain_cell.hpp"
#include "io/text/text_survey.hpp"

#include <scfree/detail/parallel_for.hpp>

namespace scfree::io {
namespace {

class TextTable final : public TableReader {
 public:
  TextTable(TextFile text, const TableOptions& options, TextUse use)
      : survey_(survey_text(text, options, use)), file_(std::move(text.file)) {
    std::vector<std::int64_t> counts(survey_.blocks.size());
    std::ranges::transform(survey_.blocks, counts.begin(), &TextBlock::rows);
    all_ = RowIndex(counts);
    count_kept_rows(counts, options.threads);
    kept_ = RowIndex(counts);
    if (survey_.decimal_mark != '.' || 2 * survey_.plain_rows < input_rows()) return;
    plain_places_.assign(columns().count, -1);
    for (std::size_t place = 0; place < picked().size(); ++place)
      plain_places_[picked()[place]] = static_cast<int>(place);
  }

  std::int64_t rows() const override { return kept_.rows(); }
  std::int64_t input_rows() const override { return all_.rows(); }
  std::vector<std::string> column_names() const override { return columns().names(picked()); }
  std::string id_name() const override {
    return survey_.selection.id ? columns().name(*survey_.selection.id) : "";
  }
  Conventions conventions() const override { return survey_.conventions; }
  bool holds_f32() const override { return false; }

  std::vector<std::string> notes() const override {
    std::vector<std::string> notes = survey_.notes;
    if (rows() == input_rows()) return notes;
    notes.push_back(file_.message(survey_.has_absent_cells
                                      ? dropped_rows_note(rows(), input_rows())
                                      : "left out " + count_of(input_rows() - rows(), "row") +
                                            " of empty cells"));
    return notes;
  }

  std::int64_t line_of(std::int64_t row) const override {
    const std::int64_t block = kept_.block_of(row);
    RecordReader reader = reader_at(block);
    for (std::int64_t next = kept_.rows_before(block); next <= row; ++next) next_kept_row(reader);
    return reader.position().line;
  }

  void list_rows(std::int64_t first, std::span<InputRow> listed) const override {
    const std::optional<std::size_t> id = survey_.selection.id;
    if (listed.empty() || (!id && rows() == input_rows())) return;
    const std::int64_t block = all_.block_of(first);
    RecordReader reader = reader_at(block);
    for (std::int64_t row = all_.rows_before(block); row < first; ++row) next_row(reader);
    for (InputRow& row : listed) {
      row.is_dropped = !next_row(reader);
      if (id && reader.kind() == RecordKind::cells)
        row.id = valid_utf8(from_cell(reader.cells()[*id]));
    }
  }

  void read(std::int64_t first_row, std::span<float> values) const override {
    read_range(first_row, values);
  }
  void read(std::int64_t first_row, std::span<double> values) const override {
    read_range(first_row, values);
  }

 private:
  const ColumnNames& columns() const { return survey_.layout.columns; }
  std::span<const std::size_t> picked() const { return survey_.selection.data; }
  RecordReader reader_at(std::int64_t block) const {
    return {file_, survey_.layout.dialect, survey_.blocks[block].start};
  }

  /// Moves to a row that the statistics saw, and returns whether it is kept.
  bool next_row(RecordReader& reader) const {
    if (!reader.next_row(true)) file_.fail(file_changed);
    if (reader.kind() == RecordKind::empty_row) return false;
    if (reader.cells().size() < columns().count) file_.fail(file_changed);
    const auto is_absent_in = [&](std::size_t column) {
      return (traits_of_padded(reader.cells()[column]) & trait::absent) != 0;
    };
    return !survey_.has_absent_cells || std::ranges::none_of(picked(), is_absent_in);
  }

  [[gnu::noinline]] void next_kept_row(RecordReader& reader) const {
    while (!next_row(reader)) continue;
  }

  void count_kept_rows(std::span<std::int64_t> counts, int threads) const {
    if (!survey_.has_absent_cells) {
      std::ranges::transform(survey_.blocks, counts.begin(),
                             [](const TextBlock& block) { return block.rows - block.empty_rows; });
      return;
    }
    scfree::detail::parallel_for(std::ssize(counts), threads, [&](Range some) {
      const auto [begin, end] = some;
      RecordReader reader = reader_at(begin);
      for (std::int64_t block = begin; block < end; ++block) {
        counts[block] = 0;
        for (std::int64_t row = 0; row < all_.rows_in(block); ++row)
          counts[block] += next_row(reader) ? 1 : 0;
      }
    });
  }

  [[noreturn, gnu::noinline]] void refuse_infinite(const RecordReader& reader,
                                                   std::size_t column) const {
    const std::string_view cell = reader.cells()[column];
    // The statistics saw a number here.
    if ((traits_of(cell) & trait::any_unit) == 0) file_.fail(file_changed);
    file_.fail(reader.position().line, fmt::format("{} is {}, {}", columns().describe(column),
                                                   quote(cell), overflow_advice));
  }

  template <class T>
  [[gnu::flatten]] void read_range(std::int64_t first_row, std::span<T> values) const {
    check_range(first_row, std::ssize(values), rows(), std::ssize(picked()));
    if (values.empty()) return;
    const std::int64_t block = kept_.block_of(first_row);
    RecordReader reader = reader_at(block);
    for (std::int64_t row = kept_.rows_before(block); row < first_row; ++row) next_kept_row(reader);
    for (auto value = values.begin(); value != values.end();) {
      const auto convert = [row = &*value, places = plain_places_.data()](
                               std::size_t column, const char* cell, const PlainCell& plain) {
        if (places[column] >= 0) row[places[column]] = parse_plain_cell<T>(cell, plain);
      };
      if (!plain_places_.empty() && reader.next_plain(columns().count, convert)) {
        value += std::ssize(picked());
        continue;
      }
      next_kept_row(reader);
      for (const std::size_t column : picked()) {
        *value = parse_padded<T>(reader.cells()[column], survey_.decimal_mark);
        if (!std::isfinite(*value++)) refuse_infinite(reader, column);
      }
    }
  }

  TextSurvey survey_;
  InputFile file_;
  RowIndex all_;
  RowIndex kept_;
  /// If most rows are plain, the place of each column among those picked, or -1.
  std::vector<int> plain_places_;
};

}  // namespace

std::unique_ptr<TableReader> open_text_table(TextFile text, const TableOptions& options,
                                             TextUse use) {
  return std::make_unique<TextTable>(std::move(text), options, use);
}

}  // namespace scfree::io
