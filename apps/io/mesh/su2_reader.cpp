#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <string>
#include <utility>

#include "io/mesh/mesh_formats.hpp"
#include "io/undecoded.hpp"

namespace scfree::io {
namespace {

constexpr std::string_view comment_mark = "%";

struct VtkType {
  int number;
  Shape shape;
  bool is_higher_order = true;
};

/// SU2 has VTK's numbers. Gmsh writes the quadratic and Lagrange types too, whose corners come
/// first.
constexpr auto vtk_types = [] {
  using enum Shape;
  return std::to_array<VtkType>({{3, line, false},
                                 {5, triangle, false},
                                 {9, quadrilateral, false},
                                 {10, tetrahedron, false},
                                 {12, hexahedron, false},
                                 {21, line},
                                 {22, triangle},
                                 {23, quadrilateral},
                                 {24, tetrahedron},
                                 {25, hexahedron},
                                 {28, quadrilateral},
                                 {29, hexahedron},
                                 {68, line},
                                 {69, triangle},
                                 {70, quadrilateral},
                                 {71, tetrahedron},
                                 {72, hexahedron}});
}();

/// Takes "KEY =" from the line and returns KEY in lower case; nothing if the line has no "=".
std::optional<std::string> take_key(LineScanner& scanner) {
  const std::size_t equals = scanner.rest().find('=');
  if (equals == std::string_view::npos) return std::nullopt;
  std::string key = lower_case(trim(scanner.rest().substr(0, equals)));
  scanner.skip(equals + 1);
  return key;
}

/// NDIME is looked up first, since the sections that depend on it may come before it.
int find_dimensions(const TextFile& text) {
  LineScanner scanner(text, comment_mark);
  while (scanner.next_line()) {
    if (take_key(scanner) == "ndime") return static_cast<int>(scanner.integer("NDIME", 2, 3));
  }
  refuse_format(
      text,
      "is neither an SU2 mesh, which has a line NDIME=, nor a Gmsh mesh, which starts with "
      "$MeshFormat; convert it to one of them");
}

class Su2Reader {
 public:
  explicit Su2Reader(const TextFile& text) : text_(text), scanner_(text, comment_mark) {
    mesh_.dimensions = find_dimensions(text);
  }

  MeshFile read() && {
    bool is_skipping = true;
    while (scanner_.next_line()) {
      if (const std::optional<std::string> key = take_key(scanner_)) {
        is_skipping = !read_section(*key);
      } else if (!is_skipping) {
        scanner_.fail("expected KEY= but found {}; check the count above it",
                      quote(scanner_.rest()));
      }
    }
    check_whole();
    if (is_higher_order_) keep_corners(mesh_);
    file_.mesh = std::move(mesh_);
    return std::move(file_);
  }

 private:
  /// False for a section that is not needed.
  bool read_section(const std::string& key) {
    if (key == "nzone") {
      if (scanner_.integer("NZONE", 1) > 1) refuse_zones();
    } else if (key == "nelem") {
      if (std::exchange(has_cells_, true)) refuse_zones();
      read_elements(mesh_.cells, mesh_.dimensions, "cell");
    } else if (key == "npoin") {
      if (std::exchange(has_points_, true)) refuse_zones();
      read_points();
    } else if (key == "nmark") {
      if (std::exchange(has_markers_, true)) refuse_zones();
      for (std::int64_t left = scanner_.count("markers", 2); left > 0; --left) read_marker();
    } else if (key == "marker_tag") {
      scanner_.fail("this marker is beyond the number that NMARK= gives; correct that");
    } else if (key == "aoa_offset") {
      file_.attack_offset = read_angle("AOA_OFFSET");
    } else if (key == "aos_offset") {
      const double degrees = read_angle("AOS_OFFSET");
      if (degrees != 0)
        file_.omissions.push_back(
            {"sideslip", fmt::format("a sideslip of {}° (AOS_OFFSET)", degrees)});
    } else if (key == "nperiodic") {
      // The first transformation is the identity, which many meshes with no periodic boundary list.
      if (scanner_.integer("NPERIODIC", 0) > 1)
        file_.omissions.push_back({"periodic", "periodic boundaries (NPERIODIC)"});
      return false;
    } else {
      return key == "ndime";
    }
    return true;
  }

  [[noreturn]] void refuse_zones() const {
    scanner_.fail("multi-zone meshes are not supported; save each zone as a file of its own");
  }

  double read_angle(std::string_view key) {
    const double degrees = scanner_.number(key);
    scanner_.end_line(key);
    if (std::abs(degrees) > 360) scanner_.fail("{} is {}; give it from -360 to 360", key, degrees);
    return degrees;
  }

