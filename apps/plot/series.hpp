// What the scatter plot and the histogram of a clustering share.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "plot/chart.hpp"
#include "plot/clusters.hpp"

namespace scfree::plot {

/// A cluster as it is drawn: all that is left in it is finite.
struct Series {
  std::string colour;
  std::string dark_colour;  ///< For lines that cross the cluster's own points.
  std::string shape;        ///< The outline of the centre's marker.
  std::vector<Point> points;
  std::optional<Point> centre;
  bool has_spread = false;
  Value x_deviation = 0;
  Value y_deviation = 0;
  Value correlation = 0;
};

/// Makes room along one coordinate for every point, centre and spread.
Extent extent_of(const std::vector<Series>& all, double Point::*coordinate,
                 Value Series::*deviation);

Axis data_axis(const std::string& title, Extent extent);

double count_points(const std::vector<Series>& all);

/// `spread_symbols` stand for 1 and for 2 standard deviations.
std::vector<LegendEntry> legend_of(const ClusterPicture& picture, const std::vector<Series>& all,
                                   const std::array<const char*, 2>& spread_symbols);

/// 1 for up to two dozen clusters. Marks then shrink, so that they do not bury the points.
double mark_scale(const std::vector<Series>& all);

/// Marks a centre at a place on the page.
void draw_centre(Chart& chart, const Series& series, double x, double y, double scale);

std::string draw_scatter(const ClusterPicture& picture, const std::vector<Series>& all);
std::string draw_histogram(const ClusterPicture& picture, const std::vector<Series>& all);

}  // namespace scfree::plot
