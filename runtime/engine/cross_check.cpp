#include "engine/cross_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <vector>

namespace scfree::detail {
namespace {

bool may_hold_floats(DeviceType type) {
  return type.name == "float" || type.name == "double" ||
         (type.clear_padding != nullptr && type.bytes % sizeof(float) == 0);
}

float word_at(std::span<const std::byte> bytes, std::size_t offset) {
  float word = 0;
  std::memcpy(&word, &bytes[offset], sizeof word);
  return word;
}

/// Without padding, and with zeros in place of every NaN and -0. The high word of such a double is
/// such a float, so a struct's members need not be known.
std::vector<std::byte> canonical(DeviceType type, std::span<const std::byte> values) {
  std::vector<std::byte> bytes(values.begin(), values.end());
  if (type.clear_padding != nullptr) type.clear_padding(bytes.data(), bytes.size() / type.bytes);
  for (std::size_t offset = 0; may_hold_floats(type) && offset < bytes.size();
       offset += sizeof(float)) {
    const float word = word_at(bytes, offset);
    if (word != 0 && !std::isnan(word)) continue;
    // A double's NaN goes on in the word before.
    const std::size_t before = word != 0 && type.name != "float" ? offset % sizeof(double) : 0;
    std::fill_n(&bytes[offset - before], before + sizeof word, std::byte{});
  }
  return bytes;
}

}  // namespace

void CrossCheck::add(std::string_view name, DeviceType type, std::span<const std::byte> before,
                     std::span<const std::byte> on_cpu, std::span<const std::byte> on_device) {
  const std::vector<std::byte> wanted = canonical(type, on_cpu);
  const std::vector<std::byte> found = canonical(type, on_device);
  for (std::size_t i = 0; i < wanted.size() && !shows_anything; ++i)
    shows_anything = wanted[i] != std::byte{} && (before.empty() || on_cpu[i] != before[i]);
  const auto first = std::ranges::mismatch(wanted, found).in1;
  if (first == wanted.end() || difference) return;
  difference = fmt::format("value {} of \"{}\" is not the CPU's",
                           (first - wanted.begin()) / type.bytes, name);
}

void CrossCheck::add_sums(std::string_view name, DeviceType terms,
                          std::span<const double> magnitudes, std::span<const double> on_cpu,
                          std::span<const double> on_device) {
  const bool is_f32 = terms.bytes == sizeof(float);
  const double tolerance = is_f32 ? 1e-4 : 1e-10;
  const double largest =
      is_f32 ? std::numeric_limits<float>::max() : std::numeric_limits<double>::max() / 2;
  for (std::size_t key = 0; key < magnitudes.size(); ++key) {
    if (!(magnitudes[key] < largest)) continue;
    const double doubt =
        tolerance * magnitudes[key] + std::numeric_limits<float>::min() * (is_f32 ? 1 : 0);
    shows_anything |= std::abs(on_cpu[key]) > 2 * doubt;
    if (difference || std::abs(on_device[key] - on_cpu[key]) <= doubt) continue;
    difference = fmt::format("total {} of \"{}\" is {}, and the CPU's is {}", key, name,
                             on_device[key], on_cpu[key]);
  }
}

bool has_denormals(DeviceType type, std::span<const std::byte> values) {
  if (type.name == "double" || !may_hold_floats(type)) return false;
  for (std::size_t offset = 0; offset < values.size(); offset += sizeof(float)) {
    if (std::fpclassify(word_at(values, offset)) == FP_SUBNORMAL) return true;
  }
  return false;
}

}  // namespace scfree::detail
