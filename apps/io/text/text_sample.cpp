#include "io/text/text_sample.hpp"

#include <algorithm>
#include <utility>

#include <scfree/error.hpp>

#include "io/text/notation.hpp"

namespace scfree::io {
namespace {

constexpr std::size_t max_records = 2000;
/// Very wide rows end the sample sooner.
constexpr std::int64_t max_bytes = std::int64_t{4} * 1024 * 1024;
constexpr std::size_t fewest_records = 16;

SampledRecord summarize(const RecordReader& reader) {
  SampledRecord record;
  record.position = reader.position();
  record.end = reader.next_position();
  for (const std::string_view cell : reader.cells()) {
    const CellKind kind = classify_in_table(cell);
    record.kinds.push_back(kind);
    if (kind != CellKind::empty) record.filled = record.kinds.size();
    if (looks_numeric(kind)) ++record.numbers;
    if (kind == CellKind::word) ++record.words;
    record.has_spreadsheet_error |= starts_with_spreadsheet_error(cell);
  }
  return record;
}

TextSample sample_with(const InputFile& file, TextPosition start, Dialect dialect) {
  TextSample sample;
  sample.dialect = dialect;
  RecordReader reader(file, dialect, start);
  try {
    for (bool follows_gap = false; sample.records.size() < max_records && reader.next();) {
      const RecordKind kind = reader.kind();
      follows_gap |= kind == RecordKind::blank || kind == RecordKind::empty_row;
      sample.has_comment_below_top |= kind == RecordKind::comment && !sample.records.empty();
      sample.has_empty_row |= kind == RecordKind::empty_row;
      if (kind == RecordKind::comment && sample.records.empty())
        sample.comment_above = reader.position();
      if (kind != RecordKind::cells) continue;
      sample.records.emplace_back(summarize(reader)).follows_gap =
          std::exchange(follows_gap, false);
      if (reader.position().offset - start.offset > max_bytes &&
          sample.records.size() >= fewest_records)
        break;
    }
  } catch (const InputError& error) {
    // Quotes that do not pair up under this separator may do so under another.
    sample.error = error.what();
  }
  return sample;
}

/// A point for each record that splits and has a number, and another if it has no word. Then, for a
/// tie, whether a line above the first of them splits alike, as its header would.
std::pair<int, bool> score(const TextSample& sample) {
  int points = 0;
  bool has_header = false;
  const SampledRecord* above = nullptr;
  for (const SampledRecord& record : sample.records) {
    if (record.kinds.size() > 1 && record.numbers > 0) {
      has_header |= points == 0 && above != nullptr && above->kinds.size() == record.kinds.size();
      points += record.words == 0 ? 2 : 1;
    }
    above = &record;
  }
  return {points, has_header};
}

}  // namespace

TextSample sample_text(const InputFile& file, TextPosition start, const TextOptions& options) {
  const auto sample = [&](char separator) {
    return sample_with(file, start, {separator, options.has_comments.value_or(true)});
  };
  if (options.separator) return sample(*options.separator);
  // A decimal comma that is given separates nothing, but where numbers are in quotes.
  const bool commas_are_decimal = options.decimal_mark == ',' &&
                                  file.peek(start.offset, max_bytes).find('"') == std::string::npos;
  // On a tie the rarer character wins: text holds spaces and commas more often than tabs.
  TextSample best = sample('\t');
  for (const char separator : {';', ',', '|', ' '}) {
    if (separator == ',' && commas_are_decimal) continue;
    TextSample other = sample(separator);
    if (score(other) > score(best)) best = std::move(other);
  }
  return score(best).first > 0 ? std::move(best) : sample(commas_are_decimal ? '\t' : ',');
}

}  // namespace scfree::io
