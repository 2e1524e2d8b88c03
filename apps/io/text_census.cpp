#include "io/text_census.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include <fmt/core.h>

#include <scfree/error.hpp>

#include "io/cell.hpp"
#include "io/plain_cell.hpp"
#include "io/split_over_threads.hpp"
#include "io/table_messages.hpp"

namespace scfree::io {
namespace {

/// A read that starts inside a block must first split the rows above it.
constexpr std::int64_t block_bytes = std::int64_t{32} * 1024;
/// Less text is not worth a thread.
constexpr std::int64_t shortest_part_bytes = std::int64_t{128} * 1024;

/// In the order of `CellKind`.
constexpr Sighting ColumnCensus::*sighting_of_kind[] = {
    &ColumnCensus::empty,         &ColumnCensus::missing, &ColumnCensus::word,
    &ColumnCensus::formatted,     &ColumnCensus::whole,   &ColumnCensus::decimal_point,
    &ColumnCensus::decimal_comma,
};

void count_cell(ColumnCensus& column, std::string_view cell, std::int64_t line) {
  const CellKind kind = classify_padded(cell);
  Sighting& sighting = column.*sighting_of_kind[static_cast<int>(kind)];
  if (sighting.count++ == 0) {
    sighting.line = line;
    sighting.text = cell;
  }
  if (kind == CellKind::decimal_comma && !column.has_certain_decimal_comma) {
    column.has_certain_decimal_comma = !could_be_thousands(cell);
  }
}

void check_width(const InputFile& file, const TextLayout& layout, const RecordReader& reader) {
  const auto cells = reader.cells();
  std::size_t width = cells.size();
  while (width > layout.columns.count && cells[width - 1].empty()) --width;
  if (width == layout.columns.count) return;
  file.fail(reader.position().line,
            fmt::format("this row has {}, but {} {} has {}; give every row the same number",
                        count_of(width, "cell"),
                        layout.columns.header.empty() ? "line" : "the header on line",
                        layout.model_line, layout.columns.count));
}

bool is_totals_label(std::string_view cell) {
  return cell == "Total" || cell == "TOTAL" || cell == "total" || cell == "Totals" || cell == "Sum";
}

/// The census of consecutive records.
struct Part {
  TextPosition start;
  TextPosition end;  ///< Where the part below starts.
  TextCensus census;
  std::int64_t comments = 0;
  std::optional<std::int64_t> totals_line;  ///< Of the last row, if it is labelled as totals.
};

/// Counts the records from `start` that begin before the offset `limit`.
Part count_part(const InputFile& file, const TextLayout& layout, TextPosition start,
                std::int64_t limit) {
  Part part;
  part.start = start;
  TextCensus& census = part.census;
  census.columns.resize(layout.columns.count);
  RecordReader reader(file, layout.separator, start, limit);
  while (reader.next()) {
    check_width(file, layout, reader);
    const TextPosition position = reader.position();
    if (census.blocks.empty() ||
        position.offset - census.blocks.back().start.offset >= block_bytes) {
      census.blocks.push_back({position});
    }
    ++census.blocks.back().rows;
    ++census.rows;
    census.last_row_line = position.line;
    for (std::size_t column = 0; column < census.columns.size(); ++column) {
      count_cell(census.columns[column], reader.cells()[column], position.line);
    }
    part.totals_line.reset();
    if (is_totals_label(reader.cells().front())) part.totals_line = position.line;
  }
  part.end = reader.next_position();
  part.comments = reader.comments();
  census.empty_rows = reader.empty_rows();
  census.first_blank_line = reader.first_blank_line();
  return part;
}

void add_column(ColumnCensus& column, const ColumnCensus& below, std::int64_t line_shift) {
  for (const auto kind : sighting_of_kind) {
    Sighting& sighting = column.*kind;
    const Sighting& later = below.*kind;
    if (sighting.count == 0 && later.count > 0) sighting = {0, later.line + line_shift, later.text};
    sighting.count += later.count;
  }
  column.has_certain_decimal_comma |= below.has_certain_decimal_comma;
}

/// Extends `part` by the one that starts at its end, whose lines may be numbered from anywhere.
void append(Part& part, const Part& below) {
  const std::int64_t line_shift = part.end.line - below.start.line;
  const auto shifted = [&](TextPosition at) {
    return TextPosition{at.offset, at.line + line_shift};
  };
  for (std::size_t column = 0; column < part.census.columns.size(); ++column) {
    add_column(part.census.columns[column], below.census.columns[column], line_shift);
  }
  for (const TextBlock& block : below.census.blocks) {
    part.census.blocks.push_back({shifted(block.start), block.rows});
  }
  part.census.rows += below.census.rows;
  part.census.empty_rows += below.census.empty_rows;
  if (below.census.rows > 0) part.census.last_row_line = below.census.last_row_line + line_shift;
  if (part.census.first_blank_line == 0 && below.census.first_blank_line > 0) {
    part.census.first_blank_line = below.census.first_blank_line + line_shift;
  }
  part.comments += below.comments;
  part.end = shifted(below.end);
  if (below.census.rows > 0) part.totals_line.reset();
  if (below.totals_line) part.totals_line = *below.totals_line + line_shift;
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
  constexpr int most_guesses = 16;
  constexpr std::int64_t trial_bytes = 256;
  for (int guess = 0; guess < most_guesses; ++guess) {
    offset = next_line_start(file, offset);
    if (try_part(file, layout, offset, offset + trial_bytes)) break;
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
  split_over_threads(std::ssize(parts), threads, [&](std::int64_t begin, std::int64_t end) {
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

/// The first, in the file, of the sightings offered to it.
struct Earliest {
  const Sighting* sighting = nullptr;
  std::size_t column = 0;

  void offer(const Sighting& other, std::size_t other_column) {
    if (other.count == 0 || (sighting != nullptr && sighting->line <= other.line)) return;
    sighting = &other;
    column = other_column;
  }
};

std::string complaint(const ColumnCensus& column, const Sighting& cell, bool has_flags) {
  const std::string_view fill = has_flags ? missing_advice : "fill it in";
  const std::string_view pick = has_flags ? ", or pick other columns with --columns" : "";
  if (&cell == &column.empty) return fmt::format("is empty; {}", fill);
  if (&cell == &column.missing) {
    return fmt::format("is {}, which is not a finite number; {}", quote(cell.text), fill);
  }
  if (&cell == &column.formatted) {
    return fmt::format("is {}; write numbers with no thousands separators and any minus in front{}",
                       quote(cell.text), pick);
  }
  return fmt::format("is {}, which is not a number; correct it{}", quote(cell.text), pick);
}

/// Either mark may separate thousands, so a comma is read only where it cannot be doing that.
void check_decimal_marks(const InputFile& file, const TextLayout& layout, const TextCensus& census,
                         std::span<const std::size_t> picked) {
  Earliest point;
  Earliest comma;
  bool certain = layout.separator == ';';
  for (const std::size_t column : picked) {
    point.offer(census.columns[column].decimal_point, column);
    comma.offer(census.columns[column].decimal_comma, column);
    certain = certain || census.columns[column].has_certain_decimal_comma;
  }
  if (comma.sighting == nullptr) return;

  if (point.sighting != nullptr) {
    const bool comma_is_later = comma.sighting->line >= point.sighting->line;
    const Earliest& later = comma_is_later ? comma : point;
    const Sighting& earlier = comma_is_later ? *point.sighting : *comma.sighting;
    file.fail(later.sighting->line,
              fmt::format("{} is {}, but line {} has {}; use one decimal mark and no thousands "
                          "separators",
                          layout.columns.describe(later.column), quote(later.sighting->text),
                          earlier.line, quote(earlier.text)));
  }
  if (!certain) {
    file.fail(comma.sighting->line,
              fmt::format("{} is {}, whose comma may mark decimals or thousands; write decimal "
                          "points and no thousands separators",
                          layout.columns.describe(comma.column), quote(comma.sighting->text)));
  }
}

}  // namespace

TextCensus take_census(const InputFile& file, const TextLayout& layout, int threads,
                       std::int64_t part_bytes) {
  Part whole;
  whole.start = whole.end = layout.first_row;
  whole.census.columns.resize(layout.columns.count);
  while (whole.end.offset < file.size()) {
    // The last parts are shorter, so that every thread has one.
    const std::int64_t share = (file.size() - whole.end.offset) / std::max(threads, 1);
    count_next_parts(file, layout, threads,
                     std::min(part_bytes, std::max(share, shortest_part_bytes)), whole);
  }

  TextCensus census = std::move(whole.census);
  if (whole.comments > 0) {
    census.notes.push_back(file.message(
        fmt::format("skipped {} among the rows", count_of(whole.comments, "# comment line"))));
  }
  if (whole.totals_line) {
    census.notes.push_back(file.message(
        *whole.totals_line, "read this line as a row; if it holds totals, start it with #"));
  }
  return census;
}

void check_cells(const InputFile& file, const TextLayout& layout, const TextCensus& census,
                 std::span<const std::size_t> picked, MissingCells missing) {
  Earliest fault;
  for (const std::size_t column : picked) {
    const ColumnCensus& cells = census.columns[column];
    fault.offer(cells.word, column);
    fault.offer(cells.formatted, column);
    if (missing == MissingCells::pass) continue;
    fault.offer(cells.empty, column);
    fault.offer(cells.missing, column);
  }
  if (fault.sighting != nullptr) {
    file.fail(fault.sighting->line,
              fmt::format("{} {}", layout.columns.describe(fault.column),
                          complaint(census.columns[fault.column], *fault.sighting,
                                    missing != MissingCells::fail_without_flags)));
  }
  check_decimal_marks(file, layout, census, picked);
}

}  // namespace scfree::io
