#include <doctest/doctest.h>
#include <fmt/format.h>
#include <rapidcheck.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>
#include <sstream>

#include "plot/clusters.hpp"
#include "plot/scree.hpp"
#include "svg_reading.hpp"

namespace scfree::plot {
namespace {

using namespace std::string_literals;

bool is_finite(const std::string& svg) {
  return svg.find("nan") == svg.npos && svg.find("inf") == svg.npos;
}

bool is_on_page(Point pixel) {
  return pixel.x > 0 && pixel.x < 900 && pixel.y > 0 && pixel.y < 600;
}

bool has_short_distinct_ticks(const std::string& svg, const std::string& kind) {
  const Texts labels = texts(svg, kind);
  return std::set(labels.begin(), labels.end()).size() == labels.size() &&
         std::ranges::all_of(labels, [](const std::string& label) { return label.size() <= 15; });
}

std::string scatter(std::vector<Cluster> clusters) {
  return draw_clusters({"title", "subtitle", "x", "y", std::move(clusters)});
}

std::string histogram(std::vector<Cluster> clusters) {
  return draw_clusters({"title", "subtitle", "x", "", std::move(clusters)});
}

Cluster cluster_of(const std::vector<Point>& points) { return {"", points.at(0), {}, points}; }

/// Whether a scatter plot shows each point where its axes say, and a histogram counts them all.
bool are_drawn_faithfully(const std::vector<Point>& points, double tolerance = 0.05) {
  const std::string svg = scatter({cluster_of(points)});
  const Ruler x(svg, "x");
  const Ruler y(svg, "y");
  const std::vector<Element> circles = elements(svg, "point");
  for (std::size_t i = 0; i < points.size(); ++i) {
    const Point pixel{circles.at(i)["cx"], circles.at(i)["cy"]};
    if (!is_on_page(pixel) || !x.reads(pixel.x, points[i].x, tolerance) ||
        !y.reads(pixel.y, points[i].y, tolerance)) {
      return false;
    }
  }
  const std::string bars = histogram({cluster_of(points)});
  const Ruler rows(bars, "y");
  double counted = 0;
  for (const Element& bar : elements(bars, "bar")) counted += rows.value_at(bar["y"]);
  return std::abs(counted - points.size()) < 0.05 && is_finite(svg) && is_finite(bars) &&
         has_short_distinct_ticks(svg, "x-tick") && has_short_distinct_ticks(svg, "y-tick") &&
         has_short_distinct_ticks(bars, "x-tick");
}

TEST_CASE("points lie where the ticks say, at any magnitude") {
  CHECK(are_drawn_faithfully({{1, -20}, {2.5, 35}, {-4, 0}}));
  CHECK(are_drawn_faithfully({{3, 0}}));
  CHECK(are_drawn_faithfully({{-7, 1e300}, {-7, 1e300}}));
  CHECK(are_drawn_faithfully({{1, 5}, {2, 5}}));
  CHECK(are_drawn_faithfully({{10000000.1, -10000000.1}, {10000000.3, -10000000.3}}));
  CHECK(are_drawn_faithfully({{1e300, 1e-300}, {-3e300, 4e-300}}));
  CHECK(are_drawn_faithfully({{Limits::max(), 0}, {Limits::lowest(), Limits::denorm_min()}}));
  CHECK(are_drawn_faithfully({{1, 1e300}, {1 + Limits::epsilon(), std::nextafter(1e300, 0)}}, 2));
}

TEST_CASE("points lie where the ticks say, for any origin and scale") {
  CHECK(rc::check([] {
    const auto pick = [](int low, int high) {
      return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(low, high + 1));
    };
    const auto pick_scale = [&] {
      return std::pow(10.0, pick(0, 1) ? pick(-9, 9) : pick(-300, 290));
    };
    const auto pick_origin = [&] { return pick(-99, 99) * std::pow(10.0, pick(0, 12)); };
    const Point scale{pick_scale(), pick_scale()};
    const Point origin{pick_origin(), pick_origin()};
    std::vector<Point> points(pick(1, 8));
    for (Point& point : points) {
      point = {scale.x * (origin.x + pick(-50, 50)), scale.y * (origin.y + pick(-50, 50))};
    }
    RC_ASSERT(are_drawn_faithfully(points));
  }));
}

TEST_CASE("ticks are round, and leave out the digits that they share") {
  const std::string svg = scatter({cluster_of({{10000000.1, -10}, {10000000.3, 20}})});
  CHECK(texts(svg, "x-tick") == Texts{"0.10", "0.15", "0.20", "0.25", "0.30"});
  CHECK(texts(svg, "x-label") == Texts{"x − 10000000"});
  CHECK(texts(svg, "y-tick") == Texts{"−10", "−5", "0", "5", "10", "15", "20"});
  CHECK(texts(svg, "y-label") == Texts{"y"});
}

TEST_CASE("wide labels skip ticks") {
  const std::string svg = scatter({cluster_of({{1.00001e300, 0}, {1.00009e300, 0}})});
  const std::vector<Element> ticks = elements(svg, "x-tick");
  CHECK(ticks.at(0).text == "1.00001e+300");
  CHECK(ticks.at(1).text == "1.00003e+300");
}

TEST_CASE("ellipses lie at Mahalanobis distances 1 and 2, and on the page") {
  const Point centre{0.003, -5000};
  for (const Covariance spread : {Covariance{4, 0, 1}, {1e-6, 8, 1e8}, {9e4, -500, 4}}) {
    const std::string svg = scatter({{"", centre, spread, {centre}}});
    const Ruler x(svg, "x");
    const Ruler y(svg, "y");
    const Point marked = elements(svg, "centre").at(0).pairs("transform").at(0);
    CHECK(x.reads(marked.x, centre.x));
    CHECK(y.reads(marked.y, centre.y));
    const auto [xx, xy, yy] = spread;
    for (const int distance : {1, 2}) {
      const auto outline = elements(svg, fmt::format("spread-{}", distance)).at(0).pairs("points");
      std::set<std::pair<bool, bool>> quadrants;
      for (const Point pixel : outline) {
        const double dx = x.value_at(pixel.x) - centre.x;
        const double dy = y.value_at(pixel.y) - centre.y;
        const double squared =
            (yy * dx * dx - 2 * xy * dx * dy + xx * dy * dy) / (xx * yy - xy * xy);
        CHECK(std::abs(std::sqrt(squared) - distance) < 0.002);
        CHECK(is_on_page(pixel));
        quadrants.emplace(dx > 0, dy > 0);
      }
      CHECK(quadrants.size() == 4);
    }
  }
}

TEST_CASE("a singular covariance is a line, even if rounding has made it indefinite") {
  for (const Covariance spread : {Covariance{1, -2, 4}, {1, -2.0000001, 4}, {1, 0, -1e-20}}) {
    const std::string svg = scatter({{"", {}, spread, {}}});
    REQUIRE(is_finite(svg));
    const Ruler x(svg, "x");
    const Ruler y(svg, "y");
    const std::vector<Point> outline = elements(svg, "spread-2").at(0).pairs("points");
    for (const Point pixel : outline) CHECK(y.reads(pixel.y, spread.xy * x.value_at(pixel.x)));
    CHECK(x.reads(std::ranges::max(outline, {}, &Point::x).x, 2));
  }
}

TEST_CASE("pictures survive having nothing to show, and leave out what is not finite") {
  const double nan = Limits::quiet_NaN();
  const double infinity = Limits::infinity();
  for (const auto draw : {scatter, histogram}) {
    CHECK(is_finite(draw({})));
    const std::string svg = draw({{"zero", {1, 1}, Covariance{}, {}},
                                  {"lost", {nan, 0}, Covariance{1, 0, 1}, {{infinity, 0}, {2, 2}}},
                                  {"overflowed", {3, 3}, Covariance{infinity, nan, 1}, {}}});
    CHECK(is_finite(svg));
    CHECK(elements(svg, "centre").size() == 2);
    CHECK(elements(svg, "spread-1").size() == 1);
    CHECK(elements(svg, "point").size() + elements(svg, "bar").size() == 1);
  }
  CHECK(is_finite(draw_scree({"", "", {}})));
  CHECK(is_finite(draw_scree({"", "", {0, 0, 0}})));
  CHECK(is_finite(draw_scree({"", "", {Limits::denorm_min()}})));
  CHECK(is_finite(draw_scree({"", "", {infinity, nan, -1e-17}})));
}

TEST_CASE("a histogram stacks clusters, marks their spread, and ignores y") {
  const double nan = Limits::quiet_NaN();
  const std::string svg =
      histogram({{"", {0.5, nan}, Covariance{0.04, nan, nan}, {{0.3, nan}, {0.31, 7}}},
                 cluster_of({{0.3, 0}, {0.32, 0}, {0.33, 0}, {0.72, 0}})});
  const Ruler x(svg, "x");
  const Ruler y(svg, "y");
  const struct { double left, base, top; } expected[] = {{0.3, 0, 2}, {0.3, 2, 5}, {0.7, 0, 1}};
  const std::vector<Element> bars = elements(svg, "bar");
  REQUIRE(bars.size() == std::size(expected));
  for (std::size_t i = 0; i < bars.size(); ++i) {
    CHECK(x.reads(bars[i]["x"], expected[i].left, 1));
    CHECK(x.reads(bars[i]["x"] + bars[i]["width"], expected[i].left + 0.05, 1));
    CHECK(y.reads(bars[i]["y"], expected[i].top));
    CHECK(y.reads(bars[i]["y"] + bars[i]["height"], expected[i].base));
  }
  CHECK(bars[0].attribute("fill") != bars[1].attribute("fill"));
  CHECK(x.reads(elements(svg, "centre").at(0).pairs("transform").at(0).x, 0.5));
  for (const int deviations : {1, 2}) {
    const Element whisker = elements(svg, fmt::format("spread-{}", deviations)).at(0);
    CHECK(x.reads(whisker["x1"], 0.5 - 0.2 * deviations));
    CHECK(x.reads(whisker["x2"], 0.5 + 0.2 * deviations));
  }
}

TEST_CASE("the legend stands beside the data, and gives way to many clusters") {
  const auto picture_of = [](int count) {
    std::vector<Cluster> clusters(count);
    for (int i = 0; i < count; ++i) clusters[i] = {std::to_string(i), {1.0 * i, 0}, {}, {}};
    return scatter(clusters);
  };
  const std::string few = picture_of(3);
  CHECK(texts(few, "caption") == Texts{"0", "1", "2"});
  CHECK(elements(few, "caption").at(0)["x"] >
        elements(few, "centre").at(2).pairs("transform").at(0).x + 40);
  CHECK(texts(picture_of(20), "caption").back() == "19");
  CHECK(texts(picture_of(25), "caption").back() == "… and 5 more");
  const std::string many = picture_of(3000);
  CHECK(texts(many, "caption").empty());
  CHECK(elements(many, "centre").size() == 3000);
}

void check_scree(const std::vector<double>& ratios, int magnification, const std::string& caption) {
  const std::string svg = draw_scree({"title", "subtitle", ratios});
  CHECK(texts(svg, "caption").at(0) == caption);
  const Ruler x(svg, "x");
  const Ruler y(svg, "y");
  const std::vector<Element> bars = elements(svg, "bar");
  const std::vector<Point> line = elements(svg, "total").at(0).pairs("points");
  REQUIRE(bars.size() == ratios.size());
  double total = 0;
  for (std::size_t i = 0; i < ratios.size(); ++i) {
    total += ratios[i];
    REQUIRE(x.reads(bars[i]["x"] + bars[i]["width"] / 2, i + 1));
    REQUIRE(y.reads(bars[i]["y"], 100 * ratios[i] * magnification));
    REQUIRE(y.reads(bars[i]["y"] + bars[i]["height"], 0));
    REQUIRE(x.reads(line.at(i).x, i + 1));
    REQUIRE(y.reads(line.at(i).y, 100 * total));
    REQUIRE(is_on_page(line.at(i)));
  }
}

TEST_CASE("a scree plot's bars are the shares, and its line is their running total") {
  check_scree({0.7, 0.2, 0.1}, 1, "share");
  check_scree({0.02, 0.01}, 1, "share");
  check_scree({0, 0}, 1, "share");
  check_scree(std::vector(4096, 1.0 / 4096), 1000, "share × 1000");
  const std::string lone = draw_scree({"", "", {0.925}});
  CHECK(texts(lone, "x-tick") == Texts{"1"});
  CHECK(texts(lone, "share") == Texts{"92.5%"});
}

/// What becomes of `text` in each place that takes some.
Texts as_drawn(const std::string& text) {
  const std::string svg = draw_clusters({text, text, text, text, {{text, {}, {}, {}}}});
  Texts drawn;
  for (const char* kind : {"title", "subtitle", "x-label", "y-label", "caption"}) {
    drawn.push_back(texts(svg, kind).at(0));
  }
  CHECK(svg.find("<title>" + drawn[0] + "</title>") != svg.npos);
  return drawn;
}

TEST_CASE("users' text stays text") {
  const std::pair<std::string, std::string> cases[] = {
      {"<b>&amp;]]>", "&lt;b&gt;&amp;amp;]]&gt;"},
      {"{} é 日本 😀", "{} é 日本 😀"},
      {"a\tb\r\nc", "a b  c"},
      {"\0\x1b\x7f\xc2\x85"s, "����"},     // Controls.
      {"\xef\xbf\xbe\xef\xbf\xbf", "��"},  // U+FFFE and U+FFFF.
      {"caf\xe9<\x80\xff", "caf�&lt;��"},  // Latin-1.
      {"\xc0\xbc\xe0\x80\xbc", "�����"},   // Overlong.
      {"\xed\xa0\x80", "���"},             // A surrogate.
      {"\xf4\x90\x80\x80", "����"},        // Beyond U+10FFFF.
      {"a\xe6\x97", "a�"},                 // Cut short.
  };
  for (const auto& example : cases) CHECK(as_drawn(example.first) == Texts(5, example.second));
}

TEST_CASE("long text is shortened between characters") {
  const auto repeat = [](const std::string& piece, std::size_t times) {
    std::string text;
    while (times-- > 0) text += piece;
    return text;
  };
  for (const std::string piece : {"a", "é", "e\u0301", "日", "😀", "&"}) {
    const std::string escaped = piece == "&" ? "&amp;" : piece;
    for (const std::string& drawn : as_drawn(repeat(piece, 1000))) {
      const std::size_t kept = (drawn.size() - "…"s.size()) / escaped.size();
      CHECK(drawn == repeat(escaped, kept) + "…");
      CHECK(kept >= 10);
      CHECK(kept <= 100);
    }
  }
}

}  // namespace
}  // namespace scfree::plot
