#include "solvers/euler/flow_plot.hpp"

#include <algorithm>
#include <cmath>

#include "io/picture/png_encoder.hpp"
#include "plot/base64.hpp"
#include "plot/chart.hpp"
#include "plot/text.hpp"
#include "solvers/euler/section.hpp"

namespace scfree::euler {
namespace {

using Colour = io::PngEncoder::Colour;
using plot::Extent;

/// Few enough that their borders show as isobars.
constexpr int bands = 32;
constexpr double max_aspect = 5;
constexpr double history_aspect = 3.5;
constexpr Index max_history_spans = 800;
/// A pressure that varies by less than this share of itself is uniform but for rounding.
constexpr double uniform_share = 1e-6;

// A chart's page, in pixels.
constexpr double page_width = 900;
constexpr double below_grid = 60;
constexpr double colour_bar_end = 380;

struct Panel {
  std::string document;
  double height;  ///< Of the part of the page that is used.
};

/// From blue through pale to red, and last the grey of what lies outside the mesh.
std::vector<Colour> band_colours() {
  constexpr std::array<Colour, 5> stops{
      {{24, 48, 124}, {84, 160, 212}, {244, 244, 226}, {240, 148, 72}, {148, 16, 36}}};
  std::vector<Colour> colours(bands + 1, {96, 96, 96});
  for (int band = 0; band < bands; ++band) {
    const double place = (band + 0.5) / bands * (stops.size() - 1);
    const int stop = static_cast<int>(place);
    std::ranges::transform(stops[stop], stops[stop + 1], colours[band].begin(),
                           [&](int from, int to) { return from + (place - stop) * (to - from); });
  }
  return colours;
}

std::string png_in_base64(const Section& section, Extent scale) {
  std::string bytes;
  const auto encode = [&](std::string_view more) { bytes += more; };
  std::vector<std::uint8_t> pixels(section.samples.size());
  std::ranges::transform(section.samples, pixels.begin(), [&](double value) {
    if (!std::isfinite(value)) return bands;
    return std::min(bands - 1, static_cast<int>(bands * (value - scale.low) / scale.length()));
  });
  io::PngEncoder png(encode, section.rows, section.columns, band_colours());
  for (int row = 0; row < section.rows; ++row) {
    png.write_row(std::span(pixels).subspan(row * section.columns, section.columns));
  }
  return plot::base64(bytes);
}

Extent scale_of(const Section& section) {
  Extent scale;
  for (const double value : section.samples) {
    if (std::isfinite(value)) scale.include(value);
  }
  if (scale.length() > uniform_share * std::abs(scale.high)) return scale;
  if (scale.length() < 0) return scale.padded();
  // The value lies in the middle of a band, so that noise does not cross a border.
  const Extent around = Extent{scale.low, scale.low}.padded();
  return {around.low, around.high + around.length() / bands};
}

plot::Axis length_axis(std::string title, const Interval& side, double ticks) {
  return plot::make_axis(std::move(title), {side.low, side.high},
                         side.length() / std::clamp(ticks, 4.0, 10.0));
}

Panel draw_pressure(const Section& section, int dimensions, const std::string& title) {
  const Extent scale = scale_of(section);
  plot::ColourBar bar{plot::make_axis("pressure", scale, scale.length() / 8), {}};
  const std::vector<Colour> colours = band_colours();
  for (int band = 0; band < bands; ++band) {
    bar.colours.push_back(fmt::format("#{:02x}", fmt::join(colours[band], "")));
  }
  const double true_aspect = section.across.length() / section.upward.length();
  const double aspect = std::clamp(true_aspect, 1 / max_aspect, max_aspect);
  std::string subtitle = "Pressure";
  if (dimensions == 3) {
    subtitle += fmt::format(" in the plane {} = {:g}", "xyz"[3 - section.up], section.level);
  }
  if (aspect != true_aspect) subtitle += ", not to scale";

  plot::Chart chart({.title = title,
                     .subtitle = subtitle,
                     .x = length_axis("x", section.across, 10 * aspect),
                     .y = length_axis({"xyz"[section.up]}, section.upward, 10 / aspect),
                     .legend = {},
                     .aspect = aspect,
                     .colour_bar = bar});
  const double left = chart.x(section.across.low);
  const double top = chart.y(section.upward.high);
  const double bottom = chart.y(section.upward.low);
  chart.add(R"(<image class="field" x="{}" y="{}" width="{}" height="{}" )"
            R"(preserveAspectRatio="none" xmlns:xlink="http://www.w3.org/1999/xlink" )"
            R"(xlink:href="data:image/png;base64,{}"/>)",
            left, top, chart.x(section.across.high) - left, bottom - top,
            png_in_base64(section, scale));
  return {chart.document(), std::max(bottom + below_grid, colour_bar_end)};
}

struct Reading {
  Index iteration;
  double decade;
};

/// A long history keeps the least and the greatest residual of each short span, and its last.
std::vector<Reading> thin_out(std::span<const double> residuals) {
  std::vector<Reading> all;
  for (Index i = 0; i < std::ssize(residuals); ++i) {
    const double decade = std::log10(residuals[i]);
    if (std::isfinite(decade)) all.push_back({i + 1, decade});
  }
  if (std::ssize(all) <= 2 * max_history_spans) return all;
  std::vector<Reading> kept;
  for (Index span = 0; span < max_history_spans; ++span) {
    const auto [least, greatest] = std::ranges::minmax_element(
        all.begin() + std::ssize(all) * span / max_history_spans,
        all.begin() + std::ssize(all) * (span + 1) / max_history_spans, {}, &Reading::decade);
    kept.push_back(*std::min(least, greatest));
    kept.push_back(*std::max(least, greatest));
  }
  kept.push_back(all.back());
  return kept;
}

plot::Axis decade_axis(const std::vector<Reading>& readings) {
  Extent decades;
  for (const Reading& reading : readings) decades.include(reading.decade);
  if (readings.empty()) decades.include(0);
  decades.high = std::ceil(decades.high);
  decades.low = std::min(std::floor(decades.low), decades.high - 1);
  plot::Axis axis =
      plot::make_axis("density residual", decades, std::max<plot::Value>(1, decades.length() / 8));
  for (plot::Tick& tick : axis.ticks) tick.label = tick.value == 0 ? "1" : "1e" + tick.label;
  return axis;
}

Panel draw_history(std::span<const double> residuals) {
  const std::vector<Reading> readings = thin_out(residuals);
  const plot::Value iterations = std::max<Index>(1, std::ssize(residuals));
  const plot::Frame frame{
      .title = "Convergence",
      .subtitle = residuals.empty()
                      ? "No iterations"
                      : fmt::format("{:.2g} at iteration {}", residuals.back(), residuals.size()),
      .x = plot::make_axis("iteration", {0, iterations}, std::max<plot::Value>(1, iterations / 10)),
      .y = decade_axis(readings),
      .legend = {},
      .aspect = history_aspect};
  plot::Chart chart(frame);
  if (!readings.empty()) {
    std::string points;
    for (const Reading& reading : readings) {
      points += fmt::format("{:.2f},{:.2f} ", chart.x(reading.iteration), chart.y(reading.decade));
    }
    chart.add(R"(<polyline class="history" points="{}" fill="none" stroke="#18307c" )"
              R"(stroke-width="1.5" stroke-linejoin="round"/>)",
              points);
    chart.add(R"(<circle class="last" cx="{:.2f}" cy="{:.2f}" r="3" fill="#18307c"/>)",
              chart.x(readings.back().iteration), chart.y(readings.back().decade));
  }
  return {chart.document(), chart.y(frame.y.extent.low) + below_grid};
}

/// A document may stand inside another once its XML declaration is gone.
std::string_view nested(const Panel& panel) {
  return std::string_view(panel.document).substr(panel.document.find("<svg"));
}

}  // namespace

std::string flow_svg(const io::CellMesh& mesh, const Flow& flow, std::span<const std::string> walls,
                     std::span<const double> residuals, const std::string& title) {
  check_flow_fits(mesh, flow);
  const Panel pressure =
      draw_pressure(sample_section(mesh, flow.pressure, walls), mesh.dimensions, title);
  const Panel history = draw_history(residuals);
  return fmt::format(R"svg(<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}">
<title>{2}</title>
{3}<g class="lower" transform="translate(0 {4})">
{5}</g>
</svg>
)svg",
                     page_width, pressure.height + history.height, plot::escape(title),
                     nested(pressure), pressure.height, nested(history));
}

}  // namespace scfree::euler
