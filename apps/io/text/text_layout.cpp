#include "io/text/text_layout.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include <fmt/core.h>

#include <scfree/error.hpp>

#include "io/table/table_messages.hpp"
#include "io/text/escaping.hpp"
#include "io/text/notation.hpp"
#include "io/text/numeric_header.hpp"
#include "io/text/text_sample.hpp"

namespace scfree::io {
namespace {

TextPosition start_of(const TextFile& text, const TextOptions& options) {
  TextPosition start{text.start};
  for (; start.line <= options.skipped_lines && start.offset < text.file.size(); ++start.line)
    start.offset = next_line_start(text.file, start.offset);
  return start;
}

/// The width that the most records with a number fit; 0 if there is none. A tie goes to the
/// width that more of the other records fit, as a header would, and then to the one seen first.
std::size_t usual_width(const std::vector<SampledRecord>& records) {
  std::map<std::size_t, std::pair<int, int>> votes;
  for (const SampledRecord& record : records) {
    if (record.numbers > 0) votes[record.filled] = {};
  }
  for (auto& [width, count] : votes) {
    for (const SampledRecord& record : records) {
      if (record.fits(width)) ++(record.numbers > 0 ? count.first : count.second);
    }
  }
  std::size_t usual = 0;
  for (const SampledRecord& record : records) {
    if (record.numbers > 0 && votes[record.filled] > votes[usual]) usual = record.filled;
  }
  return usual;
}

/// Works upwards from the first sound row. Records are named by their index in the sample.
class LayoutDetector {
 public:
  LayoutDetector(const TextFile& text, const TextOptions& options, TextUse use)
      : text_(text),
        file_(text.file),
        options_(options),
        use_(use),
        start_(start_of(text, options)),
        sample_(sample_text(file_, start_, options)),
        width_(usual_width(sample_.records)) {
    if (width_ == 0) fail_without_numbers();
    find_numeric_columns();
  }

  TextLayout detect() const {
    const std::size_t sound = first_sound_row();
    const auto [header, top] = find_top(sound);
    if (top == 0 && words_among_numbers(record(0)) == 0 && options_.has_header.value_or(true)) {
      if (std::optional<TextLayout> commented = with_commented_header())
        return *std::move(commented);
    }
    if (header && top + 1 == records()) fail_without_rows(top);

    TextLayout layout;
    layout.dialect = sample_.dialect;
    layout.columns.count = width_;
    layout.model_line = line(header ? top : sound);
    layout.first_row = record(header ? top + 1 : top).position;
    layout.body = header ? record(top).end : top > 0 ? layout.first_row : start_;
    if (top > 0) {
      layout.notes.push_back(file_.message("skipped " +
                                           count_of(static_cast<std::int64_t>(top), "title line") +
                                           " above the table"));
    }
    if (header) read_header(top, layout);
    if (header && !options_.has_header) check_header(top, layout);
    if (!header) check_headerless(top, layout);
    return layout;
  }

 private:
  /// The first record below the titles.
  struct Top {
    bool is_header = false;
    std::size_t index = 0;
  };

  Top find_top(std::size_t sound) const {
    const std::optional<bool> told = options_.has_header;
    if (told && (!*told || options_.skipped_lines > 0)) return {*told, 0};
    if (const std::optional<std::size_t> header = find_header(sound)) return {true, *header};
    const std::size_t top = top_of_rows(sound);
    if (top > 0 && is_misfit_header(top - 1)) return {true, top - 1};
    return {told || is_pandas_numbering(top), top};
  }

  /// NumPy and gnuplot put the names in the last comment above the rows.
  std::optional<TextLayout> with_commented_header() const {
    if (!sample_.comment_above || !record(0).fits(width_) || is_pandas_numbering(0))
      return std::nullopt;
    TextPosition start = *sample_.comment_above;
    constexpr std::int64_t longest_mark = 16;
    start.offset += static_cast<std::int64_t>(std::min<std::size_t>(
        file_.peek(start.offset, longest_mark).find_first_not_of("# "), longest_mark));
    RecordReader names(file_, {sample_.dialect.separator, false}, start);
    const auto is_word = [](std::string_view cell) {
      return classify_in_table(cell) == CellKind::word;
    };
    const std::string above = file_.peek(start.offset, record(0).position.offset - start.offset);
    // Prose may have a lone quote, and in one column any comment would fit.
    if (std::ranges::count(above, '"') > 0 || !names.next() || names.cells().size() != width_ ||
        !std::ranges::all_of(names.cells(), is_word) ||
        (width_ == 1 && names.cells().front().find(' ') != std::string_view::npos))
      return std::nullopt;

    TextLayout layout;
    layout.dialect = sample_.dialect;
    layout.model_line = start.line;
    layout.body = names.next_position();
    layout.first_row = record(0).position;
    take_names(names, layout);
    return layout;
  }

