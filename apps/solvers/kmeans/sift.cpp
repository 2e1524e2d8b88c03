#include "solvers/kmeans/sift.hpp"

#include <limits>

#include "solvers/tuned/highway.hpp"

#define HWY_TARGET_INCLUDE "solvers/kmeans/sift.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace scfree::kmeans::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::ScalableTag<float>;
using Places = std::array<hn::Vec<Floats>, max_axes>;

HWY_INLINE hn::Vec<Floats> squared_distances(const Places& places, const Place& centre) {
  auto squares = hn::Zero(Floats{});
  for (int j = 0; j < max_axes; ++j) {
    const auto difference = hn::Sub(places[j], hn::Set(Floats{}, centre[j]));
    squares = hn::MulAdd(difference, difference, squares);
  }
  return squares;
}

/// With z the centre nearest to a box's middle m, the least of |x − c|² − |x − z|² over the box is
/// |m − c|² − |m − z|² − Σ |c − z|.
void sift_boxes(const BoxMiddles& middles, std::span<const Place> centres,
                std::span<std::uint64_t> boxes) {
  constexpr Floats floats;
  constexpr float side = 1.02F;
  constexpr float rounding = 4e-3F;
  for (std::size_t first = 0; first < boxes_at_once; first += hn::Lanes(floats)) {
    Places middle;
    for (int j = 0; j < max_axes; ++j) middle[j] = hn::LoadU(floats, &middles[j][first]);
    Places nearest = middle;
    auto least = hn::Set(floats, std::numeric_limits<float>::infinity());
    for (const Place& centre : centres) {
      const auto squares = squared_distances(middle, centre);
      const auto nearer = hn::Lt(squares, least);
      for (int j = 0; j < max_axes; ++j)
        nearest[j] = hn::IfThenElse(nearer, hn::Set(floats, centre[j]), nearest[j]);
      least = hn::Min(squares, least);
    }
    const auto base = hn::MulAdd(least, hn::Set(floats, 1 + rounding), hn::Set(floats, rounding));
    for (std::size_t c = 0; c < centres.size(); ++c) {
      auto bound = base;
      for (int j = 0; j < max_axes; ++j) {
        const auto apart = hn::AbsDiff(hn::Set(floats, centres[c][j]), nearest[j]);
        bound = hn::MulAdd(apart, hn::Set(floats, side), bound);
      }
      std::array<std::uint8_t, 8> bytes{};
      hn::StoreMaskBits(floats, hn::Le(squared_distances(middle, centres[c]), bound), bytes.data());
      boxes[c] |= (bytes[0] | std::uint64_t{bytes[1]} << 8) << first;
    }
  }
}

}  // namespace scfree::kmeans::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace scfree::kmeans {

HWY_EXPORT(sift_boxes);

std::vector<std::uint64_t> sift(const BoxMiddles& middles, std::span<const Place> centres) {
  std::vector<std::uint64_t> boxes(centres.size());
  HWY_DYNAMIC_DISPATCH(sift_boxes)(middles, centres, boxes);
  return boxes;
}

}  // namespace scfree::kmeans
#endif
