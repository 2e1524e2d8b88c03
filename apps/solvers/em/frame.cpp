#include "solvers/em/frame.hpp"

#include <algorithm>
#include <cmath>

namespace scfree::em {
namespace {

/// A whitened column is off by about 2⁻²² of its terms, which may be this many deviations.
constexpr double greatest_reach = 256;
/// Halves hold a factor to about 2⁻²⁰ of itself if it is this many times less than the greatest.
constexpr float greatest_contrast = 256;
/// A column's greatest factor is scaled to about 2 to this power. Halves then hold points that are
/// a million of the narrowest deviations away.
constexpr int factor_exponent = 4;
/// Beyond this a scale, or its inverse, comes near the ends of the floats.
constexpr int greatest_exponent = 100;

class Model {
 public:
  Model(Shape shape, std::span<const float> values) : shape_(shape), values_(values) {}

  float mean(Index component, Index column) const { return at(component, column); }
  float abs_factor(Index component, Index row, Index column) const {
    return std::abs(at(component, shape_.factor_at() + row * shape_.padded() + column));
  }

 private:
  float at(Index component, Index place) const {
    return values_[component * shape_.model_columns() + place];
  }

  Shape shape_;
  std::span<const float> values_;
};

}  // namespace

bool suits_matrix_units(Shape shape) {
  // Their time is the same for every shape: about that of this many plain instructions a point.
  constexpr Index instructions = 1200;
  const Index plain = shape.components * (2 * shape.width * (shape.width + 3) + 40);
  return shape.full && shape.width <= frame_columns && shape.components <= 16 &&
         plain > instructions;
}

std::optional<std::vector<float>> frame_for(Shape shape, std::span<const float> values) {
  const Model model(shape, values);
  std::vector<float> frame(frame_values);
  std::vector<double> reaches(shape.components * shape.width);
  for (Index i = 0; i < shape.width; ++i) {
    float lowest = model.mean(0, i);
    float highest = lowest;
    for (Index c = 1; c < shape.components; ++c) {
      lowest = std::min(lowest, model.mean(c, i));
      highest = std::max(highest, model.mean(c, i));
    }
    const float origin = lowest / 2 + highest / 2;

    std::vector<float> sharpness(shape.components);
    for (Index c = 0; c < shape.components; ++c) {
      for (Index j = i; j < shape.width; ++j) {
        const float factor = model.abs_factor(c, i, j);
        sharpness[c] = std::max(sharpness[c], factor);
        reaches[c * shape.width + j] += factor * std::abs(model.mean(c, i) - origin);
      }
    }
    const auto [min_factor, greatest_factor] = std::ranges::minmax(sharpness);
    if (greatest_factor > greatest_contrast * min_factor) return std::nullopt;
    const int exponent = std::ilogb(greatest_factor);
    if (exponent < -greatest_exponent || exponent > greatest_exponent) return std::nullopt;
    frame[i] = std::ldexp(1.0F, exponent - factor_exponent);
    frame[frame_columns + i] = -origin * frame[i];
    frame[2 * frame_columns + i] = 1 / frame[i];
  }
  if (std::ranges::max(reaches) > greatest_reach) return std::nullopt;
  return frame;
}

}  // namespace scfree::em
