#include <optional>
#include <string>
#include <utility>

#include "io/irregular/mesh_formats.hpp"

namespace scfree::io {
namespace {

constexpr std::string_view comment_mark = "%";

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
  explicit Su2Reader(const TextFile& text) : scanner_(text, comment_mark) {
    mesh_.dimensions = find_dimensions(text);
  }

  CellMesh read() && {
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
    return std::move(mesh_);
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
    } else {
      return key == "ndime";
    }
    return true;
  }

  [[noreturn]] void refuse_zones() const {
    scanner_.fail("multi-zone meshes are not supported; save each zone as a file of its own");
  }

  void read_points() {
    // In "NPOIN= n m" there are n points, of which m are not halo points.
    const std::int64_t count = scanner_.count("points", mesh_.dimensions, most_items);
    mesh_.points.reserve(count * mesh_.dimensions);
    for (std::int64_t point = 0; point < count; ++point) {
      scanner_.need_line("a point");
      for (int axis = 0; axis < mesh_.dimensions; ++axis) {
        mesh_.points.push_back(scanner_.number("a coordinate"));
      }
    }
  }

  void need_key(std::string_view key) {
    scanner_.need_line(key);
    if (take_key(scanner_) != lower_case(key)) {
      scanner_.fail("expected {}= but found {}; check the counts above it", key,
                    quote(trim(scanner_.line())));
    }
  }

  void read_marker() {
    need_key("MARKER_TAG");
    if (scanner_.rest().empty()) scanner_.fail("this marker has no name; give it one");
    if (scanner_.rest() == "SEND_RECEIVE") {
      scanner_.fail(
          "SEND_RECEIVE marks a partitioned or periodic mesh with halo cells, which is not "
          "supported; use the mesh that it was made from");
    }
    Cells& faces = faces_of_marker(mesh_, scanner_.rest());
    need_key("MARKER_ELEMS");
    read_elements(faces, mesh_.dimensions - 1, "boundary face");
  }

  Shape read_shape() {
    const std::int64_t type = scanner_.integer("an element type");
    if (type == 3) return Shape::line;
    if (type == 5) return Shape::triangle;
    if (type == 9) return Shape::quadrilateral;
    if (type == 10) return Shape::tetrahedron;
    if (type == 12) return Shape::hexahedron;
    if (type == 13) refuse_cells(scanner_, "prisms");
    if (type == 14) refuse_cells(scanner_, "pyramids");
    scanner_.fail(
        "element type {} is higher-order or unknown; use the first-order types 3, 5, 9, 10 and 12",
        type);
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
      for (int corner = 0; corner < corner_count(shape); ++corner) {
        const std::int64_t point = scanner_.integer("a point index", 0, most_items);
        cells.corners.push_back(static_cast<int>(point));
        if (point > highest_point_) {
          highest_point_ = point;
          line_of_highest_ = scanner_.line_number();
        }
      }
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

  LineScanner scanner_;
  CellMesh mesh_;
  bool has_cells_ = false;
  bool has_points_ = false;
  bool has_markers_ = false;
  std::int64_t highest_point_ = -1;
  std::int64_t line_of_highest_ = 0;
};

}  // namespace

CellMesh read_su2(const TextFile& text) { return Su2Reader(text).read(); }

}  // namespace scfree::io