  RecordReader reader_at(std::size_t index) const {
    return {file_, sample_.dialect, record(index).position};
  }
  const SampledRecord& record(std::size_t index) const { return sample_.records[index]; }
  std::size_t records() const { return sample_.records.size(); }
  std::int64_t line(std::size_t index) const { return record(index).position.line; }
  bool splits_on_spaces() const { return sample_.dialect.separator == ' '; }

  std::vector<std::string> cells(std::size_t index) const {
    RecordReader reader = reader_at(index);
    reader.next();
    return {reader.cells().begin(), reader.cells().end()};
  }

  std::string text(std::size_t index) const {
    RecordReader reader = reader_at(index);
    reader.next();
    return std::string(reader.text());
  }

  [[noreturn]] void fail_without_rows(std::size_t header) const {
    const std::string cause = fmt::format("no rows follow the header {}", quote(text(header)));
    if (!sample_.error.empty()) throw InputError(sample_.error);
    if (sample_.has_empty_row) file_.fail(line(header), cause + ", but for empty ones");
    if (!sample_.has_comment_below_top)
      throw NoRowsError(file_.message(line(header), cause), text(header));
    file_.fail(line(header), cause + "; if its rows start with #, pass --comments no");
  }

  [[noreturn]] void fail_without_numbers() const {
    if (!sample_.error.empty()) throw InputError(sample_.error);
    if (records() == 0)
      file_.fail("the file has only blank lines and comments; see --comments and --skip");
    if (records() == 1) fail_without_rows(0);
    file_.fail(fmt::format(
        "no column holds numbers (line {} is {}); if they are there, pass --separator or --skip",
        line(1), quote(text(1))));
  }

  /// Only records with a number vote, which leaves out the header and most titles.
  void find_numeric_columns() {
    std::vector<int> lead(width_);
    numeric_.resize(width_);
    for (const SampledRecord& row : sample_.records) {
      if (row.numbers == 0 || !row.fits(width_)) continue;
      for (std::size_t column = 0; column < width_; ++column) {
        const CellKind kind = row.kinds[column];
        if (looks_numeric(kind)) numeric_[column] = true;
        if (!is_absent(kind)) lead[column] += looks_numeric(kind) ? 1 : -1;
      }
    }
    for (std::size_t column = 0; column < width_; ++column) {
      if (lead[column] < 0) numeric_[column] = false;
    }
  }

  std::size_t words_among_numbers(const SampledRecord& row) const {
    std::size_t count = 0;
    for (std::size_t column = 0; column < std::min(width_, row.filled); ++column) {
      if (numeric_[column] && row.kinds[column] == CellKind::word) ++count;
    }
    return count;
  }

  /// The first record with a number and nothing amiss; failing that, the first with a number.
  std::size_t first_sound_row() const {
    std::size_t first = records();
    for (std::size_t index = 0; index < records(); ++index) {
      if (record(index).numbers == 0 || !record(index).fits(width_)) continue;
      if (words_among_numbers(record(index)) == 0) return index;
      first = std::min(first, index);
    }
    return first;
  }

  bool could_be_row(const SampledRecord& row) const {
    if (row.words == 0 || row.numbers > row.words) return true;
    if (row.has_spreadsheet_error && row.fits(width_)) return true;
    if (row.numbers == 0) return row.fits(width_) && row.filled > 1;
    return row.fits(width_) || (row.numbers > 1 && !splits_on_spaces());
  }

  /// Some names may be numbers, such as years. A spreadsheet pads a title with separators, so one
  /// cell is a header only for one column.
  bool could_be_header(const SampledRecord& row, const SampledRecord& sound) const {
    const std::size_t names = words_among_numbers(row);
    if (names == 1 &&
        (row.has_spreadsheet_error || std::ranges::count(row.kinds, CellKind::missing) > 1))
      return false;
    return names > row.numbers && row.kinds.size() >= width_ && row.filled <= sound.kinds.size() &&
           (row.filled > 1 || width_ == 1);
  }

  /// The nearest header above `sound`, looking no further than one paragraph of titles.
  std::optional<std::size_t> find_header(std::size_t sound) const {
    for (std::size_t index = sound; index-- > 0;) {
      if (could_be_header(record(index), record(sound))) return top_header(index, record(sound));
      if (record(index).follows_gap && !could_be_row(record(index))) break;
    }
    return std::nullopt;
  }

