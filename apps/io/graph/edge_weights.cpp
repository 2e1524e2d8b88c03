#include "io/graph/edge_weights.hpp"

#include <cmath>
#include <utility>

#include "io/text/notation.hpp"

namespace scfree::io {
namespace {

/// The first mark in `sample` that is certain. Failing that it is the point, unless semicolons hint
/// at a writer to whom 1.234 is 1234.
std::optional<char> decimal_mark_of(const std::vector<std::string_view>& sample, char separator) {
  Traits seen = 0;
  for (const std::string_view field : sample) {
    seen |= traits_of(trim(field));
    if ((seen & (trait::comma.decimal | trait::point.thousands)) != 0) return ',';
    if ((seen & (trait::point.decimal | trait::comma.thousands)) != 0) return '.';
  }
  const bool is_doubtful = separator == ';' && (seen & trait::point.doubtful) != 0;
  return is_doubtful ? std::nullopt : std::optional('.');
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
  const Traits traits = traits_of(field);
  if ((traits & trait::bare) != 0) {
    const auto [own, other] = mark_ == ',' ? std::pair(trait::comma, trait::point)
                                           : std::pair(trait::point, trait::comma);
    if (!mark_ ||
        (traits & (own.thousands | other.decimal | (is_given_ ? 0 : other.doubtful))) != 0) {
      line.fail("the decimal mark of the weight {} is in doubt; {}", quote(field),
                is_given_ ? "write every weight with that of --decimal"
                          : "pass --decimal . or --decimal ,");
    }
    if (const double number = parse_cell<double>(field, *mark_); std::isfinite(number))
      return number;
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
