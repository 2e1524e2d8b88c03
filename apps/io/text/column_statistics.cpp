#include "io/text/column_statistics.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include <fmt/core.h>

#include <scfree/error.hpp>

#include "io/table/table_messages.hpp"
#include "io/text/plain_cell.hpp"

#include <scfree/detail/parallel_for.hpp>

namespace scfree::io {
namespace {

/// A read that starts inside a block must first split the rows above it.
constexpr std::int64_t block_bytes = std::int64_t{32} * 1024;
constexpr std::int64_t max_unplain_lead = 64;
/// Less text is not worth a thread.
constexpr std::int64_t shortest_part_bytes = std::int64_t{128} * 1024;

void check_width(const InputFile& file, const TextLayout& layout, const RecordReader& reader) {
  const auto cells = reader.cells();
  std::size_t width = cells.size();
  while (width > layout.columns.count && cells[width - 1].empty()) --width;
  if (width == layout.columns.count) return;
  file.fail(reader.position().line,
            fmt::format("this row has {}, but {} {} has {}; give every row the same number, or see "
                        "--separator and --footer",
                        count_of(width, "cell"),
                        layout.columns.header.empty() ? "line" : "the header on line",
                        layout.model_line, layout.columns.count));
}

bool is_like_row(std::string_view comment, const TextLayout& layout) {
  if (comment.size() < 2 || comment.find_first_not_of("# \t") != 1) return false;
  const char separator = layout.dialect.separator;
  std::size_t cells = 0;
  bool has_number = false;
  for (std::size_t begin = 0; begin <= comment.size();) {
    const std::size_t end = std::min(comment.find(separator, begin), comment.size());
    cells += separator != ' ' || end > begin ? 1 : 0;
    has_number |= is_number(classify(comment.substr(begin, end - begin)));
    begin = end + 1;
  }
  return has_number && cells >= layout.columns.count;
}

void count_row(TextStatistics& statistics, const RecordReader& row) {
  const TextPosition position = row.position();
  if (statistics.blocks.empty() ||
      position.offset - statistics.blocks.back().start.offset >= block_bytes)
    statistics.blocks.push_back({position});
  ++statistics.blocks.back().rows;
  if (row.kind() == RecordKind::empty_row) {
    ++statistics.blocks.back().empty_rows;
    return;
  }
  statistics.last_row = position;
}

void count_cells(TextStatistics& statistics, const RecordReader& row) {
  const std::string_view* cell = row.cells().data();
  for (ColumnStatistics& column : statistics.columns) {
    const Traits traits = traits_of_padded(*cell++);
    column.traits |= traits;
    column.lead_of_words += (traits & trait::word) != 0     ? 1
                            : (traits & trait::absent) != 0 ? 0
                                                            : -1;
  }
}

void count_other_line(TextStatistics& statistics, const TextLayout& layout,
                      const RecordReader& line) {
  const auto note = [&](std::optional<TextPosition>& first) {
    first = first.value_or(line.position());
  };
  if (line.kind() == RecordKind::comment && is_like_row(line.text(), layout))
    note(statistics.row_like_comment);
  if (line.position().offset < layout.first_row.offset) return;
  if (line.kind() == RecordKind::empty_row) note(statistics.empty_row);
  if (line.kind() == RecordKind::blank) note(statistics.blank_line);
  if (line.kind() == RecordKind::comment) note(statistics.comment);
}

/// The statistics of consecutive records.
struct Part {
  TextPosition start;
  TextPosition end;  ///< Where the part below starts.
  TextStatistics statistics;
};

/// Counts the records from `start` that begin before the offset `limit`.
Part count_part(const InputFile& file, const TextLayout& layout, TextPosition start,
                std::int64_t limit) {
  TextStatistics statistics;
  // The allocator would pass a small block between threads, which would then share its cache line.
  statistics.columns.reserve(std::max<std::size_t>(layout.columns.count, 128));
  statistics.columns.resize(layout.columns.count);
  RecordReader reader(file, layout.dialect, start, limit);
  ColumnStatistics* const columns = statistics.columns.data();
  const auto count_plain = [columns](std::size_t column, const char* cell, const PlainCell& plain) {
    columns[column].traits |= plain.traits(cell);
  };
  // Where most rows are not plain, trying each would only cost time.
  for (std::int64_t others = 0;; ++others) {
    for (; others < statistics.plain_rows + max_unplain_lead &&
           reader.next_plain(layout.columns.count, count_plain);
         ++statistics.plain_rows)
      count_row(statistics, reader);
    if (!reader.next()) break;
    if (reader.kind() == RecordKind::cells) {
      check_width(file, layout, reader);
      count_cells(statistics, reader);
    } else {
      count_other_line(statistics, layout, reader);
    }
    if (reader.kind() == RecordKind::cells || reader.kind() == RecordKind::empty_row)
      count_row(statistics, reader);
  }
  for (ColumnStatistics& column : statistics.columns) column.lead_of_words -= statistics.plain_rows;
  return {start, reader.next_position(), std::move(statistics)};
}

/// Extends `part` by the one that starts at its end, whose lines may be numbered from anywhere.
void append(Part& part, const Part& below) {
  const std::int64_t line_shift = part.end.line - below.start.line;
  const auto shifted = [&](TextPosition at) {
    return TextPosition{at.offset, at.line + line_shift};
  };
  TextStatistics& statistics = part.statistics;
  for (std::size_t column = 0; column < statistics.columns.size(); ++column) {
    statistics.columns[column].traits |= below.statistics.columns[column].traits;
    statistics.columns[column].lead_of_words += below.statistics.columns[column].lead_of_words;
  }
  for (const TextBlock& block : below.statistics.blocks)
    statistics.blocks.push_back({shifted(block.start), block.rows, block.empty_rows});
  for (const auto first : {&TextStatistics::empty_row, &TextStatistics::blank_line,
                           &TextStatistics::comment, &TextStatistics::row_like_comment}) {
    const std::optional<TextPosition>& later = below.statistics.*first;
    if (later && !(statistics.*first)) statistics.*first = shifted(*later);
  }
  statistics.plain_rows += below.statistics.plain_rows;
  if (below.statistics.last_row) statistics.last_row = shifted(*below.statistics.last_row);
  part.end = shifted(below.end);
}

/// Counts from a line that may be inside a quoted cell, and whose number is unknown. Returns
/// nothing on an error, which is either no error at all or names the wrong line.
std::optional<Part> try_part(const InputFile& file, const TextLayout& layout, std::int64_t offset,
                             std::int64_t limit) {
  // Any number but 1, since the first line of a file has a rule of its own.
  constexpr std::int64_t some_line = 2;
  try {
    return count_part(file, layout, {offset, some_line}, limit);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

/// A line below `offset` that probably starts a record, as the text after it has sound rows.
std::int64_t guess_record_start(const InputFile& file, const TextLayout& layout,
                                std::int64_t offset) {
  constexpr int max_guesses = 16;
  constexpr std::int64_t trial_bytes = 256;
  for (int guess = 0; guess < max_guesses; ++guess) {
    offset = next_line_start(file, offset);
    if (offset == file.size() || try_part(file, layout, offset, offset + trial_bytes)) break;
  }
  return offset;
}

/// Extends `done` by a part for each thread. Only the text above a line proves that it starts a
/// record, so threads start at guesses, and a part is counted again if its guess was wrong.
void count_next_parts(const InputFile& file, const TextLayout& layout, int threads,
                      std::int64_t part_bytes, Part& done) {
  std::vector<std::int64_t> bounds = {done.end.offset};
  do {
    bounds.push_back(guess_record_start(file, layout, bounds.back() + part_bytes));
  } while (std::ssize(bounds) <= threads && bounds.back() < file.size());

  std::vector<std::optional<Part>> parts(bounds.size() - 1);
  scfree::detail::parallel_for(std::ssize(parts), threads, [&](Range some) {
    const auto [begin, end] = some;
    for (std::int64_t index = begin; index < end; ++index) {
      parts[index] = index == 0 ? count_part(file, layout, done.end, bounds[1])
                                : try_part(file, layout, bounds[index], bounds[index + 1]);
    }
  });
  for (std::size_t index = 0; index < parts.size(); ++index) {
    std::optional<Part>& part = parts[index];
    if (!part || part->start.offset != done.end.offset) {
      part = count_part(file, layout, done.end, bounds[index + 1]);
    }
    append(done, *part);
  }
}

}  // namespace

TextStatistics gather_statistics(const InputFile& file, const TextLayout& layout, int threads,
                                 std::int64_t part_bytes) {
  Part whole;
  whole.start = whole.end = layout.body;
  whole.statistics.columns.resize(layout.columns.count);
  while (whole.end.offset < file.size()) {
    // The last parts are shorter, so that every thread has one.
    const std::int64_t share = (file.size() - whole.end.offset) / std::max(threads, 1);
    count_next_parts(file, layout, threads,
                     std::min(part_bytes, std::max(share, shortest_part_bytes)), whole);
  }
  return std::move(whole.statistics);
}

}  // namespace scfree::io
