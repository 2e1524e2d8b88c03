#include <cstdlib>
#include <optional>
#include <string>
#include <utility>

#include "io/irregular/gmsh_model.hpp"
#include "io/irregular/mesh_formats.hpp"
#include "io/irregular/sorted_ids.hpp"

namespace scfree::io {
namespace {

class GmshReader {
 public:
  explicit GmshReader(const TextFile& text) : scanner_(text) {}

  GmshModel read() && {
    while (scanner_.next_line()) {
      if (!scanner_.rest().starts_with('$')) continue;
      const std::string section(scanner_.word().substr(1));
      if (section.find_first_of(",;") != section.npos) {
        scanner_.fail("{} has a comma or semicolon; put only blanks between words",
                      quote(trim(scanner_.line())));
      }
      const std::string end = "$End" + section;
      const bool was_read = read_section(section);
      do {
        scanner_.need_line(end);
      } while (!was_read && scanner_.rest() != end);
      if (scanner_.rest() != end) {
        scanner_.fail("expected {} but found {}; check the count above it", end,
                      quote(scanner_.rest()));
      }
    }
    return std::move(model_);
  }

 private:
  bool is_version_4() const { return model_.owners_are_entities; }

  /// False for a section that is not needed.
  bool read_section(const std::string& section) {
    if (section == "NOD") refuse_version("1");
    if (section == "PartitionedEntities") {
      scanner_.fail("partitioned Gmsh meshes are not supported; save the mesh unpartitioned");
    }
    if (section == "MeshFormat") {
      read_format();
    } else if (section == "PhysicalNames") {
      read_names();
    } else if (section == "Entities" && is_version_4()) {
      read_entities();
    } else if (section == "Nodes" || section == "ParametricNodes") {
      read_nodes(section == "ParametricNodes");
    } else if (section == "Elements") {
      if (model_.node_tags.empty()) scanner_.fail("no nodes come before $Elements; add $Nodes");
      is_version_4() ? read_element_blocks() : read_element_list();
    } else {
      return false;
    }
    return true;
  }

  [[noreturn]] void refuse_version(std::string_view version) const {
    scanner_.fail("Gmsh format version {} is not supported; save the mesh with -format msh41",
                  quote(version));
  }

  void read_format() {
    scanner_.need_line("the version");
    const std::string_view version = scanner_.word();
    const double number = scanner_.to_number(version, "the version");
    if (number != 2.2 && number != 4.1) refuse_version(version);
    if (scanner_.integer("the file type") != 0) {
      scanner_.fail("binary Gmsh files are not supported; save the mesh as ASCII");
    }
    model_.owners_are_entities = number == 4.1;
    has_format_ = true;
  }

  int read_dimension() { return static_cast<int>(scanner_.integer("a dimension", 0, 3)); }

  /// A tag's sign gives only an orientation.
  int read_tag(std::string_view what) {
    return static_cast<int>(std::abs(scanner_.integer(what, -most_items, most_items)));
  }

  void read_names() {
    scanner_.need_line("the number of names");
    for (std::int64_t left = scanner_.count("names", 3); left > 0; --left) {
      scanner_.need_line("a physical name");
      GmshModel::Layer& layer = model_.layers[read_dimension()];
      const int group = read_tag("a physical tag");
      std::string_view name = scanner_.rest();
      if (name.starts_with('"')) name = name.substr(1, name.find('"', 1) - 1);
      layer.group_names[group] = name;
    }
  }

  void read_entities() {
    scanner_.need_line("the numbers of entities");
    std::array<std::int64_t, 4> counts{};
    for (std::int64_t& count : counts) count = scanner_.count("entities", 5);
    for (int dimension = 0; dimension < 4; ++dimension) {
      for (std::int64_t left = counts[dimension]; left > 0; --left) {
        scanner_.need_line("an entity");
        std::vector<int>& groups =
            model_.layers[dimension].groups_of_entity[read_tag("an entity tag")];
        groups.clear();
        const int bounds = dimension == 0 ? 3 : 6;
        for (int bound = 0; bound < bounds; ++bound) scanner_.word("the entity's bounds");
        for (auto tags = scanner_.integer("the number of physical tags", 0); tags > 0; --tags) {
          groups.push_back(read_tag("a physical tag"));
        }
      }
    }
  }

  void read_node_tag() { model_.node_tags.push_back(scanner_.integer("a node tag", 0)); }

  void read_coordinates(bool has_parameters) {
    for (int axis = 0; axis < 3; ++axis) {
      model_.coordinates.push_back(scanner_.number("a coordinate"));
    }
    if (!has_parameters) scanner_.end_line("a node's three coordinates");
  }

  std::int64_t read_node_count() {
    return scanner_.count("nodes", 4, most_items - std::ssize(model_.node_tags));
  }

