// The range that an axis covers, and its round ticks.
#pragma once

#include <limits>
#include <string>
#include <vector>

namespace scfree::plot {

/// A coordinate of the data. Its range holds the difference of any two doubles, and its precision
/// leaves room for ticks between neighbouring ones.
using Value = long double;

/// The smallest interval around some values.
struct Extent {
  Value low = std::numeric_limits<Value>::infinity();
  Value high = -std::numeric_limits<Value>::infinity();

  void include(Value value);
  [[nodiscard]] Value length() const { return high - low; }
  /// With a margin at both ends. It has a length even around one value, or none.
  [[nodiscard]] Extent padded() const;
};

/// The least of 1, 2 or 5 times a power of ten that is at least `least`.
Value round_step(Value least);

struct Tick {
  Value value = 0;
  std::string label;
};

struct Axis {
  Extent extent;
  std::vector<Tick> ticks;
  std::string title;
  /// Follows the title where the labels leave out the digits that they share: " − 10000000".
  std::string offset;
};

/// An axis with ticks at the multiples of `round_step(min_step)`.
Axis make_axis(std::string title, Extent extent, Value min_step);

}  // namespace scfree::plot
