#include "plot/scree.hpp"

#include <algorithm>
#include <numeric>

#include "plot/chart.hpp"

namespace scfree::plot {
namespace {

constexpr const char* bar_colour = "#56b4e9";
constexpr const char* line_colour = "#b34700";
constexpr std::size_t max_labelled_bars = 10;
constexpr std::size_t max_dots = 50;

/// A ratio that is negative or not a number counts as 0.
double percent(double ratio) { return ratio > 0 ? 100 * std::min(ratio, 1.0) : 0; }

Axis component_axis(std::size_t components) {
  const Value count = std::max<std::size_t>(components, 1);
  const Value margin = std::max<Value>(0.6, count / 60);
  const Value min_step = std::max<Value>(count / 15, 1);
  Axis axis = make_axis("component", {1, count}, min_step);
  if (round_step(min_step) > 2) axis.ticks.insert(axis.ticks.begin(), {1, "1"});
  axis.extent = {1 - margin, count + margin};
  return axis;
}

/// Reaches 100% unless that leaves most of the picture empty.
Axis percent_axis(double total) {
  const Value top = total > 0 && total < 50 ? total : std::max(total, 100.0);
  return make_axis("variance explained (%)", {0, 1.04 * top}, top / 8);
}

int magnification_of(const std::vector<double>& shares, double total) {
  const double tallest = total > 0 ? std::ranges::max(shares) : 0;
  int factor = 1;
  while (factor * tallest < total / 20) factor *= 10;
  return factor;
}

std::vector<LegendEntry> legend_of(int magnification) {
  return {{fmt::format(R"(<path d="M-6-6H6V6H-6z" fill="{}"/>)", bar_colour),
           magnification == 1 ? "share" : fmt::format("share × {}", magnification)},
          {fmt::format(R"(<path d="M-9 0H9" stroke="{}" stroke-width="2"/>)", line_colour),
           "running total"}};
}

void draw_bars(Chart& chart, const std::vector<double>& shares, int magnification) {
  // Narrow bars overlap: gaps of less than a pixel would shimmer.
  const double pitch = chart.x(2) - chart.x(1);
  const double width = pitch < 5 ? pitch + 1 : std::min(0.75 * pitch, 120.0);
  for (std::size_t i = 0; i < shares.size(); ++i) {
    const double middle = chart.x(i + 1);
    const double top = chart.y(magnification * shares[i]);
    const double height = chart.y(0) - top;
    chart.add(R"(<rect class="bar" x="{:.2f}" y="{:.2f}" width="{:.2f}" height="{:.2f}" )"
              R"(fill="{}"/>)",
              middle - width / 2, top, width, height, bar_colour);
    if (shares.size() > max_labelled_bars) continue;
    const bool fits_inside = height > 28;
    chart.add(R"(<text class="share" x="{:.2f}" y="{:.2f}" text-anchor="middle">{:.1f}%</text>)",
              middle, fits_inside ? top + 20 : top - 8, shares[i]);
  }
}

void draw_running_total(Chart& chart, const std::vector<double>& shares) {
  std::string line;
  double total = 0;
  for (std::size_t i = 0; i < shares.size(); ++i) {
    total += shares[i];
    line += fmt::format("{:.2f},{:.2f} ", chart.x(i + 1), chart.y(total));
    if (shares.size() > max_dots) continue;
    chart.add(R"(<circle cx="{:.2f}" cy="{:.2f}" r="4" fill="{}"/>)", chart.x(i + 1),
              chart.y(total), line_colour);
  }
  chart.add(R"(<polyline class="total" points="{}" fill="none" stroke="{}" stroke-width="2"/>)",
            line, line_colour);
}

}  // namespace

std::string draw_scree(const ScreePicture& picture) {
  std::vector<double> shares(picture.explained_ratio.size());
  std::ranges::transform(picture.explained_ratio, shares.begin(), percent);
  const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
  const int magnification = magnification_of(shares, total);
  Chart chart({.title = picture.title,
               .subtitle = picture.subtitle,
               .x = component_axis(shares.size()),
               .y = percent_axis(total),
               .legend = legend_of(magnification)});
  draw_bars(chart, shares, magnification);
  draw_running_total(chart, shares);
  return chart.document();
}

}  // namespace scfree::plot
