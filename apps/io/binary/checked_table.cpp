#include "io/binary/checked_table.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include <fmt/format.h>

#include "io/binary/all_finite.hpp"
#include "io/binary/count_blocks.hpp"
#include "io/binary/picks.hpp"
#include "io/file/unicode.hpp"
#include "io/table/row_index.hpp"
#include "io/table/table_messages.hpp"

namespace scfree::io {
namespace {

/// Consecutive rows of the file.
struct Block {
  std::int64_t first;
  std::int64_t rows;
};

class CheckedTable final : public TableReader {
 public:
  CheckedTable(std::unique_ptr<StoredTable> stored, const TableOptions& options)
      : stored_(std::move(stored)),
        schema_(stored_->schema()),
        picks_(resolve_picks(schema_, options)),
        plan_(stored_->pick(picks_.data)) {
    if (picks_.id && !schema_.contents.empty() && schema_.contents[*picks_.id] == Content::text)
      count_blocks(blocks(), options, std::bind_front(&CheckedTable::check_ids, this, *picks_.id));
    if (options.drop_missing && schema_.may_have_gaps) {
      RowIndex complete(
          count_blocks(blocks(), options, std::bind_front(&CheckedTable::count_complete, this)));
      if (complete.rows() < schema_.rows) kept_ = std::move(complete);
    }
  }

  std::int64_t rows() const override { return kept_ ? kept_->rows() : schema_.rows; }
  std::int64_t input_rows() const override { return schema_.rows; }
  std::string id_name() const override { return picks_.id ? schema_.columns.name(*picks_.id) : ""; }

  std::vector<std::string> column_names() const override {
    std::vector<std::string> names;
    names.reserve(picks_.data.size());
    for (const Pick pick : picks_.data) names.push_back(name_of(schema_, pick));
    return names;
  }

  bool holds_f32() const override {
    return std::ranges::all_of(picks_.data,
                               [&](Pick pick) { return stored_->is_f32(pick.column); });
  }

  std::vector<std::string> notes() const override {
    std::vector<std::string> notes = schema_.notes;
    notes.insert(notes.end(), picks_.notes.begin(), picks_.notes.end());
    if (kept_) notes.push_back(file().message(dropped_rows_note(rows(), input_rows())));
    return notes;
  }

  void list_rows(std::int64_t first, std::span<InputRow> listed) const override {
    check_range(first, std::ssize(listed), input_rows(), 1);
    while (!listed.empty()) {
      const std::int64_t count =
          std::min(plan_.block_rows - first % plan_.block_rows, std::ssize(listed));
      list_in_block({first, count}, listed.first(count));
      first += count;
      listed = listed.subspan(count);
    }
  }

  void read(std::int64_t first_row, std::span<float> values) const override {
    read_range(first_row, values);
  }
  void read(std::int64_t first_row, std::span<double> values) const override {
    read_range(first_row, values);
  }

 private:
  const InputFile& file() const { return *schema_.file; }
  std::int64_t width() const { return std::ssize(picks_.data); }
  std::int64_t blocks() const { return (schema_.rows + plan_.block_rows - 1) / plan_.block_rows; }
  Block block(std::int64_t index) const {
    return {index * plan_.block_rows,
            std::min(plan_.block_rows, schema_.rows - index * plan_.block_rows)};
  }

  std::vector<std::string> load_ids(std::size_t column, Block rows) const {
    std::vector<std::string> ids(rows.rows);
    stored_->load_ids(column, rows.first, ids);
    return ids;
  }

  /// Returns how many ids a block has. Two that do not decode could merge, so it throws for one.
  std::int64_t check_ids(std::size_t column, std::int64_t index) const {
    const std::vector<std::string> ids = load_ids(column, block(index));
    const auto is_ascii = [](unsigned char byte) { return byte < 0x80; };
    for (std::int64_t row = 0; row < std::ssize(ids); ++row) {
      if (std::ranges::all_of(ids[row], is_ascii) || valid_utf8(ids[row]) == ids[row]) continue;
      file().fail(fmt::format("row {}, {} is {}, which is not UTF-8; save the ids as UTF-8 text",
                              block(index).first + row + 1, schema_.columns.describe(column),
                              quote(ids[row])));
    }
    return std::ssize(ids);
  }

  /// Calls `visit(row, values)` for each of `rows` whose picked values are all finite.
  template <class Visit>
  void for_complete_rows(Block rows, const Visit& visit) const {
    const auto memory = std::make_unique_for_overwrite<double[]>(rows.rows * width());
    const std::span<double> values(memory.get(), rows.rows * width());
    stored_->load(rows.first, values);
    for (std::int64_t row = 0; row < rows.rows; ++row) {
      const auto cells = values.subspan(row * width(), width());
      if (all_finite(cells)) visit(rows.first + row, cells);
    }
  }

