// The picture of how a graph's ranks are distributed.
#pragma once

#include <span>
#include <string>

namespace scfree::plot {

struct RankedVertex {
  std::string label;
  double rank = 0;
};

struct RankingPicture {
  std::string title;
  std::string subtitle;
  std::span<const double> ranks;      ///< Of every vertex, in any order; they add up to 1.
  std::span<const RankedVertex> top;  ///< Descending.
};

/// An SVG document: the ranks against their places, on logarithmic axes, which leave out ranks of
/// 0. The first 20 of `top` are marked, and named in the legend.
std::string draw_ranking(const RankingPicture& picture);

}  // namespace scfree::plot