  void read_nodes(bool have_parameters) {
    if (!has_format_) scanner_.fail("no $MeshFormat comes before the nodes; add it");
    const std::int64_t line = scanner_.line_number();
    scanner_.need_line("the number of nodes");
    if (is_version_4()) {
      read_blocks("nodes", &GmshReader::read_node_block);
    } else {
      for (std::int64_t left = read_node_count(); left > 0; --left) {
        scanner_.need_line("a node");
        read_node_tag();
        read_coordinates(have_parameters);
      }
    }
    nodes_ = order_by_id(model_.node_tags);
    if (nodes_.repeated) {
      scanner_.file().fail(
          line, fmt::format("two nodes have the tag {}; renumber them", *nodes_.repeated));
    }
  }

  /// `read_block` returns how many `things` its block holds.
  void read_blocks(std::string_view things, std::int64_t (GmshReader::*read_block)()) {
    const std::int64_t line = scanner_.line_number();
    const std::int64_t blocks = scanner_.count("blocks", 4);
    const std::int64_t promised = scanner_.count(things, 2);
    std::int64_t found = 0;
    for (std::int64_t block = 0; block < blocks; ++block) {
      scanner_.need_line("a block");
      found += (this->*read_block)();
    }
    if (found != promised) {
      scanner_.file().fail(
          line, fmt::format("this promises {} {}, but the blocks hold {}; correct it", promised,
                            things, found));
    }
  }

  std::int64_t read_node_block() {
    read_dimension();
    read_tag("an entity tag");
    const bool has_parameters = scanner_.integer("the parametric flag", 0, 1) == 1;
    const std::int64_t count = read_node_count();
    for (std::int64_t node = 0; node < count; ++node) {
      if (scanner_.rest().empty()) scanner_.need_line("a node tag");
      read_node_tag();
    }
    scanner_.end_line("the block's node tags");
    for (std::int64_t node = 0; node < count; ++node) {
      scanner_.need_line("a node's coordinates");
      read_coordinates(has_parameters);
    }
    return count;
  }

  /// Nothing for a point.
  std::optional<Shape> read_shape() {
    const std::int64_t type = scanner_.integer("an element type", 1);
    constexpr std::array shapes{Shape::line, Shape::triangle, Shape::quadrilateral,
                                Shape::tetrahedron, Shape::hexahedron};
    if (type <= std::ssize(shapes)) return shapes[type - 1];
    if (type == 6) refuse_cells(scanner_, "prisms");
    if (type == 7) refuse_cells(scanner_, "pyramids");
    if (type == 15) return std::nullopt;
    scanner_.fail("element type {} is higher-order or unknown; mesh with -order 1", type);
  }

  void read_corners(Shape shape, int owner) {
    GmshModel::Layer& layer = model_.layers[dimensions_of(shape)];
    layer.elements.shapes.push_back(shape);
    layer.owners.push_back(owner);
    for (int corner = 0; corner < corner_count(shape); ++corner) {
      const std::int64_t tag = scanner_.integer("a node tag", 0);
      const int position = nodes_.ids.find(tag);
      if (position < 0) scanner_.fail("node {} is not in $Nodes; correct this element", tag);
      layer.elements.corners.push_back(nodes_.items[position]);
    }
    scanner_.end_line("the element's nodes");
  }

  void read_element_list() {
    scanner_.need_line("the number of elements");
    for (std::int64_t left = scanner_.count("elements", 4); left > 0; --left) {
      scanner_.need_line("an element");
      scanner_.integer("an element tag");
      const std::optional<Shape> shape = read_shape();
      const std::int64_t tags = scanner_.integer("the number of tags", 0);
      const int group = tags > 0 ? read_tag("a physical tag") : 0;
      for (std::int64_t tag = 1; tag < tags; ++tag) scanner_.integer("a tag");
      if (shape) read_corners(*shape, group);
    }
  }

  void read_element_blocks() {
    scanner_.need_line("the number of elements");
    read_blocks("elements", &GmshReader::read_element_block);
  }

  std::int64_t read_element_block() {
    read_dimension();
    const int entity = read_tag("an entity tag");
    const std::optional<Shape> shape = read_shape();
    const std::int64_t count = scanner_.count("elements", 2);
    for (std::int64_t element = 0; element < count; ++element) {
      scanner_.need_line("an element");
      scanner_.integer("an element tag");
      if (shape) read_corners(*shape, entity);
    }
    return count;
  }

  LineScanner scanner_;
  GmshModel model_;
  IdOrder nodes_;
  bool has_format_ = false;
};

}  // namespace

CellMesh read_gmsh(const TextFile& text) {
  return to_cell_mesh(GmshReader(text).read(), text.file);
}

}  // namespace scfree::io
