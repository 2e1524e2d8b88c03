// What every picture has: a page, titles, two axes with their grid, and a legend beside them.
#pragma once

#include <fmt/format.h>

#include <iterator>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "plot/axis.hpp"

namespace scfree::plot {

struct LegendEntry {
  std::string symbol;  ///< SVG, drawn around the origin.
  std::string caption;
};

/// A scale of colours, drawn in place of a legend.
struct ColourBar {
  Axis axis;
  std::vector<std::string> colours;  ///< Evenly spaced, from the axis's low end.
};

struct Frame {
  std::string title;
  std::string subtitle;
  Axis x;
  Axis y;
  std::vector<LegendEntry> legend;
  double headroom = 0;  ///< Pixels kept free above the grid.
  double aspect = 0;    ///< The grid's width over its height; 0 fills the page.
  std::optional<ColourBar> colour_bar = {};
};

/// An SVG document that starts with a frame, over which the caller draws the data.
class Chart {
 public:
  explicit Chart(const Frame& frame);

  /// Where a value lies on the page, in pixels from the left or from the top.
  [[nodiscard]] double x(Value value) const;
  [[nodiscard]] double y(Value value) const;

  /// Appends a line of SVG. Users' text does not belong here: it goes into the `Frame`.
  template <class... Arguments>
  void add(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    fmt::format_to(std::back_inserter(svg_), format, std::forward<Arguments>(arguments)...);
    svg_ += '\n';
  }

  [[nodiscard]] std::string document() const { return svg_ + "</svg>\n"; }

 private:
  void draw_page(const Frame& frame);
  void draw_x_axis(const Axis& axis);
  void draw_y_axis(const Axis& axis);
  void draw_legend(const std::vector<LegendEntry>& legend);
  void draw_colour_bar(const ColourBar& bar);

  Extent x_;
  Extent y_;
  double left_;
  double right_;
  double top_;
  double bottom_;
  std::string svg_;
};

}  // namespace scfree::plot
