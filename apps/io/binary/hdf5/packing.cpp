#include "io/binary/hdf5/packing.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <utility>

#include <fmt/core.h>

namespace scfree::io::hdf5 {
namespace {

using Kind = ElementType::Kind;

struct Bounds {
  double lowest = -HUGE_VAL;
  double highest = HUGE_VAL;

  bool exclude(double value) const { return value < lowest || value > highest; }
  bool operator==(const Bounds&) const = default;
};

struct Packing {
  double scale = 1;
  double offset = 0;
  std::vector<double> missing;  ///< As stored.
  Bounds stored_bounds;
  Bounds unpacked_bounds;

  bool operator==(const Packing&) const = default;

  double unpack(double stored) const {
    const double value = stored * scale + offset;
    const bool is_missing = std::ranges::find(missing, stored) != missing.end() ||
                            stored_bounds.exclude(stored) || unpacked_bounds.exclude(value);
    return is_missing ? std::numeric_limits<double>::quiet_NaN() : value;
  }
};

/// The attribute `name`, which has `count` numbers if it is there.
Numbers exactly(std::size_t count, const Dataset& dataset, const char* name) {
  Numbers numbers = dataset.number_attribute(name);
  if (numbers.values.empty() || numbers.values.size() == count) return numbers;
  dataset.fail(fmt::format("has {} numbers in its attribute {}, not {}; correct it",
                           numbers.values.size(), name, count));
}

/// NetCDF fills what was never written with a default, for which it writes no attribute.
std::optional<double> netcdf_default_fill(const Dataset& dataset) {
  H5D_fill_value_t origin = H5D_FILL_VALUE_UNDEFINED;
  dataset.check(H5Pfill_value_defined(dataset.properties, &origin));
  const bool is_netcdf =
      dataset.has_attribute("DIMENSION_LIST") || dataset.has_attribute("_Netcdf4Dimid");
  if (!is_netcdf || origin != H5D_FILL_VALUE_USER_DEFINED) return std::nullopt;
  double fill = 0;
  dataset.check(H5Pget_fill_value(dataset.properties, H5T_NATIVE_DOUBLE, &fill));
  // Bytes have none, since all their values may be in use.
  constexpr double defaults[] = {-32767,  65535,  -2147483647, 4294967295,
                                 -0x1p63, 0x1p64, 0x1.ep122};
  return std::ranges::count(defaults, fill) > 0 ? std::optional(fill) : std::nullopt;
}

Packing read_packing(const Dataset& dataset, ElementType type) {
  // An attribute often has a wider type than the data, and a signed one where that is unsigned.
  const auto as_stored = [&](double value) -> double {
    if (type.kind == Kind::floating && type.bytes == sizeof(float))
      return static_cast<float>(value);
    const bool wraps = type.kind == Kind::unsigned_integer && dataset.has_attribute("_Unsigned");
    return wraps && value < 0 ? value + std::ldexp(1, 8 * type.bytes) : value;
  };

  Packing packing;
  for (const double scale : exactly(1, dataset, "scale_factor").values) packing.scale = scale;
  for (const double offset : exactly(1, dataset, "add_offset").values) packing.offset = offset;

  for (const char* const name : {"_FillValue", "missing_value"}) {
    for (const double value : dataset.number_attribute(name).values) {
      if (!std::isnan(value)) packing.missing.push_back(as_stored(value));
    }
  }
  if (!dataset.has_attribute("_FillValue")) {
    if (const auto fill = netcdf_default_fill(dataset)) packing.missing.push_back(as_stored(*fill));
  }

  const auto bound = [&](const Numbers& numbers, std::size_t index, double Bounds::*side) {
    if (numbers.values.empty()) return;
    // Floats that bound integers are in the unpacked units.
    if (numbers.are_floats && type.kind != Kind::floating) {
      packing.unpacked_bounds.*side = numbers.values[index];
    } else {
      packing.stored_bounds.*side = as_stored(numbers.values[index]);
    }
  };
  const Numbers range = exactly(2, dataset, "valid_range");
  bound(range, 0, &Bounds::lowest);
  bound(range, 1, &Bounds::highest);
  bound(exactly(1, dataset, "valid_min"), 0, &Bounds::lowest);
  bound(exactly(1, dataset, "valid_max"), 0, &Bounds::highest);
  return packing;
}

template <class T>
StoredArray unpack_to(StoredArray stored, Packing packing) {
  StoredArray array = stored;
  array.layout.type = element_type_of<T>();
  array.layout.offset = 0;
  array.gap = "marked as missing";
  array.read = [stored = std::move(stored), packing = std::move(packing)](
                   std::int64_t offset, std::span<std::byte> bytes) {
    std::vector<T> values(bytes.size() / sizeof(T));
    stored.load(offset / std::int64_t{sizeof(T)}, std::span(values));
    for (T& value : values) value = static_cast<T>(packing.unpack(value));
    std::memcpy(bytes.data(), values.data(), bytes.size());
  };
  return array;
}

}  // namespace

StoredArray unpack(const Dataset& dataset, StoredArray stored) {
  ElementType& type = stored.layout.type;
  const std::string is_unsigned = dataset.text_attribute("_Unsigned");
  if (type.kind == Kind::signed_integer && (is_unsigned == "true" || is_unsigned == "True"))
    type.kind = Kind::unsigned_integer;

  const Packing packing = read_packing(dataset, type);
  if (packing == Packing{}) return stored;
  const bool stays_f32 = stored.holds_f32() && packing.scale == 1 && packing.offset == 0;
  return stays_f32 ? unpack_to<float>(std::move(stored), packing)
                   : unpack_to<double>(std::move(stored), packing);
}

void refuse_packing(const Dataset& records) {
  for (const char* const name : {"scale_factor", "add_offset", "_FillValue", "missing_value",
                                 "valid_range", "valid_min", "valid_max"}) {
    if (!records.has_attribute(name)) continue;
    records.fail(
        fmt::format("has the attribute {}, which does not say which columns it is for; apply it, "
                    "and save the result",
                    name));
  }
}

}  // namespace scfree::io::hdf5
