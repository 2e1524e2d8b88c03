#include <png.h>

#include <array>

#include <scfree/error.hpp>

#include "plot/heat_map.hpp"
#include "svg_reading.hpp"

namespace scfree::plot {
namespace {

using Colour = std::array<std::uint8_t, 3>;
constexpr Colour lowest{68, 1, 84};
constexpr Colour middle{33, 145, 140};
constexpr Colour highest{253, 231, 37};

std::string draw(std::int64_t rows, std::int64_t columns, std::vector<double> samples) {
  return draw_heat_map({"title", "value", rows, columns, rows, columns, std::move(samples)});
}

std::string from_base64(std::string_view text) {
  constexpr std::string_view digits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  REQUIRE(text.size() % 4 == 0);
  std::string bytes;
  unsigned bits = 0;
  int count = 0;
  for (const char digit : text.substr(0, text.find('='))) {
    bits = bits << 6 | digits.find(digit);
    if ((count += 6) >= 8) bytes += static_cast<char>(bits >> (count -= 8));
  }
  return bytes;
}

/// The colour in the middle of each cell of the embedded picture.
std::vector<Colour> colours_of(const std::string& svg, unsigned rows, unsigned columns) {
  const std::string link = elements(svg, "cells").at(0).attribute("xlink:href");
  const std::string png = from_base64(link.substr(link.find(',') + 1));
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  REQUIRE(png_image_begin_read_from_memory(&image, png.data(), png.size()));
  image.format = PNG_FORMAT_RGB;
  std::vector<Colour> pixels(image.width * image.height);
  REQUIRE(png_image_finish_read(&image, nullptr, pixels.data(), 0, nullptr));
  std::vector<Colour> cells(rows * columns);
  for (unsigned cell = 0; cell < cells.size(); ++cell) {
    const unsigned row = (cell / columns * 2 + 1) * image.height / (2 * rows);
    const unsigned column = (cell % columns * 2 + 1) * image.width / (2 * columns);
    cells[cell] = pixels[row * image.width + column];
  }
  return cells;
}

TEST_CASE("a heat map's colours are those of its bar, at any magnitude") {
  for (const double unit : {1.0, 1e-300, Limits::max()}) {
    const std::string svg = draw(2, 3, {-unit, 0, unit, unit, unit, 0});
    CHECK(colours_of(svg, 2, 3) == std::vector{lowest, middle, highest, highest, highest, middle});
    const Element bar = elements(svg, "colour-bar").at(0);
    CHECK(Ruler(svg, "colour").reads(bar["y"], unit));
    CHECK(Ruler(svg, "colour").reads(bar["y"] + bar["height"], -unit));
    CHECK(svg.find(R"(offset="0.0000" stop-color="#440154")") != svg.npos);
  }
}

TEST_CASE("a heat map's colours get lighter as its values rise") {
  std::vector<double> ramp(64);
  for (std::size_t i = 0; i < ramp.size(); ++i) ramp[i] = i;
  double before = 0;
  for (const Colour& pixel : colours_of(draw(1, 64, ramp), 1, 64)) {
    const double luma = 0.2126 * pixel[0] + 0.7152 * pixel[1] + 0.0722 * pixel[2];
    CHECK(luma > before);
    before = luma;
  }
}

TEST_CASE("a heat map's axes count the grid's cells, from the top left") {
  const std::pair<std::int64_t, std::int64_t> shapes[] = {
      {2, 3}, {3000, 1000}, {2, 100000}, {100000, 2}};
  for (const auto& [rows, columns] : shapes) {
    const std::string svg = draw_heat_map({"", "", rows, columns, 2, 2, {1, 2, 3, 4}});
    const Element cells = elements(svg, "cells").at(0);
    CHECK(Ruler(svg, "x").reads(cells["x"], -0.5));
    CHECK(Ruler(svg, "x").reads(cells["x"] + cells["width"], columns - 0.5));
    CHECK(Ruler(svg, "y").reads(cells["y"], -0.5));
    CHECK(Ruler(svg, "y").reads(cells["y"] + cells["height"], rows - 0.5));
    const double aspect = static_cast<double>(columns) / rows;
    CHECK(cells["width"] / cells["height"] ==
          doctest::Approx(std::clamp(aspect, 0.2, 5.0)).epsilon(0.01));
    CHECK(texts(svg, "subtitle").at(0).ends_with("not to scale") == (rows + columns > 100000));
  }
}

TEST_CASE("a heat map of one value, or of values that are not finite, says so") {
  const std::string one = draw(1, 1, {7});
  CHECK(colours_of(one, 1, 1) == std::vector{middle});
  CHECK(texts(one, "subtitle") == Texts{"1 × 1 cells; constant at 7"});
  CHECK(texts(one, "x-tick") == Texts{"0"});

  constexpr Colour grey{190, 190, 190};
  const std::string some = draw(2, 2, {1, Limits::quiet_NaN(), Limits::infinity(), 2});
  CHECK(colours_of(some, 2, 2) == std::vector{lowest, grey, grey, highest});
  CHECK(texts(some, "subtitle") == Texts{"2 × 2 cells; grey is not finite"});
  CHECK(elements(draw(1, 1, {Limits::quiet_NaN()}), "colour-bar").empty());
}

TEST_CASE("a heat map's text stays text, and its sizes must agree") {
  const std::string svg = draw_heat_map({"<a>", "b&c", 1, 1, 1, 1, {0}});
  CHECK(texts(svg, "title") == Texts{"&lt;a&gt;"});
  CHECK(texts(svg, "colour-label") == Texts{"b&amp;c"});
  CHECK_THROWS_AS(draw(2, 2, {1, 2, 3}), Error);
  CHECK_THROWS_AS(draw(0, 0, {}), Error);
  CHECK_THROWS_AS(draw(1, 513, std::vector<double>(513)), Error);
}

}  // namespace
}  // namespace scfree::plot
