#include "plot/ranking.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

#include "plot/chart.hpp"
#include "plot/text.hpp"

namespace scfree::plot {
namespace {

constexpr const char* line_colour = "#0072b2";
constexpr const char* top_colour = "#d55e00";
constexpr std::size_t max_named = 20;
/// A long name must leave room for its rank.
constexpr double max_label_ems = 13;

/// Its values are the logarithms of those from `least` to `most`.
Axis logarithmic_axis(const char* title, double least, double most) {
  constexpr Value max_ticks = 10;
  Extent extent{std::log10(least), std::log10(most)};
  // Half a decade always has a tick.
  const Value lacking = std::max<Value>(0, 0.5 - extent.length());
  extent = Extent{extent.low - lacking / 2, extent.high + lacking / 2}.padded();

  Axis axis{extent, {}, title, {}};
  const int stride = static_cast<int>(std::ceil(extent.length() / max_ticks));
  for (int power = static_cast<int>(std::floor(extent.low)); power <= extent.high;
       power += stride) {
    for (const int digit : {1, 2, 5}) {
      const double value = digit * std::pow(10.0, power);
      const Value at = std::log10(value);
      if (at < extent.low || at > extent.high || (digit > 1 && extent.length() > 3)) continue;
      axis.ticks.push_back({at, fmt::format("{:.7g}", value)});
    }
  }
  return axis;
}

std::vector<LegendEntry> legend_of(std::span<const RankedVertex> named) {
  std::vector<LegendEntry> legend{
      {R"(<path d="M-9 0H9" stroke="#777" stroke-dasharray="4 3"/>)", "mean rank"}};
  if (!named.empty())
    legend.push_back({fmt::format(R"(<circle r="4" fill="{}"/>)", top_colour), "vertex: rank"});
  for (std::size_t i = 0; i < named.size(); ++i) {
    legend.push_back(
        {fmt::format(R"(<text x="8" dy="4" text-anchor="end" fill="{}">{}.</text>)", top_colour,
                     i + 1),
         fmt::format("{}: {:.3g}", shorten(named[i].label, max_label_ems), named[i].rank)});
  }
  return legend;
}

/// Through every place at first, and then through places that are 1% apart.
void draw_curve(Chart& chart, const std::vector<double>& descending) {
  std::string line;
  for (std::size_t place = 1;; place = std::min(place + 1 + place / 100, descending.size())) {
    line += fmt::format("{:.2f},{:.2f} ", chart.x(std::log10(place)),
                        chart.y(std::log10(descending[place - 1])));
    if (place == descending.size()) break;
  }
  chart.add(R"(<polyline class="ranks" points="{}" fill="none" stroke="{}" stroke-width="2"/>)",
            line, line_colour);
}

}  // namespace

std::string draw_ranking(const RankingPicture& picture) {
  std::vector<double> descending;
  std::ranges::copy_if(picture.ranks, std::back_inserter(descending),
                       [](double rank) { return rank > 0; });
  std::ranges::sort(descending, std::greater());
  const auto named =
      picture.top.first(std::min({picture.top.size(), descending.size(), max_named}));
  const auto vertices = static_cast<double>(picture.ranks.size());
  const double mean = 1 / vertices;

  const Frame frame{
      .title = picture.title,
      .subtitle = picture.subtitle,
      .x = logarithmic_axis("place", 1, vertices),
      .y = logarithmic_axis("rank", std::min(descending.at(descending.size() - 1), mean),
                            descending[0]),
      .legend = legend_of(named)};
  Chart chart(frame);
  chart.add(R"(<path d="M{:.2f} {:.2f}H{:.2f}" stroke="#777" stroke-dasharray="4 3"/>)",
            chart.x(frame.x.extent.low), chart.y(std::log10(mean)), chart.x(frame.x.extent.high));
  draw_curve(chart, descending);
  for (std::size_t i = 0; i < named.size(); ++i) {
    chart.add(R"(<circle class="top" cx="{:.2f}" cy="{:.2f}" r="4" fill="{}"/>)",
              chart.x(std::log10(i + 1)), chart.y(std::log10(named[i].rank)), top_colour);
  }
  return chart.document();
}

}  // namespace scfree::plot
