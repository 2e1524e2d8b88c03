#include "plot/heat_map.hpp"

#include <algorithm>
#include <cmath>

#include <scfree/error.hpp>

#include "io/picture/png_encoder.hpp"
#include "plot/base64.hpp"
#include "plot/chart.hpp"

namespace scfree::plot {
namespace {

using Colour = io::PngEncoder::Colour;

/// Evenly spaced colours of viridis (Smith and van der Walt, CC0), whose lightness rises steadily.
constexpr std::array<Colour, 9> stops{{{68, 1, 84},
                                       {71, 45, 123},
                                       {59, 82, 139},
                                       {44, 114, 142},
                                       {33, 145, 140},
                                       {40, 174, 128},
                                       {94, 201, 98},
                                       {173, 220, 48},
                                       {253, 231, 37}}};
constexpr Colour grey{190, 190, 190};
/// The palette has this many steps of the scale, and then grey.
constexpr int levels = 255;
constexpr double max_aspect = 5;

std::vector<Colour> make_palette() {
  std::vector<Colour> palette(levels + 1, grey);
  for (int level = 0; level < levels; ++level) {
    const double place = level * (stops.size() - 1.0) / (levels - 1);
    const std::size_t below = std::min(static_cast<std::size_t>(place), stops.size() - 2);
    for (std::size_t channel = 0; channel < grey.size(); ++channel) {
      palette[level][channel] =
          std::lround(std::lerp(stops[below][channel], stops[below + 1][channel], place - below));
    }
  }
  return palette;
}

/// Some viewers blur a picture that they enlarge, whatever it asks, so few samples are repeated.
std::string encode_png(const HeatMap& map, Extent scale) {
  const std::int64_t down = max_heat_map_samples / map.sample_rows;
  const std::int64_t across = max_heat_map_samples / map.sample_columns;
  std::string png;
  io::PngEncoder encoder([&](std::string_view bytes) { png += bytes; }, down * map.sample_rows,
                         across * map.sample_columns, make_palette());
  std::vector<std::uint8_t> row(across * map.sample_columns);
  for (auto sample = map.samples.begin(); sample != map.samples.end();) {
    for (auto pixel = row.begin(); pixel != row.end(); ++sample) {
      const Value share = (*sample - scale.low) / scale.length();
      pixel = std::fill_n(pixel, across,
                          std::isfinite(*sample) ? std::lround((levels - 1) * share) : levels);
    }
    for (std::int64_t copy = 0; copy < down; ++copy) encoder.write_row(row);
  }
  return png;
}

/// A tick is at the middle of its cell. `share` is the axis's length over that of the longer one.
Axis cell_axis(std::string title, std::int64_t cells, double share) {
  const Value min_step = std::max<Value>(1, cells / std::max(10 * std::min(share, 1.0), 3.0));
  Axis axis = make_axis(std::move(title), {0, static_cast<Value>(cells - 1)}, min_step);
  axis.extent = {-0.5, static_cast<Value>(cells) - 0.5};
  return axis;
}

ColourBar colour_bar(const std::string& name, Extent scale) {
  ColourBar bar{make_axis(name, scale, scale.length() / 8), {}};
  for (const Colour& stop : stops)
    bar.colours.push_back(fmt::format("#{:02x}", fmt::join(stop, "")));
  return bar;
}

std::string subtitle_of(const HeatMap& map, Extent values, bool is_stretched) {
  std::string text = fmt::format("{} × {} cells", map.rows, map.columns);
  if (map.sample_rows < map.rows || map.sample_columns < map.columns) {
    text += fmt::format(", sampled at {} × {}", map.sample_rows, map.sample_columns);
  }
  if (is_stretched) text += ", not to scale";
  if (values.length() == 0) text += fmt::format("; constant at {:g}", values.low);
  if (!std::ranges::all_of(map.samples, [](double value) { return std::isfinite(value); })) {
    text += "; grey is not finite";
  }
  return text;
}

void check_sizes(const HeatMap& map) {
  const auto [fewest, most] = std::minmax(map.sample_rows, map.sample_columns);
  if (map.rows > 0 && map.columns > 0 && fewest > 0 && most <= max_heat_map_samples &&
      std::ssize(map.samples) == fewest * most) {
    return;
  }
  throw Error(
      fmt::format("a heat map of {} x {} cells cannot be drawn from {} values as {} x {} samples",
                  map.rows, map.columns, map.samples.size(), map.sample_rows, map.sample_columns));
}

}  // namespace

std::string draw_heat_map(const HeatMap& map) {
  check_sizes(map);
  Extent values;
  for (const double sample : map.samples) {
    if (std::isfinite(sample)) values.include(sample);
  }
  const Extent scale = values.length() > 0 ? values : values.padded();
  const double true_aspect = static_cast<double>(map.columns) / map.rows;
  const double aspect = std::clamp(true_aspect, 1 / max_aspect, max_aspect);

  Frame frame{.title = map.title,
              .subtitle = subtitle_of(map, values, aspect != true_aspect),
              .x = cell_axis("column", map.columns, aspect),
              .y = cell_axis("row", map.rows, 1 / aspect),
              .legend = {},
              .aspect = aspect};
  std::swap(frame.y.extent.low, frame.y.extent.high);  // Row 0 is on top.
  if (values.length() >= 0) frame.colour_bar = colour_bar(map.value_name, scale);

  Chart chart(frame);
  const double left = chart.x(frame.x.extent.low);
  const double top = chart.y(frame.y.extent.high);
  // Viewers know one or the other way to ask for sharp cells.
  chart.add(
      R"(<image class="cells" x="{}" y="{}" width="{}" height="{}" preserveAspectRatio="none" )"
      R"(image-rendering="optimizeSpeed" style="image-rendering:pixelated" )"
      R"(xmlns:xlink="http://www.w3.org/1999/xlink" xlink:href="data:image/png;base64,{}"/>)",
      left, top, chart.x(frame.x.extent.high) - left, chart.y(frame.y.extent.low) - top,
      base64(encode_png(map, scale)));
  return chart.document();
}

}  // namespace scfree::plot
