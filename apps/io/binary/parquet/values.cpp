#include "io/binary/parquet/values.hpp"

#include <arrow/scalar.h>
#include <arrow/type.h>
#include <arrow/type_traits.h>
#include <arrow/util/decimal.h>
#include <parquet/exception.h>

#include <bit>
#include <cmath>
#include <span>
#include <utility>

#include <fmt/format.h>

#include "io/binary/array_layout.hpp"

namespace scfree::io::parquet_format {
namespace {

constexpr ElementType half{ElementType::Kind::floating, 2,
                           std::endian::native != std::endian::little};

template <class T>
std::string format_number(T value) {
  return format_element(element_type_of<T>(), reinterpret_cast<const std::byte*>(&value));
}

template <class Decimal>
Decimal decimal_in(std::string_view bytes) {
  PARQUET_ASSIGN_OR_THROW(
      const Decimal decimal,
      Decimal::FromBigEndian(reinterpret_cast<const std::uint8_t*>(bytes.data()),
                             static_cast<int>(bytes.size())));
  return decimal;
}

std::string format_uuid(std::string_view bytes) {
  std::string text;
  for (const unsigned char byte : bytes) text += fmt::format("{:02x}", byte);
  for (const std::size_t dash : {8, 13, 18, 23}) text.insert(dash, 1, '-');
  return text;
}

}  // namespace

Meaning::Meaning(std::shared_ptr<arrow::DataType> type, const parquet::ColumnDescriptor& stored)
    : type_(std::move(type)),
      fixed_bytes_(std::max(0, stored.type_length())),
      is_unsigned_(arrow::is_unsigned_integer(type_->id())),
      is_uuid_(stored.logical_type()->is_UUID()),
      scale_(arrow::is_decimal(type_->id()) ? static_cast<const arrow::DecimalType&>(*type_).scale()
                                            : 0),
      divisor_(std::pow(10.0, scale_)) {}

double Meaning::number_in(std::string_view bytes) const {
  if (type_->id() == arrow::Type::HALF_FLOAT) {
    double value = 0;
    convert_elements(half, std::as_bytes(std::span(bytes)), std::span(&value, 1));
    return value;
  }
  // One division rounds 3 / 10 rightly, where Arrow's scaling does not.
  return (bytes.size() <= sizeof(arrow::Decimal128)
              ? decimal_in<arrow::Decimal128>(bytes).ToDouble(0)
              : decimal_in<arrow::Decimal256>(bytes).ToDouble(0)) /
         divisor_;
}

std::string Meaning::text_in(std::string_view bytes) const {
  if (type_->id() == arrow::Type::HALF_FLOAT)
    return format_number(static_cast<float>(number_in(bytes)));
  if (arrow::is_decimal(type_->id())) return decimal_in<arrow::Decimal256>(bytes).ToString(scale_);
  return is_uuid_ ? format_uuid(bytes) : std::string(bytes);
}

std::string Meaning::text(bool value) const { return value ? "1" : "0"; }
std::string Meaning::text(float value) const { return format_number(value); }
std::string Meaning::text(double value) const { return format_number(value); }

std::string Meaning::text(std::int32_t value) const {
  return text(is_unsigned_ ? std::int64_t{static_cast<std::uint32_t>(value)} : std::int64_t{value});
}

std::string Meaning::text(std::int64_t value) const {
  if (is_unsigned_) return fmt::to_string(static_cast<std::uint64_t>(value));
  if (arrow::is_decimal(type_->id())) return arrow::Decimal128(value).ToString(scale_);
  if (!arrow::is_temporal(type_->id())) return fmt::to_string(value);
  PARQUET_ASSIGN_OR_THROW(const auto scalar, arrow::MakeScalar(type_, value));
  return scalar->ToString();
}

std::string Meaning::text(parquet::Int96 value) const {
  return text(parquet::Int96GetNanoSeconds(value));
}

}  // namespace scfree::io::parquet_format
