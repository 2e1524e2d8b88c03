#include "io/text/text_survey.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include <fmt/core.h>

#include "io/table/table_messages.hpp"
#include "io/text/cell_checks.hpp"
#include "io/text/totals_row.hpp"

namespace scfree::io {
namespace {

void refuse_matrix_market(const TextFile& text) {
  constexpr std::int64_t banner_bytes = 256;
  const std::string head = text.file.peek(text.start, banner_bytes);
  if (head.find("%MatrixMarket") == head.npos) return;
  text.file.fail(
      "this is a Matrix Market file, which lists entries and not rows; save the dense matrix as "
      ".npy or CSV");
}

std::vector<Content> contents_of(const TextLayout& layout, const TextStatistics& statistics) {
  constexpr Traits beyond_integers = trait::fraction | (trait::any_unit & ~trait::bare);
  std::vector<Content> contents;
  contents.reserve(statistics.columns.size());
  for (const auto [traits, lead_of_words] : statistics.columns) {
    contents.push_back(traits == trait::empty                 ? Content::empty
                       : contents.empty() && layout.has_index ? Content::row_index
                       : lead_of_words > 0                    ? Content::text
                       : (traits & beyond_integers) == 0      ? Content::integers
                                                              : Content::numbers);
  }
  return contents;
}

void refuse_totals(const InputFile& file, const TextLayout& layout, TextPosition last_row) {
  RecordReader row(file, layout.dialect, last_row);
  if (!row.next_row()) file.fail(file_changed);
  const std::string_view first =
      *std::ranges::find_if(row.cells(), [](std::string_view cell) { return !cell.empty(); });
  if (is_totals_label(first)) file.fail(last_row.line, totals_doubt(first));
}

/// Speaks up for the lines that are read as no row and may be one, or the other way round.
void check_lines(const InputFile& file, const TextStatistics& statistics,
                 const TextOptions& options, TextUse use, TextSurvey& survey) {
  if (statistics.last_row && !options.footer_lines)
    refuse_totals(file, survey.layout, *statistics.last_row);
  const bool starts_with_labels = std::ranges::count(survey.selection.data, 0) == 0 ||
                                  statistics.columns.front().lead_of_words > 0;
  if (statistics.row_like_comment && !options.has_comments && starts_with_labels) {
    file.fail(statistics.row_like_comment->line,
              "this line may be a comment, or a row whose label starts with #; pass --comments yes "
              "or --comments no");
  }
  if (const auto comment =
          statistics.row_like_comment ? statistics.row_like_comment : statistics.comment) {
    survey.notes.push_back(
        file.message(comment->line, "skipped this # comment line, and any others among the rows"));
  }
  // With one column, a blank line is also how an empty cell is written.
  if ((use == TextUse::grid || statistics.columns.size() == 1) && statistics.blank_line &&
      statistics.is_among_rows(statistics.blank_line)) {
    survey.notes.push_back(file.message(statistics.blank_line->line,
                                        "skipped this blank line, and any others among the rows"));
  }
}

/// Labels and margins may stand around a grid. Inside it they are faults, as is a name over
/// nothing. Returns the columns that must hold numbers.
std::vector<std::size_t> frame_grid(const InputFile& file, const TextStatistics& statistics,
                                    TextSurvey& survey) {
  if (statistics.empty_row && statistics.is_among_rows(statistics.empty_row))
    file.fail(statistics.empty_row->line,
              "the cells of this row are empty; fill them in, or remove the line");
  const TextLayout& layout = survey.layout;
  const std::vector<std::string>& header = layout.columns.header;
  RecordReader top(file, layout.dialect, layout.first_row);
  if (top.next() && top.cells().size() > layout.columns.count && header.empty())
    survey.notes.push_back(file.message("left out the empty cells at the ends of the rows"));
  // In a list of values, any stray word at the top passes for a name. Ours is "x0".
  const std::string header_note = file.message(layout.model_line, read_as_header);
  const bool is_lone_name = header.size() == 1 && header.front() != "x0";
  if ((is_lone_name || std::ranges::any_of(header, starts_as_number)) &&
      std::ranges::count(survey.notes, header_note) == 0)
    survey.notes.push_back(header_note);

  std::vector<std::size_t>& cells = survey.selection.data;
  cells.resize(cells.back() - cells.front() + 1);
  std::iota(cells.begin(), cells.end(), cells.front());
  std::vector<std::size_t> checked = cells;
  for (std::size_t column = 0; column < header.size(); ++column) {
    if (!header[column].empty() && statistics.columns[column].traits == trait::empty)
      checked.push_back(column);
  }
  return checked;
}

Conventions conventions_of(const TextStatistics& statistics, const TextSurvey& survey,
                           bool mark_is_given) {
  constexpr Traits doubts = trait::point.doubtful | trait::comma.doubtful;
  constexpr Traits proofs =
      trait::point.decimal | trait::point.thousands | trait::comma.decimal | trait::comma.thousands;
  Conventions conventions{.undecoded_header = survey.layout.undecoded_header};
  Traits all = 0;
  for (const std::size_t column : survey.selection.data) {
    all |= statistics.columns[column].traits;
    conventions.units.push_back(statistics.columns[column].traits & trait::any_unit);
  }
  if ((all & (doubts | proofs)) != 0) conventions.decimal_mark = survey.decimal_mark;
  conventions.is_mark_assumed = (all & proofs) == 0 && !mark_is_given;
  return conventions;
}

}  // namespace

TextSurvey survey_text(TextFile& text, const TableOptions& options, TextUse use) {
  refuse_matrix_market(text);
  cut_footer(text, options.text.footer_lines.value_or(0));
  TextSurvey survey;
  survey.layout = detect_layout(text, options.text, use);
  TextStatistics statistics = gather_statistics(text.file, survey.layout, options.threads);
  survey.selection = select_columns(text.file, survey.layout.columns,
                                    contents_of(survey.layout, statistics), options);
  survey.notes = survey.layout.notes;
  std::ranges::copy(survey.selection.notes, std::back_inserter(survey.notes));

  const std::vector<std::size_t>& data = survey.selection.data;
  const CellChecks checks(text, survey.layout, statistics, use);
  check_lines(text.file, statistics, options.text, use, survey);
  checks.check_numbers(use == TextUse::grid ? frame_grid(text.file, statistics, survey) : data,
                       options.drop_missing);
  survey.decimal_mark = checks.decimal_mark(data, options.text.decimal_mark, survey.notes);
  if (survey.selection.id) checks.check_ids(*survey.selection.id);
  survey.has_absent_cells = std::ranges::any_of(data, [&](std::size_t column) {
    return (statistics.columns[column].traits & trait::absent) != 0;
  });
  survey.conventions = conventions_of(statistics, survey, options.text.decimal_mark.has_value());
  survey.plain_rows = statistics.plain_rows;
  survey.blocks = std::move(statistics.blocks);
  return survey;
}

}  // namespace scfree::io
