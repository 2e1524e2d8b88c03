#include "plot/axis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

namespace scfree::plot {
namespace {

/// digit × 10^exponent
struct Step {
  int digit = 1;
  int exponent = 0;

  [[nodiscard]] Value unit() const { return std::pow(Value{10}, exponent); }
  [[nodiscard]] Value length() const { return digit * unit(); }
};

Step step_of_at_least(Value least) {
  const int exponent = static_cast<int>(std::floor(std::log10(least)));
  for (const int digit : {1, 2, 5}) {
    if (const Step step{digit, exponent}; step.length() >= least) return step;
  }
  return {1, exponent + 1};
}

/// The leading digits to take out of ticks from `first` to `last`; 0 if they are short as they are.
std::int64_t shared_digits(std::int64_t first, std::int64_t last) {
  constexpr std::int64_t too_long = 1'000'000;
  const std::int64_t farthest = std::abs(first) > std::abs(last) ? first : last;
  if (std::abs(farthest) < too_long) return 0;
  std::int64_t place = 10;
  while (place <= last - first) place *= 10;
  return farthest / place * place;
}

/// All the labels of an axis take one form, which suits the `largest` magnitude among them.
std::string label_of(Value value, Value largest, Step step) {
  const char* sign = value < 0 ? "−" : "";
  if (largest >= 1e7 || step.exponent < -5) {
    return fmt::format("{}{:g}", sign, std::abs(value));
  }
  return fmt::format("{}{:.{}f}", sign, std::abs(value), std::max(0, -step.exponent));
}

}  // namespace

void Extent::include(Value value) {
  low = std::min(low, value);
  high = std::max(high, value);
}

Extent Extent::padded() const {
  if (low > high) return {0, 1};
  const Value magnitude = std::max(std::abs(low), std::abs(high));
  if (magnitude == 0) return {-1, 1};
  const bool constant = length() < magnitude * std::numeric_limits<double>::epsilon() / 4;
  const Value margin = constant ? magnitude / 10 : length() / 25;
  return {low - margin, high + margin};
}

Value round_step(Value least) { return step_of_at_least(least).length(); }

Axis make_axis(std::string title, Extent extent, Value min_step) {
  // Ticks are whole numbers of the step's unit, so that their digits are exact.
  const Step step = step_of_at_least(min_step);
  const Value unit = step.unit();
  const std::int64_t first = std::llround(std::ceil(extent.low / step.length())) * step.digit;
  const std::int64_t last = std::llround(std::floor(extent.high / step.length())) * step.digit;
  const std::int64_t shared = shared_digits(first, last);
  const Value largest = std::max(std::abs(first - shared), std::abs(last - shared)) * unit;

  Axis axis{extent, {}, std::move(title), {}};
  for (std::int64_t tick = first; tick <= last; tick += step.digit) {
    axis.ticks.push_back({tick * unit, label_of((tick - shared) * unit, largest, step)});
  }
  if (shared != 0) {
    axis.offset = fmt::format(" {} {:.17g}", shared > 0 ? "−" : "+", std::abs(shared) * unit);
  }
  return axis;
}

}  // namespace scfree::plot
