// The boxes that halving a cube gives.
#pragma once

#include <array>
#include <cmath>
#include <compare>
#include <cstdint>

#include <scfree/range.hpp>

namespace scfree::coulomb {

using Point = std::array<double, 3>;
using Displacement = std::array<int, 3>;

inline constexpr int octants = 8;

/// Whether `octant` is the upper half along `axis`.
constexpr int half_of(int octant, int axis) { return octant >> (2 - axis) & 1; }

/// One of the 2^level boxes along each axis.
struct Box {
  Index level = 0;
  std::array<Index, 3> place{};

  auto operator<=>(const Box&) const = default;

  Box parent() const { return {level - 1, {place[0] >> 1, place[1] >> 1, place[2] >> 1}}; }
  /// Its place in its parent.
  int octant() const { return (place[0] & 1) * 4 + (place[1] & 1) * 2 + (place[2] & 1); }
  Box child(int octant) const {
    Box box{level + 1};
    for (int axis = 0; axis < 3; ++axis) box.place[axis] = 2 * place[axis] + half_of(octant, axis);
    return box;
  }
  Box operator+(const Displacement& by) const {
    return {level, {place[0] + by[0], place[1] + by[1], place[2] + by[2]}};
  }
};

struct BoxHash {
  std::uint64_t operator()(const Box& box) const noexcept {
    std::uint64_t hash = box.level;
    for (const Index place : box.place) {
      hash = (hash * 0x100000001b3 + place) * 0x9e3779b97f4a7c15;
      hash ^= hash >> 32;
    }
    return hash;
  }
};

/// The box of level 0.
struct Cube {
  Point corner{};
  double side = 1;

  double width(Index level) const { return std::ldexp(side, -static_cast<int>(level)); }
  /// Where `point` is along `axis`: 0 at the lower face of `box`, and 1 at the upper.
  double within(const Box& box, const Point& point, int axis) const {
    const double h = width(box.level);
    return (point[axis] - (corner[axis] + box.place[axis] * h)) / h;
  }
};

}  // namespace scfree::coulomb
