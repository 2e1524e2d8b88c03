// Reads a picture as a person would: positions become values by way of the ticks' labels.
#pragma once

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <sstream>
#include <string>
#include <vector>

#include "plot/clusters.hpp"

namespace scfree::plot {

using Texts = std::vector<std::string>;
using Limits = std::numeric_limits<double>;

/// Reads a number that may have a typographic minus.
inline long double number_in(const std::string& text) {
  return text.starts_with("−") ? -std::stold(text.substr(std::string_view("−").size()))
                               : std::stold(text);
}

struct Element {
  std::string tag;
  std::string text;

  [[nodiscard]] std::string attribute(const std::string& name) const {
    const std::size_t start = tag.find(' ' + name + "=\"") + name.size() + 3;
    return tag.substr(start, tag.find('"', start) - start);
  }
  double operator[](const std::string& name) const { return std::stod(attribute(name)); }

  /// The pairs in a list of points, or the translation in a transform.
  [[nodiscard]] std::vector<Point> pairs(const std::string& name) const {
    std::string list = attribute(name);
    std::ranges::replace(list, ',', ' ');
    std::istringstream numbers(list.substr(list.find('(') + 1));
    std::vector<Point> found;
    for (Point pair; numbers >> pair.x >> pair.y;) found.push_back(pair);
    return found;
  }
};

inline std::vector<Element> elements(const std::string& svg, const std::string& kind) {
  const std::string mark = " class=\"" + kind + '"';
  std::vector<Element> found;
  for (std::size_t at = svg.find(mark); at != svg.npos; at = svg.find(mark, at + 1)) {
    const std::size_t end = svg.find('>', at) + 1;
    found.push_back({svg.substr(at, end - at), svg.substr(end, svg.find('<', end) - end)});
  }
  return found;
}

inline Texts texts(const std::string& svg, const std::string& kind) {
  Texts found;
  for (const Element& element : elements(svg, kind)) found.push_back(element.text);
  return found;
}

/// The scale that an axis's first and last labels give, with the offset in its title.
class Ruler {
 public:
  Ruler(const std::string& svg, const std::string& axis) {
    const std::string coordinate = axis == "x" ? "x" : "y";
    const std::vector<Element> ticks = elements(svg, axis + "-tick");
    REQUIRE(ticks.size() >= 2);
    first_pixel_ = ticks.front()[coordinate];
    first_value_ = number_in(ticks.front().text);
    per_pixel_ =
        (number_in(ticks.back().text) - first_value_) / (ticks.back()[coordinate] - first_pixel_);

    const std::string title = texts(svg, axis + "-label").at(0);
    const std::string last_word = title.substr(title.rfind(' ') + 1);
    if (title.find(" − ") != title.npos) offset_ = std::stold(last_word);
    if (title.find(" + ") != title.npos) offset_ = -std::stold(last_word);
  }

  [[nodiscard]] double value_at(double pixel) const {
    return offset_ + first_value_ + (pixel - first_pixel_) * per_pixel_;
  }
  [[nodiscard]] bool reads(double pixel, double value, double tolerance = 0.05) const {
    return std::abs(first_pixel_ + (value - offset_ - first_value_) / per_pixel_ - pixel) <
           tolerance;
  }

 private:
  double first_pixel_ = 0;
  long double first_value_ = 0;
  long double per_pixel_ = 0;
  long double offset_ = 0;
};

}  // namespace scfree::plot
