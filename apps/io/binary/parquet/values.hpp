// What a stored value of each of Parquet's physical types means, given the type of its column.
#pragma once

#include <arrow/type_fwd.h>
#include <parquet/schema.h>
#include <parquet/types.h>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>

namespace scfree::io::parquet_format {

class Meaning {
 public:
  Meaning(std::shared_ptr<arrow::DataType> type, const parquet::ColumnDescriptor& stored);

  /// For a column of numbers.
  template <class Stored>
  double number(Stored value) const {
    if constexpr (std::is_floating_point_v<Stored> || std::is_same_v<Stored, bool>) {
      return value;
    } else if constexpr (std::is_integral_v<Stored>) {
      if (is_unsigned_)
        return static_cast<double>(static_cast<std::make_unsigned_t<Stored>>(value));
      return scale_ == 0 ? static_cast<double>(value) : static_cast<double>(value) / divisor_;
    } else {
      return number_in(bytes_of(value));
    }
  }

  /// The exact text, with dates and times as ISO 8601 has them. Empty for NaN.
  std::string text(bool value) const;
  std::string text(float value) const;
  std::string text(double value) const;
  std::string text(std::int32_t value) const;
  std::string text(std::int64_t value) const;
  std::string text(parquet::Int96 value) const;
  std::string text(parquet::ByteArray value) const { return text_in(bytes_of(value)); }
  std::string text(parquet::FixedLenByteArray value) const { return text_in(bytes_of(value)); }

 private:
  static std::string_view bytes_of(parquet::ByteArray value) { return std::string_view(value); }
  std::string_view bytes_of(parquet::FixedLenByteArray value) const {
    return {reinterpret_cast<const char*>(value.ptr), fixed_bytes_};
  }
  double number_in(std::string_view bytes) const;
  std::string text_in(std::string_view bytes) const;

  std::shared_ptr<arrow::DataType> type_;
  std::size_t fixed_bytes_;
  bool is_unsigned_;
  bool is_uuid_;
  int scale_;       ///< The digits after a decimal's point.
  double divisor_;  ///< 10 to that power.
};

}  // namespace scfree::io::parquet_format
