// The picture of a clustering.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace scfree::plot {

struct Point {
  double x = 0;
  double y = 0;
};

struct Covariance {
  double xx = 0;
  double xy = 0;
  double yy = 0;
};

struct Cluster {
  std::string caption;  ///< For the legend, such as "0: 50 rows".
  Point centre;
  std::optional<Covariance> spread;  ///< Drawn as ellipses at 1 and 2 standard deviations.
  std::vector<Point> points;         ///< A sample; up to about 5,000 over all clusters.
};

struct ClusterPicture {
  std::string title;
  std::string subtitle;
  std::string x_label;
  /// Empty for a table of one column: y values are then ignored, and the picture is a histogram of
  /// x, stacked by cluster, under each centre and its ±1 and ±2 standard deviations.
  std::string y_label;
  std::vector<Cluster> clusters;
};

/// An SVG document. Points, centres and spreads that are not finite are left out of it.
std::string draw_clusters(const ClusterPicture& picture);

}  // namespace scfree::plot