  /// Whether a line has spaces as prose does, judged beside the line below it.
  bool reads_as_phrase(std::size_t index) const {
    const auto has = [&](std::size_t which, std::string_view part) {
      return text(which).find(part) != std::string::npos;
    };
    if (splits_on_spaces() || width_ == 1) return has(index, " ");
    return has(index, ", ") && !has(index + 1, ", ");
  }

  /// A gap sets a line apart, unless the lines below it all have one too.
  bool is_set_apart(std::size_t index) const {
    const bool double_spaced =
        index + 2 < records() && record(index + 1).follows_gap && record(index + 2).follows_gap;
    return record(index).follows_gap && !(double_spaced && is_one_word_from_row(index));
  }

  /// Whether the line has labels as the rows do, and a single word where they have numbers.
  bool is_one_word_from_row(std::size_t index) const {
    return words_among_numbers(record(index)) == 1 && record(index).words > 1;
  }

  /// Of adjacent lines that could be the header, the upper is, and the lower is a row of words
  /// to report. A line with fewer names, or one that reads as a phrase, is a title, unless one
  /// stray word explains the line below it.
  std::size_t top_header(std::size_t header, const SampledRecord& sound) const {
    for (; header > 0 && !is_set_apart(header); --header) {
      const SampledRecord& above = record(header - 1);
      const bool title = above.words < record(header).words ||
                         (record(header).numbers == 0 && reads_as_phrase(header - 1));
      if ((title && !is_one_word_from_row(header)) || !could_be_header(above, sound)) break;
    }
    return header;
  }

  /// A header that rests on one name may be a row with a stray word: if that holds a number, as
  /// "1.5x" and "about 2" do, or if the line above could be the header instead.
  void check_header(std::size_t header, TextLayout& layout) const {
    if (words_among_numbers(record(header)) != 1) return;
    const std::vector<std::string> names = cells(header);
    bool is_doubtful = header > 0 && could_be_header(record(header - 1), record(header));
    for (std::size_t column = 0; column < std::min(width_, names.size()); ++column) {
      const std::string_view name = names[column];
      if (!numeric_[column] || record(header).kinds[column] != CellKind::word) continue;
      if (starts_as_number(name) && name.find_first_of(".,") != name.npos)
        fail_header_or_row(header);
      is_doubtful |=
          starts_as_number(name) || is_number(classify(name.substr(name.rfind(' ') + 1)));
    }
    if (is_doubtful) layout.notes.push_back(file_.message(line(header), read_as_header));
  }

  [[noreturn]] void fail_header_or_row(std::size_t index) const {
    file_.fail(line(index),
               fmt::format("{} may be a header or a row; pass --header yes or --header no",
                           quote(text(index))));
  }

  std::size_t top_of_rows(std::size_t row) const {
    while (row > 0 && could_be_row(record(row - 1))) --row;
    return row;
  }

  /// Whether the rows below a line that is one cell short start with row names, as R writes them:
  /// words, or numbers from 1.
  bool stands_above_row_names(std::size_t index) const {
    if (record(index).kinds.size() + 1 != width_ || index + 1 == records()) return false;
    if (!numeric_[0] || (text(index + 1).starts_with('"') && has_bare_cell(index + 1))) return true;
    RecordReader reader = reader_at(index + 1);
    for (std::size_t row = 1; index + row < records() && reader.next_row(); ++row) {
      if (reader.cells().front() != std::to_string(row)) return false;
    }
    return true;
  }

  bool has_bare_cell(std::size_t index) const {
    return static_cast<std::size_t>(std::ranges::count(text(index), '"')) < 2 * width_;
  }

  /// Without quotes, a title can look the same where it is one cell, or where blanks separate.
  /// Where commas do, so can a header above decimal commas.
  bool is_r_header(std::size_t index) const {
    const bool is_certain =
        text(index).starts_with('"') || options_.has_header.value_or(false) ||
        (record(index).filled > 1 && !splits_on_spaces() && sample_.dialect.separator != ',');
    return is_certain && stands_above_row_names(index);
  }

  /// Whether this is a header with more or fewer cells than the rows right below it.
  bool is_misfit_header(std::size_t index) const {
    if (record(index).numbers > 0 || record(index + 1).follows_gap) return false;
    return is_r_header(index) || (record(index).filled > 1 && !splits_on_spaces());
  }

