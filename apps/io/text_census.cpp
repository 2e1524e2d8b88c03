#include "io/text_census.hpp"

#include <fmt/core.h>

#include "io/cell.hpp"
#include "io/table_messages.hpp"

namespace scfree::io {
namespace {

/// A read that starts inside a block must first split the rows above it.
constexpr std::int64_t block_bytes = std::int64_t{32} * 1024;

/// In the order of `CellKind`.
constexpr Sighting ColumnCensus::*sighting_of_kind[] = {
    &ColumnCensus::empty,         &ColumnCensus::missing, &ColumnCensus::word,
    &ColumnCensus::formatted,     &ColumnCensus::whole,   &ColumnCensus::decimal_point,
    &ColumnCensus::decimal_comma,
};

void count_cell(ColumnCensus& column, std::string_view cell, std::int64_t line) {
  const CellKind kind = classify(cell);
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

std::string complaint(const ColumnCensus& column, const Sighting& cell) {
  if (&cell == &column.empty) return fmt::format("is empty; {}", missing_advice);
  if (&cell == &column.missing) {
    return fmt::format("is {}, which is not a finite number; {}", quote(cell.text), missing_advice);
  }
  if (&cell == &column.formatted) {
    return fmt::format(
        "is {}; write numbers with no thousands separators and any minus in front, or pick other "
        "columns with --columns",
        quote(cell.text));
  }
  return fmt::format(
      "is {}, which is not a number; correct it, or pick other columns with --columns",
      quote(cell.text));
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

TextCensus take_census(const InputFile& file, const TextLayout& layout) {
  TextCensus census;
  census.columns.resize(layout.columns.count);
  bool ends_in_totals = false;
  RecordReader reader(file, layout.separator, layout.first_row);
  std::int64_t line = 0;
  while (reader.next()) {
    check_width(file, layout, reader);
    const TextPosition position = reader.position();
    if (census.blocks.empty() ||
        position.offset - census.blocks.back().start.offset >= block_bytes) {
      census.blocks.push_back({position});
    }
    ++census.blocks.back().rows;
    ++census.rows;
    line = position.line;
    for (std::size_t column = 0; column < census.columns.size(); ++column) {
      count_cell(census.columns[column], reader.cells()[column], line);
    }
    ends_in_totals = is_totals_label(reader.cells().front());
  }

  if (reader.comments() > 0) {
    census.notes.push_back(file.message(
        fmt::format("skipped {} among the rows", count_of(reader.comments(), "# comment line"))));
  }
  if (ends_in_totals) {
    census.notes.push_back(
        file.message(line, "read this line as a row; if it holds totals, start it with #"));
  }
  return census;
}

void check_cells(const InputFile& file, const TextLayout& layout, const TextCensus& census,
                 std::span<const std::size_t> picked, bool drop_missing) {
  Earliest fault;
  for (const std::size_t column : picked) {
    const ColumnCensus& cells = census.columns[column];
    fault.offer(cells.word, column);
    fault.offer(cells.formatted, column);
    if (drop_missing) continue;
    fault.offer(cells.empty, column);
    fault.offer(cells.missing, column);
  }
  if (fault.sighting != nullptr) {
    file.fail(fault.sighting->line,
              fmt::format("{} {}", layout.columns.describe(fault.column),
                          complaint(census.columns[fault.column], *fault.sighting)));
  }
  check_decimal_marks(file, layout, census, picked);
}

}  // namespace scfree::io
