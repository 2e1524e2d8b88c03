#include "plot/clusters.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "plot/series.hpp"

namespace scfree::plot {
namespace {

// Colours that stay apart for colour-blind readers: Okabe and Ito's, then some of Paul Tol's.
constexpr std::array palette{0x0072b2, 0xe69f00, 0x009e73, 0xcc79a7, 0x56b4e9,
                             0xd55e00, 0x332288, 0x999933, 0x882255, 0x777777};
// Centres change shape when the colours start again: diamonds, then squares.
constexpr std::array shapes{"M0-8 8 0 0 8-8 0z", "M-5.5-5.5h11v11h-11z"};
constexpr std::size_t distinct_markers = palette.size() * shapes.size();
constexpr std::size_t too_many_for_a_legend = 100;

std::string shade(int rgb, int percent) {
  const auto channel = [&](int shift) { return (rgb >> shift & 0xff) * percent / 100; };
  return fmt::format("#{:02x}{:02x}{:02x}", channel(16), channel(8), channel(0));
}

Series series_of(const ClusterPicture& picture, std::size_t index) {
  const Cluster& cluster = picture.clusters[index];
  const bool one_column = picture.y_label.empty();
  const auto is_finite = [&](Point point) {
    return std::isfinite(point.x) && (one_column || std::isfinite(point.y));
  };
  Series series;
  series.colour = shade(palette[index % palette.size()], 100);
  series.dark_colour = shade(palette[index % palette.size()], 65);
  series.shape = shapes[index / palette.size() % shapes.size()];
  std::ranges::copy_if(cluster.points, std::back_inserter(series.points), is_finite);
  if (!is_finite(cluster.centre)) return series;
  series.centre = cluster.centre;
  if (!cluster.spread) return series;

  const auto [xx, xy, yy] = one_column ? Covariance{cluster.spread->xx} : *cluster.spread;
  if (!std::isfinite(xx) || !std::isfinite(xy) || !std::isfinite(yy)) return series;
  series.has_spread = true;
  // Rounding can leave a singular covariance slightly indefinite.
  series.x_deviation = std::sqrt(std::max<Value>(xx, 0));
  series.y_deviation = std::sqrt(std::max<Value>(yy, 0));
  const Value product = series.x_deviation * series.y_deviation;
  if (product > 0) series.correlation = std::clamp<Value>(xy / product, -1, 1);
  return series;
}

std::string marker(const Series& series) {
  return fmt::format(R"(<path d="{}" fill="{}" stroke="#111" stroke-width="1.5"/>)", series.shape,
                     series.colour);
}

}  // namespace

Extent extent_of(const std::vector<Series>& all, double Point::*coordinate,
                 Value Series::*deviation) {
  Extent extent;
  for (const Series& series : all) {
    for (const Point& point : series.points) extent.include(point.*coordinate);
    if (!series.centre) continue;
    extent.include(*series.centre.*coordinate - 2 * series.*deviation);
    extent.include(*series.centre.*coordinate + 2 * series.*deviation);
  }
  return extent.padded();
}

Axis data_axis(const std::string& title, Extent extent) {
  return make_axis(title, extent, extent.length() / 9);
}

double count_points(const std::vector<Series>& all) {
  std::size_t count = 0;
  for (const Series& series : all) count += series.points.size();
  return static_cast<double>(count);
}

std::vector<LegendEntry> legend_of(const ClusterPicture& picture, const std::vector<Series>& all,
                                   const std::array<const char*, 2>& spread_symbols) {
  std::vector<LegendEntry> legend;
  if (all.size() >= too_many_for_a_legend) return legend;
  for (std::size_t i = 0; i < std::min(all.size(), distinct_markers); ++i) {
    legend.push_back({marker(all[i]), picture.clusters[i].caption});
  }
  if (all.size() > distinct_markers) {
    legend.push_back({"", fmt::format("… and {} more", all.size() - distinct_markers)});
  }
  if (std::ranges::any_of(all, &Series::has_spread)) {
    legend.push_back({spread_symbols[0], "1 std. deviation"});
    legend.push_back({spread_symbols[1], "2 std. deviations"});
  }
  return legend;
}

double mark_scale(const std::vector<Series>& all) {
  return std::clamp(5 / std::sqrt(all.size() + 1.0), 0.35, 1.0);
}

void draw_centre(Chart& chart, const Series& series, double x, double y, double scale) {
  chart.add(R"svg(<g class="centre" transform="translate({:.2f} {:.2f}) scale({:.2f})">)svg"
            R"(<path d="{}" stroke="white" stroke-width="5" stroke-linejoin="round"/>{}</g>)",
            x, y, scale, series.shape, marker(series));
}

std::string draw_clusters(const ClusterPicture& picture) {
  std::vector<Series> all(picture.clusters.size());
  for (std::size_t i = 0; i < all.size(); ++i) all[i] = series_of(picture, i);
  return picture.y_label.empty() ? draw_histogram(picture, all) : draw_scatter(picture, all);
}

}  // namespace scfree::plot