  /// pandas heads unnamed columns ",0,1,2", and numbers the rows from 0.
  bool is_pandas_numbering(std::size_t index) const {
    if (index + 1 == records() || width_ < 2 || !record(index).fits(width_)) return false;
    const std::vector<std::string> names = cells(index);
    for (std::size_t column = 1; column < width_; ++column) {
      if (numeric_[column] && names[column] != std::to_string(column - 1)) return false;
    }
    return names[0].empty() && cells(index + 1)[0] == "0";
  }

  void read_header(std::size_t header, TextLayout& layout) const {
    if (is_r_header(header)) layout.columns.header.emplace_back();
    RecordReader reader = reader_at(header);
    reader.next();
    take_names(reader, layout);
  }

  void take_names(const RecordReader& header, TextLayout& layout) const {
    std::vector<std::string>& names = layout.columns.header;
    for (const std::string_view cell : header.cells()) names.push_back(valid_utf8(from_cell(cell)));
    if (!text_.decodes(header.text())) {
      layout.undecoded_header = header.text();
      layout.notes.push_back(file_.message(
          header.position().line, fmt::format("some names show {} for bytes that do not decode; {}",
                                              replacement_character, encoding_advice)));
    }
    while (names.size() > width_ && names.back().empty()) names.pop_back();
    layout.columns.count = names.size();
    layout.has_index = names.size() > 1 && (names[0].empty() || names[0] == "Unnamed: 0");
  }

  /// Whether every row is digits after a comma, as one column of decimal commas would be. Pairs of
  /// whole numbers look the same, so that takes a single name above them, or a leading zero.
  bool could_be_one_column(std::size_t first_row, bool below_one_name) const {
    if (sample_.dialect.separator != ',' || width_ > 2 || options_.separator ||
        options_.decimal_mark)
      return false;
    bool has_sign_of_it = false;
    RecordReader reader = reader_at(first_row);
    for (std::size_t index = first_row; index < records() && reader.next_row(); ++index) {
      const CellKind kind = classify(reader.text());
      if (kind == CellKind::whole) continue;
      if (kind != CellKind::decimal_comma) return false;
      const std::string_view decimals = reader.cells().back();
      has_sign_of_it |= below_one_name || (decimals.size() > 1 && decimals.starts_with('0'));
    }
    return has_sign_of_it;
  }

  /// Speaks up where a table that seems to have no header may have one after all.
  void check_headerless(std::size_t first_row, TextLayout& layout) const {
    const bool below_one_name = first_row > 0 && !record(first_row).follows_gap &&
                                record(first_row - 1).kinds.size() == 1 &&
                                text(first_row - 1).find(' ') == std::string::npos;
    if (could_be_one_column(first_row, below_one_name)) {
      file_.fail(
          line(first_row),
          fmt::format(
              "{} is two numbers, or one with a decimal comma; pass --separator , or --decimal ,",
              quote(text(first_row))));
    }
    if (options_.has_header || first_row + 1 == records()) return;
    RecordReader rows = reader_at(first_row);
    if (could_be_numeric_header(rows, records() - first_row - 1, numeric_, use_))
      fail_header_or_row(first_row);
    if (first_row > 0 && !record(first_row).follows_gap && numeric_[0] && use_ == TextUse::table &&
        (splits_on_spaces() || below_one_name) && stands_above_row_names(first_row - 1)) {
      file_.fail(
          line(first_row - 1),
          fmt::format(
              "{} may be a title, or a header above row numbers; pass --skip {} or --header yes",
              quote(text(first_row - 1)), line(first_row) - 1));
    }
    // pandas heads a single column so, but a series may as well start there.
    if (text(first_row) == "0" && record(first_row + 1).kinds.front() == CellKind::decimal_point) {
      layout.notes.push_back(file_.message(
          line(first_row), "read this line as a row; if it is a header, pass --header yes"));
    }
  }

  const TextFile& text_;
  const InputFile& file_;
  const TextOptions& options_;
  TextUse use_;
  TextPosition start_;
  TextSample sample_;
  std::size_t width_;
  std::vector<bool> numeric_;
};

}  // namespace

bool NoRowsError::suits(const std::vector<std::string>& names) const {
  const std::optional<std::string>& header = *header_;
  if (!header) return true;
  const std::string text = valid_utf8(from_cell(*header));
  return text.find(names.front()) != text.npos && text.find(names.back()) != text.npos;
}

TextLayout detect_layout(const TextFile& text, const TextOptions& options, TextUse use) {
  return LayoutDetector(text, options, use).detect();
}

}  // namespace scfree::io
