// Clusters in two columns: points, ellipses and centres.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "plot/series.hpp"

namespace scfree::plot {
namespace {

void draw_points(Chart& chart, const Series& series, double total_points) {
  const double crowding = std::min(std::sqrt(total_points / 5000), 1.0);
  chart.add(R"(<g fill="{}" fill-opacity="{:.2f}">)", series.colour, std::lerp(0.7, 0.4, crowding));
  for (const Point& point : series.points) {
    chart.add(R"(<circle class="point" cx="{:.2f}" cy="{:.2f}" r="{:.1f}"/>)", chart.x(point.x),
              chart.y(point.y), std::lerp(4.0, 2.0, crowding));
  }
  chart.add("</g>");
}

/// A circle's image under the covariance's Cholesky factor, which is a line if that is singular.
std::string ellipse(const Chart& chart, const Series& series, Point centre, int deviations) {
  constexpr int corners = 96;
  const Value independence = std::sqrt(1 - series.correlation * series.correlation);
  std::string outline;
  for (int corner = 0; corner < corners; ++corner) {
    const double angle = 2 * std::numbers::pi * corner / corners;
    const Value u = deviations * std::cos(angle);
    const Value v = series.correlation * u + independence * deviations * std::sin(angle);
    outline += fmt::format("{:.2f},{:.2f} ", chart.x(centre.x + series.x_deviation * u),
                           chart.y(centre.y + series.y_deviation * v));
  }
  return outline;
}

void draw_ellipses(Chart& chart, const Series& series, double scale) {
  if (!series.centre || !series.has_spread) return;
  chart.add(R"(<g fill="none" stroke="{}" stroke-width="{:.2f}" stroke-linejoin="round">)",
            series.dark_colour, 1.6 * scale);
  chart.add(R"(<polygon class="spread-1" points="{}"/>)",
            ellipse(chart, series, *series.centre, 1));
  chart.add(R"(<polygon class="spread-2" points="{}" stroke-dasharray="6 4"/>)",
            ellipse(chart, series, *series.centre, 2));
  chart.add("</g>");
}

}  // namespace

std::string draw_scatter(const ClusterPicture& picture, const std::vector<Series>& all) {
  constexpr std::array spread_symbols{
      R"(<path d="M-9 0H9" stroke="#555" stroke-width="1.8"/>)",
      R"(<path d="M-9 0h7m4 0h7" stroke="#555" stroke-width="1.8"/>)"};
  Chart chart({.title = picture.title,
               .subtitle = picture.subtitle,
               .x = data_axis(picture.x_label, extent_of(all, &Point::x, &Series::x_deviation)),
               .y = data_axis(picture.y_label, extent_of(all, &Point::y, &Series::y_deviation)),
               .legend = legend_of(picture, all, spread_symbols)});
  const double total_points = count_points(all);
  const double scale = mark_scale(all);
  for (const Series& series : all) draw_points(chart, series, total_points);
  for (const Series& series : all) draw_ellipses(chart, series, scale);
  for (const Series& series : all) {
    if (!series.centre) continue;
    draw_centre(chart, series, chart.x(series.centre->x), chart.y(series.centre->y), scale);
  }
  return chart.document();
}

}  // namespace scfree::plot
