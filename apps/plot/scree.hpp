// The picture of how much variance principal components explain.
#pragma once

#include <string>
#include <vector>

namespace scfree::plot {

struct ScreePicture {
  std::string title;
  std::string subtitle;
  std::vector<double> explained_ratio;  ///< Descending; may add up to less than 1, or all be 0.
};

/// An SVG document: a bar for each component's share, and a line for the running total. Where the
/// bars would be too low to see, they are magnified by a power of ten that the legend gives.
std::string draw_scree(const ScreePicture& picture);

}  // namespace scfree::plot
