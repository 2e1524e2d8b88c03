#include "io/text_sample.hpp"

#include <utility>

#include <scfree/error.hpp>

namespace scfree::io {
namespace {

constexpr std::size_t most_records = 2000;
/// Very wide rows end the sample sooner.
constexpr std::int64_t most_bytes = std::int64_t{4} * 1024 * 1024;
constexpr std::size_t fewest_records = 16;

SampledRecord summarize(const RecordReader& reader) {
  SampledRecord record;
  record.position = reader.position();
  record.follows_gap = reader.follows_gap();
  for (const std::string_view cell : reader.cells()) {
    const CellKind kind = classify(cell);
    record.kinds.push_back(kind);
    if (kind != CellKind::empty) record.filled = record.kinds.size();
    if (looks_numeric(kind)) ++record.numbers;
    if (kind == CellKind::word) ++record.words;
    record.has_spreadsheet_error |= starts_with_spreadsheet_error(cell);
  }
  return record;
}

TextSample sample_with(const TextFile& text, char separator) {
  TextSample sample;
  sample.separator = separator;
  RecordReader reader(text.file, separator, {text.start});
  try {
    while (sample.records.size() < most_records && reader.next()) {
      sample.records.push_back(summarize(reader));
      if (reader.position().offset > most_bytes && sample.records.size() >= fewest_records) break;
    }
  } catch (const InputError& error) {
    // Quotes that do not pair up under this separator may do so under another.
    sample.error = error.what();
  }
  return sample;
}

/// A point for each record that splits and has a number, and another if it has no word.
int score(const TextSample& sample) {
  int points = 0;
  for (const SampledRecord& record : sample.records) {
    if (record.kinds.size() > 1 && record.numbers > 0) points += record.words == 0 ? 2 : 1;
  }
  return points;
}

}  // namespace

TextSample sample_text(const TextFile& text) {
  // On a tie the rarer character wins: text holds spaces and commas more often than tabs.
  TextSample best = sample_with(text, '\t');
  for (const char separator : {';', ',', ' '}) {
    TextSample sample = sample_with(text, separator);
    if (score(sample) > score(best)) best = std::move(sample);
  }
  return score(best) > 0 ? std::move(best) : sample_with(text, ',');
}

}  // namespace scfree::io