  void read_points() {
    // In "NPOIN= n m" there are n points, of which m are not halo points.
    const std::int64_t count = scanner_.count("points", mesh_.dimensions, max_items);
    mesh_.points.reserve(count * mesh_.dimensions);
    for (std::int64_t point = 0; point < count; ++point) {
      scanner_.need_line("a point");
      for (int axis = 0; axis < mesh_.dimensions; ++axis) {
        mesh_.points.push_back(scanner_.number("a coordinate"));
      }
      if (mesh_.dimensions == 2) check_flat(scanner_.word());
    }
  }

  /// What follows x and y is the point's index, which is only a label, or else a constant z.
  void check_flat(std::string_view third) {
    if (third.empty() || to_integer(third)) return;
    const double z = scanner_.to_number(third, "the point's index");
    if (z == std::floor(z) || z == std::exchange(plane_, z).value_or(z)) return;
    scanner_.fail("the points have a third coordinate that varies; remove it, or correct NDIME");
  }

  void need_key(std::string_view key) {
    scanner_.need_line(key);
    if (take_key(scanner_) != lower_case(key)) {
      scanner_.fail("expected {}= but found {}; check the counts above it", key,
                    quote(trim(scanner_.line())));
    }
  }

  /// Within a name, as in 50%span, the mark starts no comment.
  std::string_view marker_name() const {
    const std::string_view name = scanner_.line().substr(scanner_.line().find('=') + 1);
    return trim(name.substr(0, std::min(name.find(" %"), name.find("\t%"))));
  }

  void read_marker() {
    need_key("MARKER_TAG");
    if (scanner_.rest().empty()) scanner_.fail("this marker has no name; give it one");
    if (scanner_.rest() == "SEND_RECEIVE") {
      scanner_.fail(
          "SEND_RECEIVE marks a partitioned or periodic mesh with halo cells, which is not "
          "supported; use the mesh that it was made from");
    }
    const std::string_view name = marker_name();
    if (!text_.decodes(name)) scanner_.fail("{}", undecoded("marker", name));
    Cells& faces = markers_.faces_of(name, mesh_);
    need_key("MARKER_ELEMS");
    read_elements(faces, mesh_.dimensions - 1, "boundary face");
  }

  Shape read_shape() {
    const std::int64_t number = scanner_.integer("an element type");
    const auto* const type = std::ranges::find(vtk_types, number, &VtkType::number);
    if (type != vtk_types.end()) {
      is_higher_order_ |= type->is_higher_order;
      return type->shape;
    }
    if (number == 13 || number == 26 || number == 32 || number == 73)
      scanner_.fail("prisms {}", unsupported_cells);
    if (number == 14 || number == 27 || number == 74)
      scanner_.fail("pyramids {}", unsupported_cells);
    scanner_.fail("element type {} is unknown; use VTK's types 3, 5, 9, 10 and 12", number);
  }

  int read_point_index() {
    const std::int64_t point = scanner_.integer("a point index", 0, max_items);
    if (point > highest_point_) {
      highest_point_ = point;
      line_of_highest_ = scanner_.line_number();
    }
    return static_cast<int>(point);
  }

  void read_elements(Cells& cells, int dimensions, std::string_view role) {
    for (std::int64_t left = scanner_.count("elements", dimensions + 2); left > 0; --left) {
      scanner_.need_line("an element");
      const Shape shape = read_shape();
      if (dimensions_of(shape) != dimensions) {
        scanner_.fail("a {}-D element cannot be a {} of a {}-D mesh; check its type and NDIME",
                      dimensions_of(shape), role, mesh_.dimensions);
      }
      cells.shapes.push_back(shape);
      for (int node = 0; node < corner_count(shape); ++node)
        cells.corners.push_back(read_point_index());
    }
  }

  void check_whole() const {
    constexpr std::string_view advice = "check that the file is complete";
    if (mesh_.cells.shapes.empty()) scanner_.fail("the mesh has no cells (NELEM=); {}", advice);
    if (!has_points_) scanner_.fail("the mesh has no points (NPOIN=); {}", advice);
    if (highest_point_ >= mesh_.point_count()) {
      scanner_.file().fail(
          line_of_highest_,
          fmt::format("point index {} is out of range for {} points; number them from 0",
                      highest_point_, mesh_.point_count()));
    }
    if (!has_markers_) scanner_.fail("the mesh has no NMARK=; {}, or add NMARK= 0", advice);
  }

  const TextFile& text_;
  LineScanner scanner_;
  MeshFile file_;
  CellMesh mesh_;
  MarkersByName markers_;
  std::optional<double> plane_;
  bool is_higher_order_ = false;
  bool has_cells_ = false;
  bool has_points_ = false;
  bool has_markers_ = false;
  std::int64_t highest_point_ = -1;
  std::int64_t line_of_highest_ = 0;
};

}  // namespace

MeshFile read_su2(const TextFile& text) { return Su2Reader(text).read(); }

}  // namespace scfree::io
