#include "io/irregular/edge_weights.hpp"

#include "io/cell.hpp"

namespace scfree::io {
namespace {

/// `field` with its points and commas exchanged.
std::string swap_marks(std::string_view field) {
  std::string swapped(field);
  for (char& letter : swapped) letter = letter == '.' ? ',' : letter == ',' ? '.' : letter;
  return swapped;
}

/// The first mark in `sample` that cannot be one of thousands. Failing that it is the point, unless
/// semicolons hint at a writer to whom 1.234 is 1234.
std::optional<char> decimal_mark_of(const std::vector<std::string_view>& sample, char separator) {
  bool has_points = false;
  for (const std::string_view field : sample) {
    const CellKind kind = classify(field);
    if (kind == CellKind::decimal_comma && !could_be_thousands(field)) return ',';
    if (kind != CellKind::decimal_point) continue;
    if (!could_be_thousands(swap_marks(field))) return '.';
    has_points = true;
  }
  return has_points && separator == ';' ? std::nullopt : std::optional('.');
}

}  // namespace

WeightReader::WeightReader(std::optional<char> given, const std::vector<std::string_view>& sample,
                           char separator)
    : mark_(given ? given : decimal_mark_of(sample, separator)), is_given_(given.has_value()) {}

double WeightReader::value(std::string_view field, const LineScanner& line) const {
  field = trim(field);
  const CellKind kind = classify(field);
  if (kind == CellKind::whole || (kind == CellKind::decimal_point && mark_ == '.') ||
      (kind == CellKind::decimal_comma && mark_ == ',')) {
    return parse_number<double>(field);
  }
  if (field.empty()) {
    line.fail("the weight is missing from {}; fill it in, or pass --unweighted",
              quote(line.rest()));
  }
  std::string plain = mark_ == ',' ? swap_marks(field) : std::string(field);
  const bool is_grouped = could_be_thousands(plain);
  if (is_given_ && is_grouped) {
    std::erase(plain, ',');
    if (is_number(classify(plain))) return parse_number<double>(plain);
  }
  if (is_number(kind) || is_grouped || could_be_thousands(swap_marks(plain))) {
    line.fail("the decimal mark of the weight {} is in doubt; {}", quote(field),
              is_given_ ? "write every weight with that of --decimal"
                        : "pass --decimal . or --decimal ,");
  }
  line.fail("the weight {} is not a finite number; correct it, or pass --unweighted", quote(field));
}

double checked_weight(double value, const LineScanner& line) {
  if (value < 0) line.fail("the weight {} is negative; correct it, or pass --unweighted", value);
  return value;
}

std::optional<std::string_view> weight_attribute(std::string_view dictionary) {
  for (const std::string_view key : {"'weight':", "\"weight\":"}) {
    const std::size_t at = dictionary.find(key);
    if (at == dictionary.npos) continue;
    std::string_view value = dictionary.substr(at + key.size());
    value = trim(value.substr(0, value.find_first_of(",}")));
    // NumPy 2 writes np.float64(2.5).
    if (!value.starts_with("np.") || !value.ends_with(')')) return value;
    value.remove_suffix(1);
    return value.substr(value.find('(') + 1);
  }
  return std::nullopt;
}

void check_unused_values(std::optional<ValueRange> values, const InputFile& file,
                         std::vector<std::string>& notes) {
  if (!values || values->least < 0) {
    notes.push_back(
        file.message("negative or complex values cannot be weights, so all entries count alike, as "
                     "with --unweighted"));
  } else if (values->least < values->greatest) {
    file.fail(fmt::format(
        "the matrix has values from {} to {}; pass --weighted to use them, or --unweighted to "
        "count all entries alike",
        values->least, values->greatest));
  }
}

}  // namespace scfree::io
