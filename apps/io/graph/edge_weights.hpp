// The numbers that weigh edges, in lists and in matrices.
#pragma once

#include <algorithm>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/text/line_scanner.hpp"

namespace scfree::io {

/// Returns `value`, unless it is negative.
double checked_weight(double value, const LineScanner& line);

/// Reads numbers with one decimal mark.
class WeightReader {
 public:
  /// Unless the mark is `given`, takes it from a `sample` of the fields, between `separator`s.
  WeightReader(std::optional<char> given, const std::vector<std::string_view>& sample,
               char separator);

  /// A finite number. Throws `InputError` at `line`.
  double value(std::string_view field, const LineScanner& line) const;
  /// One that is at least 0.
  double weight(std::string_view field, const LineScanner& line) const {
    return checked_weight(value(field, line), line);
  }

 private:
  std::optional<char> mark_;  ///< None if the sample allows both.
  bool is_given_;
};

/// The text of the weight in a dictionary of NetworkX's, such as {'weight': 2.5}.
std::optional<std::string_view> weight_attribute(std::string_view dictionary);

/// The least and the greatest of a matrix's values.
struct ValueRange {
  double least = std::numeric_limits<double>::infinity();
  double greatest = -std::numeric_limits<double>::infinity();

  void add(double value) {
    least = std::min(least, value);
    greatest = std::max(greatest, value);
  }
};

/// For a matrix that is read with neither `--weighted` nor `--unweighted`. Refuses values that
/// would give other ranks as weights, and notes those that cannot be weights, as those with no
/// range cannot.
void check_unused_values(std::optional<ValueRange> values, const InputFile& file,
                         std::vector<std::string>& notes);

}  // namespace scfree::io
