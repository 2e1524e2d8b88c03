#include "plot/atoms.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "plot/chart.hpp"

namespace scfree::plot {
namespace {

constexpr std::size_t max_atoms = 5000;

using Place = std::array<double, 3>;

Axis axis_over(const char* title, Extent extent) {
  return make_axis(title, extent, extent.length() / 9);
}

/// The highest atoms, from the lowest of them up.
std::vector<Place> visible_atoms(const AtomPicture& picture) {
  std::vector<Place> places(picture.positions.size() / 3);
  for (std::size_t i = 0; i < 3 * places.size(); ++i) {
    const double side = picture.box[i % 3];
    const double rest = std::fmod(picture.positions[i], side);
    places[i / 3][i % 3] = rest < 0 ? rest + side : rest;
  }
  const auto count = static_cast<std::ptrdiff_t>(std::min(places.size(), max_atoms));
  std::partial_sort(places.begin(), places.begin() + count, places.end(),
                    [](const Place& a, const Place& b) { return a[2] > b[2]; });
  return {places.rend() - count, places.rend()};
}

/// From pale to deep blue, as `share` goes from 0 to 1.
std::string height_colour(double share) {
  const auto channel = [&](int low, int high) { return std::lround(std::lerp(low, high, share)); };
  return fmt::format("#{:02x}{:02x}{:02x}", channel(0xde, 0x08), channel(0xeb, 0x51),
                     channel(0xf7, 0x9c));
}

struct Curve {
  const char* name;
  const char* colour;
  double (*value)(const EnergySample&);
};

constexpr std::array<Curve, 3> curves{{
    {"kinetic", "#d55e00", [](const EnergySample& at) { return at.kinetic; }},
    {"total", "#222222", [](const EnergySample& at) { return at.kinetic + at.potential; }},
    {"potential", "#0072b2", [](const EnergySample& at) { return at.potential; }},
}};

}  // namespace

std::string draw_atoms(const AtomPicture& picture) {
  const std::vector<Place> places = visible_atoms(picture);
  const auto [width, depth, height] = picture.box;
  const Extent x = Extent{0, width}.padded();
  const Extent y = Extent{0, depth}.padded();
  const bool is_cut = 3 * places.size() < picture.positions.size();
  Chart chart(
      {.title = picture.title,
       .subtitle = picture.subtitle + (is_cut ? fmt::format("; the top {}", max_atoms) : ""),
       .x = axis_over("x", x),
       .y = axis_over("y", y),
       .legend = {},
       .aspect = std::clamp(width / depth, 0.25, 4.0),
       .colour_bar = ColourBar{axis_over("z", {0, height}), {height_colour(0), height_colour(1)}}});
  chart.add(R"(<path d="M{:.2f} {:.2f}H{:.2f}V{:.2f}H{:.2f}z" fill="none" stroke="#999"/>)",
            chart.x(0), chart.y(0), chart.x(width), chart.y(depth), chart.x(0));
  // Well under an atom's own radius, so that those behind it show.
  const double radius = std::clamp(0.2 * (chart.x(picture.diameter) - chart.x(0)), 1.5, 12.0);
  for (const Place& place : places) {
    chart.add(R"(<circle class="atom" cx="{:.2f}" cy="{:.2f}" r="{:.2f}" fill="{}" stroke="#345" )"
              R"(stroke-width="0.5"/>)",
              chart.x(place[0]), chart.y(place[1]), radius, height_colour(place[2] / height));
  }
  return chart.document();
}

std::string draw_energies(const EnergyPicture& picture) {
  Extent time;
  Extent energy;
  std::vector<LegendEntry> legend;
  for (const Curve& curve : curves) {
    legend.push_back(
        {fmt::format(R"(<path d="M-9 0H9" stroke="{}" stroke-width="2"/>)", curve.colour),
         curve.name});
    for (const EnergySample& sample : picture.samples) {
      time.include(sample.time);
      energy.include(curve.value(sample));
    }
  }
  Chart chart({.title = picture.title,
               .subtitle = picture.subtitle,
               .x = axis_over("time", time.length() > 0 ? time : time.padded()),
               .y = axis_over("energy an atom", energy.padded()),
               .legend = legend});
  for (const Curve& curve : curves) {
    std::string line;
    for (const EnergySample& sample : picture.samples)
      line += fmt::format("{:.2f},{:.2f} ", chart.x(sample.time), chart.y(curve.value(sample)));
    chart.add(R"(<polyline class="{}" points="{}" fill="none" stroke="{}" stroke-width="2"/>)",
              curve.name, line, curve.colour);
  }
  return chart.document();
}

}  // namespace scfree::plot
