// The coordinates in which a GPU's matrix units take the points: the same for every component, and
// scaled so that halves can hold them.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "solvers/em/shape.hpp"

namespace scfree::em {

/// A frame has three rows of this many values. A column's x becomes x times the first, which is a
/// power of two, plus the second. The third is the inverse of the first.
inline constexpr Index frame_columns = 8;
inline constexpr Index frame_values = 3 * frame_columns;
/// The local memory that on_matrix_units.cl takes.
inline constexpr Index matrix_scratch_bytes = Index{11} << 10;

/// Whether the shape fits their products, and fills enough of them to gain.
bool suits_matrix_units(Shape shape);

/// The frame for a model, laid out as in shape.hpp. There is none if a component is so far from the
/// others, or so much wider than they are, that a common origin and scale would cost accuracy.
std::optional<std::vector<float>> frame_for(Shape shape, std::span<const float> model);

}  // namespace scfree::em
