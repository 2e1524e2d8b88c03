// Clusters in one column: stacked bars, under centres with whiskers.
#include <algorithm>
#include <cmath>

#include "plot/series.hpp"

namespace scfree::plot {
namespace {

/// Bins of a round width that cover an extent. Each includes its lower edge.
class Bins {
 public:
  Bins(Extent extent, double at_most)
      : width_(round_step(extent.length() / at_most)),
        first_(position(extent.low)),
        size_(index_of(extent.high) + 1) {}

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] Value edge(std::size_t bin) const { return (first_ + bin) * width_; }
  [[nodiscard]] std::size_t index_of(Value x) const {
    return static_cast<std::size_t>(position(x) - first_);
  }

  [[nodiscard]] std::vector<int> count(const std::vector<Point>& points) const {
    std::vector<int> counts(size_);
    for (const Point& point : points) ++counts[index_of(point.x)];
    return counts;
  }

 private:
  // The nudge keeps 0.3, which is stored as slightly less, in the bin that starts at 0.3.
  [[nodiscard]] Value position(Value x) const { return std::floor(x / width_ + 1e-4); }

  Value width_;
  Value first_;
  std::size_t size_;
};

int tallest_stack(const std::vector<Series>& all, const Bins& bins) {
  std::vector<int> stacks(bins.size());
  for (const Series& series : all) {
    for (const Point& point : series.points) ++stacks[bins.index_of(point.x)];
  }
  return std::ranges::max(stacks);
}

void draw_stacks(Chart& chart, const std::vector<Series>& all, const Bins& bins) {
  constexpr double gap = 1;
  std::vector<int> stacks(bins.size());
  for (const Series& series : all) {
    const std::vector<int> counts = bins.count(series.points);
    for (std::size_t bin = 0; bin < bins.size(); ++bin) {
      if (counts[bin] == 0) continue;
      const double left = chart.x(bins.edge(bin)) + gap / 2;
      const double right = chart.x(bins.edge(bin + 1)) - gap / 2;
      const double base = chart.y(stacks[bin]);
      stacks[bin] += counts[bin];
      const double top = chart.y(stacks[bin]);
      chart.add(R"(<rect class="bar" x="{:.2f}" y="{:.2f}" width="{:.2f}" height="{:.2f}" )"
                R"(fill="{}" fill-opacity="0.8"/>)",
                left, top, right - left, base - top, series.colour);
    }
  }
}

/// Draws a centre at the height `y`, between whiskers for its spread.
void draw_whiskers(Chart& chart, const Series& series, double y, double scale) {
  if (!series.centre) return;
  const double centre = series.centre->x;
  const auto draw_whisker = [&](int deviations, double thickness) {
    const Value reach = deviations * series.x_deviation;
    chart.add(R"(<line class="spread-{0}" x1="{1:.2f}" x2="{2:.2f}" y1="{3:.2f}" y2="{3:.2f}" )"
              R"(stroke="{4}" stroke-width="{5:.2f}"/>)",
              deviations, chart.x(centre - reach), chart.x(centre + reach), y, series.colour,
              thickness * scale);
  };
  if (series.has_spread) {
    draw_whisker(1, 6);
    draw_whisker(2, 1.8);
  }
  if (const bool few_clusters = scale >= 1; few_clusters) {
    chart.add(R"(<path d="M{:.2f} {:.2f}V{:.2f}" stroke="#444" stroke-dasharray="2 3"/>)",
              chart.x(centre), y, chart.y(0));
  }
  draw_centre(chart, series, chart.x(centre), y, scale);
}

}  // namespace

std::string draw_histogram(const ClusterPicture& picture, const std::vector<Series>& all) {
  constexpr std::array spread_symbols{R"(<path d="M-9 0H9" stroke="#555" stroke-width="6"/>)",
                                      R"(<path d="M-9 0H9" stroke="#555" stroke-width="1.8"/>)"};
  constexpr double lane_height = 18;
  const std::size_t lanes = std::min<std::size_t>(all.size(), 6);
  const Bins bins(extent_of(all, &Point::x, &Series::x_deviation),
                  std::clamp(3 * std::sqrt(count_points(all)), 20.0, 100.0));
  const Extent counts{0, 1.04 * std::max(tallest_stack(all, bins), 1)};
  Chart chart({.title = picture.title,
               .subtitle = picture.subtitle,
               .x = data_axis(picture.x_label, {bins.edge(0), bins.edge(bins.size())}),
               .y = make_axis("rows plotted", counts, std::max<Value>(counts.high / 8, 1)),
               .legend = legend_of(picture, all, spread_symbols),
               .headroom = lanes * lane_height});
  draw_stacks(chart, all, bins);
  // Centres take turns in lanes above the bars, so that their whiskers seldom overlap.
  const double first_lane = chart.y(counts.high) - (lanes - 0.5) * lane_height;
  for (std::size_t i = 0; i < all.size(); ++i) {
    draw_whiskers(chart, all[i], first_lane + (i % lanes) * lane_height, mark_scale(all));
  }
  return chart.document();
}

}  // namespace scfree::plot
