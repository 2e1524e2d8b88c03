#include <doctest/doctest.h>
#include <png.h>

#include <cstring>

#include <scfree/error.hpp>

#include "../plot/svg_reading.hpp"
#include "meshes.hpp"
#include "scratch.hpp"
#include "solvers/euler/example_mesh.hpp"
#include "solvers/euler/flow_plot.hpp"
#include "solvers/euler/section.hpp"

namespace scfree::euler::test {
namespace {

using doctest::Contains;
using scfree::test::ScratchFolder;
using Values = std::vector<double>;

/// Gas at rest, whose pressure is 100 + x + 2y + 3z.
Flow linear_flow(const io::CellMesh& mesh) {
  Flow flow{Values(mesh.point_count(), 1), Values(mesh.points.size()),
            Values(mesh.point_count(), 100)};
  for (std::size_t i = 0; i < mesh.points.size(); ++i) {
    flow.pressure[i / mesh.dimensions] += (i % mesh.dimensions + 1) * mesh.points[i];
  }
  return flow;
}

Flow square_flow() { return {{1.4, 1.4, 1.4, 1.4}, {3, 4, 0, 0, 1, 0, 0, -2}, {4, 1, 1, 1}}; }

template <class T>
std::vector<T> vtu_array(const std::string& file, const std::string& name) {
  const std::size_t offset = file.find("offset=\"", file.find("Name=\"" + name + '"')) + 8;
  const std::size_t start =
      file.find('_', file.find("<AppendedData")) + 1 + std::stoul(file.substr(offset));
  std::uint64_t bytes = 0;
  std::memcpy(&bytes, &file.at(start), sizeof(bytes));
  REQUIRE(start + sizeof(bytes) + bytes < file.size());
  std::vector<T> values(bytes / sizeof(T));
  std::memcpy(values.data(), &file[start + sizeof(bytes)], bytes);
  return values;
}

TEST_CASE("a .csv has a row for each point") {
  const ScratchFolder folder;
  write_flow(folder / "flat.CSV", square_of_two_triangles(), square_flow());
  CHECK(folder.read("flat.CSV") ==
        "x,y,density,velocity_x,velocity_y,pressure,mach\n"
        "0,0,1.4,3,4,4,2.5\n1,0,1.4,0,0,1,0\n1,1,1.4,1,0,1,1\n0,1,1.4,0,-2,1,2\n");

  const io::CellMesh cube = box(Shape::hexahedron, {20, 20, 20});
  write_flow(folder / "cube.csv", cube, linear_flow(cube));
  const std::string text = folder.read("cube.csv");
  CHECK(text.starts_with("x,y,z,density,velocity_x,velocity_y,velocity_z,pressure,mach\n"));
  CHECK(text.ends_with("\n1,1,1,1,0,0,0,106,0\n"));
  CHECK(std::ranges::count(text, '\n') == 1 + 21 * 21 * 21);
}

TEST_CASE("a .vtu has vectors in space, and cells the right way round") {
  const ScratchFolder folder;
  write_flow(folder / "a.vtu", square_of_two_triangles(), square_flow());
  const std::string file = folder.read("a.vtu");
  CHECK(file.find(R"(NumberOfPoints="4" NumberOfCells="2")") != file.npos);
  CHECK(vtu_array<double>(file, "points") == Values{0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0});
  CHECK(vtu_array<double>(file, "velocity") == Values{3, 4, 0, 0, 0, 0, 1, 0, 0, 0, -2, 0});
  CHECK(vtu_array<double>(file, "density") == square_flow().density);
  CHECK(vtu_array<double>(file, "pressure") == square_flow().pressure);
  CHECK(vtu_array<double>(file, "mach") == Values{2.5, 0, 1, 2});
  CHECK(vtu_array<std::int32_t>(file, "connectivity") == std::vector{0, 1, 2, 2, 3, 0});
  CHECK(vtu_array<std::int64_t>(file, "offsets") == std::vector<std::int64_t>{3, 6});
  CHECK(vtu_array<std::uint8_t>(file, "types") == std::vector<std::uint8_t>{5, 5});
}

TEST_CASE("a refused output leaves no file") {
  const ScratchFolder folder;
  CHECK_THROWS_WITH_AS(check_flow_output(folder / "a.vtk"), Contains(".vtu or .csv"), InputError);
  CHECK_THROWS_AS(check_flow_output(folder / "missing/a.vtu"), InputError);
  CHECK_THROWS_WITH_AS(write_flow(folder / "a.vtu", square_of_two_triangles(), {}),
                       Contains("do not fit 4 points"), Error);
  CHECK_THROWS_AS(flow_svg(square_of_two_triangles(), {}, {}, {}, ""), Error);
  check_flow_output(folder / "a.vtu");
  CHECK(folder.files().empty());
}

TEST_CASE("a section has a linear field's values in every pixel") {
  for (const Shape shape : cell_shapes) {
    CAPTURE(shape);
    // The hexahedra are warped, and the tetrahedra have points in the plane.
    const io::CellMesh mesh =
        scrambled(box(shape, {3, 2, 3}, shape == Shape::tetrahedron ? 0 : 0.2), 4);
    const Section section = sample_section(mesh, linear_flow(mesh).pressure, {});
    REQUIRE(section.rows == max_section_pixels);
    REQUIRE(section.columns == max_section_pixels);
    int wrong = 0;
    for (int row = 0; row < section.rows; ++row) {
      for (int column = 0; column < section.columns; ++column) {
        const double up = 1 - (row + 0.5) / section.rows;
        const double value =
            100 + (column + 0.5) / section.columns + (mesh.dimensions == 2 ? 2 * up : 1 + 3 * up);
        wrong += !(std::abs(section.samples[row * section.columns + column] - value) < 1e-9);
      }
    }
    CHECK(wrong == 0);
  }
}

TEST_CASE("a section shows the walls' surroundings, and a slab's broad side") {
  const io::CellMesh mesh = airfoil_mesh(32);
  const Section near = sample_section(mesh, linear_flow(mesh).pressure, Names{"airfoil"});
  CHECK(near.across.middle() == doctest::Approx(0.5));
  CHECK(near.across.length() == doctest::Approx(2.2));
  CHECK(std::isnan(near.samples[near.rows / 2 * near.columns + near.columns / 2]));
  CHECK(std::isfinite(near.samples[0]));

  io::CellMesh slab = box(Shape::hexahedron, {2, 2, 1});
  for (std::size_t z = 2; z < slab.points.size(); z += 3) slab.points[z] /= 8;
  const Section broad = sample_section(slab, linear_flow(slab).pressure, Names{"z0"});
  CHECK(broad.up == 1);
  CHECK(broad.level == 0.0625);
  CHECK(broad.upward.length() == 1);
}

/// The red, green and blue of each pixel of the embedded picture.
std::vector<std::array<std::uint8_t, 3>> pixels_of(const std::string& svg) {
  constexpr std::string_view digits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  const std::string link = plot::elements(svg, "field").at(0).attribute("xlink:href");
  const std::string text = link.substr(link.find(',') + 1);
  REQUIRE(text.size() % 4 == 0);
  std::vector<std::uint8_t> png(text.size() / 4 * 3);
  for (std::size_t bit = 0; bit < 8 * png.size(); ++bit) {
    png[bit / 8] |= (digits.find(text[bit / 6]) >> (5 - bit % 6) & 1) << (7 - bit % 8);
  }
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  REQUIRE(png_image_begin_read_from_memory(&image, png.data(), png.size()));
  image.format = PNG_FORMAT_RGB;
  std::vector<std::array<std::uint8_t, 3>> pixels(image.width * image.height);
  REQUIRE(png_image_finish_read(&image, nullptr, pixels.data(), 0, nullptr));
  return pixels;
}

TEST_CASE("the picture reads as the pressure and the history, and stays small") {
  const io::CellMesh mesh = square_of_two_triangles();
  Values residuals(100'000);
  for (std::size_t i = 0; i < residuals.size(); ++i) residuals[i] = std::pow(10, -6e-5 * i);
  residuals[50'001] = 10;
  const std::string svg = flow_svg(mesh, linear_flow(mesh), {}, residuals, "<b>{} & co");
  CHECK(svg.size() < 100'000);
  CHECK(svg.find("<b>") == svg.npos);
  CHECK(svg.find("<?xml", 1) == svg.npos);
  CHECK(plot::texts(svg, "title").at(0) == "&lt;b&gt;{} &amp; co");

  const plot::Element bar = plot::elements(svg, "colour-bar").at(0);
  CHECK(plot::Ruler(svg, "colour").reads(bar["y"], 103, 1));
  CHECK(plot::Ruler(svg, "colour").reads(bar["y"] + bar["height"], 100, 1));
  const auto pixels = pixels_of(svg);
  const auto top_right = pixels.at(max_section_pixels - 1);
  const auto bottom_left = pixels.at(pixels.size() - max_section_pixels);
  CHECK(top_right[0] > 2 * top_right[2]);
  CHECK(bottom_left[2] > 2 * bottom_left[0]);

  const std::string lower = svg.substr(svg.find("class=\"lower\""));
  const std::vector<plot::Element> ticks = plot::elements(lower, "y-tick");
  const std::vector<plot::Point> line = plot::elements(lower, "history").at(0).pairs("points");
  CHECK(ticks.front().text == "1e−6");
  CHECK(ticks.back().text == "1e1");
  CHECK(std::abs(line.back().y - ticks.front()["y"]) < 0.05);
  CHECK(plot::Ruler(lower, "x").reads(line.back().x, 100'000));
  CHECK(std::ranges::min(line, {}, &plot::Point::y).y == ticks.back()["y"]);
}

TEST_CASE("rounding is not drawn as a flow, nor a residual that has no logarithm") {
  Flow flow = square_flow();
  flow.pressure = {1, 1 + 1e-15, 1, 1 - 1e-15};
  const std::string svg =
      flow_svg(square_of_two_triangles(), flow, {}, Values{0, std::nan(""), HUGE_VAL}, "");
  const auto pixels = pixels_of(svg);
  CHECK(std::ranges::count(pixels, pixels[0]) == std::ssize(pixels));
  CHECK(plot::elements(svg, "history").empty());
}

}  // namespace
}  // namespace scfree::euler::test