  std::int64_t count_complete(std::int64_t index) const {
    std::int64_t complete = 0;
    for_complete_rows(block(index), [&](auto...) { ++complete; });
    return complete;
  }

  bool drops_from(std::int64_t index) const {
    return kept_ && kept_->rows_in(index) < block(index).rows;
  }

  void list_in_block(Block rows, std::span<InputRow> listed) const {
    if (drops_from(rows.first / plan_.block_rows)) {
      for (InputRow& row : listed) row.is_dropped = true;
      for_complete_rows(
          rows, [&](std::int64_t row, auto) { listed[row - rows.first].is_dropped = false; });
    }
    if (!picks_.id) return;
    auto row = listed.begin();
    for (std::string& id : load_ids(*picks_.id, rows)) row++->id = std::move(id);
  }

  /// Throws for the first value that is not finite, if any. `values` start at `first_row`.
  template <class T>
  void check_finite(std::int64_t first_row, std::span<T> values) const {
    if (all_finite_wide(values)) return;
    const std::int64_t index =
        std::ranges::find_if(values, [](T value) { return !std::isfinite(value); }) -
        values.begin();
    fail_at(first_row + index / width(), index % width());
  }

  [[noreturn]] void fail_at(std::int64_t row, std::int64_t place_in_row) const {
    // Only the stored value tells an overflow from an infinity.
    std::vector<double> stored(width());
    stored_->load(row, std::span(stored));
    const double value = stored[place_in_row];
    const Pick pick = picks_.data[place_in_row];
    const std::string name = name_of(schema_, pick);
    const std::string place =
        fmt::format("row {}, {}", row + 1,
                    schema_.columns.is_named(pick.column) ? "column " + quote(name) : name);
    if (std::isfinite(value))
      file().fail(fmt::format("{} is {}, {}", place, value, overflow_advice));
    file().fail(fmt::format("{} is {}; {}", place,
                            std::isnan(value) ? std::string(schema_.gap) : fmt::to_string(value),
                            missing_advice));
  }

  /// Fills `values` with the rows of the file from `first_row`, and checks them while in cache.
  template <class T>
  void read_consecutive_rows(std::int64_t first_row, std::span<T> values) const {
    while (!values.empty()) {
      const std::int64_t count = std::min(plan_.max_rows, std::ssize(values) / width());
      const std::span<T> target = values.first(count * width());
      stored_->load(first_row, target);
      check_finite(first_row, target);
      first_row += count;
      values = values.subspan(target.size());
    }
  }

  /// Fills `values` with the complete ones of `rows`, after the first `skipped` of those.
  template <class T>
  void read_complete_rows(Block rows, std::int64_t skipped, std::span<T> values) const {
    for_complete_rows(rows, [&](std::int64_t row, std::span<double> cells) {
      if (skipped-- > 0 || values.empty()) return;
      std::copy(cells.begin(), cells.end(), values.begin());
      check_finite(row, values.first(cells.size()));
      values = values.subspan(cells.size());
    });
    if (!values.empty()) file().fail(file_changed);
  }

  template <class T>
  void read_range(std::int64_t first_row, std::span<T> values) const {
    check_range(first_row, std::ssize(values), rows(), width());
    if (!kept_) return read_consecutive_rows(first_row, values);
    while (!values.empty()) {
      const std::int64_t index = kept_->block_of(first_row);
      const std::int64_t skipped = first_row - kept_->rows_before(index);
      const std::int64_t count =
          std::min(kept_->rows_in(index) - skipped, std::ssize(values) / width());
      const std::span<T> target = values.first(count * width());
      if (drops_from(index)) {
        read_complete_rows(block(index), skipped, target);
      } else {
        read_consecutive_rows(block(index).first + skipped, target);
      }
      first_row += count;
      values = values.subspan(target.size());
    }
  }

  std::unique_ptr<StoredTable> stored_;
  const TableSchema& schema_;
  Picks picks_;
  LoadingPlan plan_;
  std::optional<RowIndex> kept_;  ///< Only if rows are dropped.
};

}  // namespace

std::unique_ptr<TableReader> check_table(std::unique_ptr<StoredTable> stored,
                                         const TableOptions& options) {
  return std::make_unique<CheckedTable>(std::move(stored), options);
}

}  // namespace scfree::io
