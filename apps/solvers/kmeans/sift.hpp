// Which centres can be the nearest one somewhere in a box.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace scfree::kmeans {

inline constexpr int max_axes = 3;
inline constexpr int boxes_at_once = 64;

/// Coordinates, with zeros along the axes that the data lacks.
using Place = std::array<float, max_axes>;
/// Of cubes whose side is 1, axis by axis.
using BoxMiddles = std::array<std::array<float, boxes_at_once>, max_axes>;

/// For each of `centres`, a bit for each box. It is clear only if another centre is nearer in all
/// of the box and a hundredth around it, by more than rounding could undo.
std::vector<std::uint64_t> sift(const BoxMiddles& middles, std::span<const Place> centres);

}  // namespace scfree::kmeans
