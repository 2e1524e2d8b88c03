#include <algorithm>
#include <cstdlib>
#include <string>
#include <utility>

#include "io/mesh/gmsh_fields.hpp"
#include "io/mesh/gmsh_model.hpp"
#include "io/mesh/gmsh_types.hpp"
#include "io/sorted_ids.hpp"

namespace scfree::io {
namespace {

class GmshReader {
 public:
  GmshReader(const TextFile& text, const std::string& name_encoding)
      : text_(text), name_encoding_(name_encoding), scanner_(text) {}

  GmshModel read() && {
    while (scanner_.next_line()) {
      if (!scanner_.rest().starts_with('$')) continue;
      const std::string section(scanner_.word().substr(1));
      if (section.find_first_of(",;") != section.npos) {
        fields_.fail(fmt::format("{} has a comma or semicolon; put only blanks between words",
                                 quote(trim(scanner_.line()))));
      }
      const std::string end = "$End" + section;
      const bool was_read = read_section(section);
      do {
        scanner_.need_line(end);
      } while (!was_read && scanner_.rest() != end);
      if (scanner_.rest() != end) {
        fields_.fail(fmt::format("expected {} but found {}; check the count above it", end,
                                 quote(scanner_.rest())));
      }
    }
    return std::move(model_);
  }

 private:
  bool is_version_4() const { return model_.owners_are_entities; }

  /// False for a section whose rest is not needed.
  bool read_section(const std::string& section) {
    if (section == "NOD") refuse_version("1");
    if (section == "PartitionedEntities") {
      fields_.fail("partitioned Gmsh meshes are not supported; save the mesh unpartitioned");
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
      if (model_.node_tags.empty()) fields_.fail("no nodes come before $Elements; add $Nodes");
      is_version_4() ? read_blocks("elements", &GmshReader::read_element_block)
                     : read_element_list();
    } else {
      if (section == "Periodic") model_.is_periodic |= read_count("periodic links", 3) > 0;
      return false;
    }
    return true;
  }

  [[noreturn]] void refuse_version(std::string_view version) const {
    scanner_.fail("Gmsh format version {} is not supported; save the mesh with -format msh41",
                  quote(version));
  }

  void read_format() {
    if (std::exchange(has_format_, true)) {
      fields_.fail("a second mesh starts here; save each as a file of its own");
    }
    scanner_.need_line("the version");
    const std::string_view version = scanner_.word();
    const double number = scanner_.to_number(version, "the version");
    if (number != 2.2 && number != 4.1) refuse_version(version);
    model_.owners_are_entities = number == 4.1;
    if (scanner_.integer("the file type", 0, 1) == 0) return;
    // This is the size of a size_t in version 4.1, and of a double in 2.2.
    const std::int64_t bytes = scanner_.integer("the data size");
    if (bytes != 8 && !(bytes == 4 && is_version_4())) {
      scanner_.fail("a data size of {} is not supported; save the mesh as ASCII", bytes);
    }
    fields_.start_binary(is_version_4() ? static_cast<int>(bytes) : 4);
  }

  /// The count that starts a section, which version 2.2 has as text even in a binary file.
  std::int64_t read_count(std::string_view things, int fields_each,
                          std::int64_t most = GmshFields::no_limit) {
    GmshFields& fields = is_version_4() ? fields_ : words_;
    fields.start_record(fmt::format("the number of {}", things));
    return fields.count(things, fields_each, most);
  }

  static int read_dimension(GmshFields& fields) {
    return static_cast<int>(fields.integer("a dimension", 0, 3));
  }

  /// A tag's sign gives only an orientation.
  static int read_tag(GmshFields& fields, std::string_view what) {
    return static_cast<int>(std::abs(fields.integer(what, -max_items, max_items)));
  }

  GmshModel::Name decode_name(std::string_view name) const {
    const std::int64_t line = scanner_.line_number();
    if (name_encoding_.empty() || name.empty())
      return {std::string(name), line, text_.decodes(name)};
    InputFile bytes(text_.file.name(), [&] { return std::exchange(name, {}); });
    const TextFile decoded = decode_text(std::move(bytes), name_encoding_, "rename its groups");
    const std::string text = decoded.file.peek(decoded.start, decoded.file.size());
    return {text, line, decoded.decodes(text)};
  }

  void read_names() {
    scanner_.need_line("the number of names");
    for (std::int64_t left = scanner_.count("names", 3); left > 0; --left) {
      scanner_.need_line("a physical name");
      GmshModel::Layer& layer = model_.layers[read_dimension(words_)];
      const int group = read_tag(words_, "a physical tag");
      std::string_view name = scanner_.rest();
      if (name.starts_with('"')) name = name.substr(1, name.find('"', 1) - 1);
      layer.group_names[group] = decode_name(name);
    }
  }

  void read_entities() {
    fields_.start_record("the numbers of entities");
    std::array<std::int64_t, 4> counts{};
    for (std::int64_t& count : counts) count = fields_.count("entities", 5);
    for (int dimension = 0; dimension < 4; ++dimension) {
      for (std::int64_t left = counts[dimension]; left > 0; --left) read_entity(dimension);
    }
  }

  void read_entity(int dimension) {
    fields_.start_record("an entity");
    std::vector<int>& groups =
        model_.layers[dimension].groups_of_entity[read_tag(fields_, "an entity tag")];
    groups.clear();
    fields_.skip_numbers(dimension == 0 ? 3 : 6, "the entity's bounds");
    for (std::int64_t left = fields_.size("the number of physical tags"); left > 0; --left) {
      groups.push_back(read_tag(fields_, "a physical tag"));
    }
    // Text goes on at the next line, whatever is left of this one.
    if (dimension == 0 || !fields_.is_binary()) return;
    for (std::int64_t left = fields_.size("the number of bounding entities"); left > 0; --left) {
      fields_.integer("a bounding entity");
    }
  }

  /// `read_block` returns how many `things` its block holds.
  void read_blocks(std::string_view things, std::int64_t (GmshReader::*read_block)()) {
    const std::int64_t line = scanner_.line_number();
    const std::int64_t blocks = read_count("blocks", 4);
    const std::int64_t promised = fields_.count(things, 2);
    fields_.size("the least tag");
    fields_.size("the greatest tag");
    std::int64_t found = 0;
    for (std::int64_t block = 0; block < blocks; ++block) {
      fields_.start_record("a block");
      found += (this->*read_block)();
    }
    if (found == promised) return;
    fail_at(line + 1, fmt::format("this promises {} {}, but the blocks hold {}; correct it",
                                  promised, things, found));
  }

  [[noreturn]] void fail_at(std::int64_t line, std::string_view cause) const {
    if (fields_.is_binary()) fields_.fail(cause);
    text_.file.fail(line, cause);
  }

  void read_nodes(bool have_parameters) {
    if (!has_format_) scanner_.fail("no $MeshFormat comes before the nodes; add it");
    const std::int64_t line = scanner_.line_number();
    is_version_4() ? read_blocks("nodes", &GmshReader::read_node_block)
                   : read_node_list(have_parameters);
    nodes_ = order_by_id(model_.node_tags);
    if (nodes_.repeated) {
      fail_at(line, fmt::format("two nodes have the tag {}; renumber them", *nodes_.repeated));
    }
  }

  std::int64_t room_for_nodes() const { return max_items - std::ssize(model_.node_tags); }

  void read_coordinates() {
    for (int axis = 0; axis < 3; ++axis) {
      model_.coordinates.push_back(fields_.number("a coordinate"));
    }
  }

  void read_node_list(bool have_parameters) {
    for (std::int64_t left = read_count("nodes", 4, room_for_nodes()); left > 0; --left) {
      fields_.start_record("a node");
      model_.node_tags.push_back(fields_.size("a node tag"));
      read_coordinates();
      if (have_parameters) {
        const int dimension = read_dimension(fields_);
        read_tag(fields_, "an entity tag");
        fields_.skip_numbers(dimension < 3 ? dimension : 0, "a parameter");
      }
      fields_.end_record("a node's coordinates");
    }
  }

  std::int64_t read_node_block() {
    const int dimension = read_dimension(fields_);
    read_tag(fields_, "an entity tag");
    const bool has_parameters = fields_.integer("the parametric flag", 0, 1) == 1;
    const std::int64_t count = fields_.count("nodes", 4, room_for_nodes());
    for (std::int64_t node = 0; node < count; ++node) {
      if (scanner_.rest().empty()) fields_.start_record("a node tag");
      model_.node_tags.push_back(fields_.size("a node tag"));
    }
    fields_.end_record("the block's node tags");
    for (std::int64_t node = 0; node < count; ++node) {
      fields_.start_record("a node's coordinates");
      read_coordinates();
      if (has_parameters) fields_.skip_numbers(dimension, "a parameter");
      fields_.end_record("a node's coordinates");
    }
    return count;
  }

  /// Null for a point.
  const GmshType* read_type() {
    const std::int64_t number = fields_.integer("an element type", 1);
    if (number == gmsh_point) return nullptr;
    const auto* const type = std::ranges::find(gmsh_types, number, &GmshType::number);
    if (type != gmsh_types.end()) return type;
    if (is_gmsh_prism(number)) fields_.fail(fmt::format("prisms {}", unsupported_cells));
    if (is_gmsh_pyramid(number)) fields_.fail(fmt::format("pyramids {}", unsupported_cells));
    fields_.fail(
        fmt::format("element type {} is unknown; mesh with Gmsh's usual elements", number));
  }

  int read_node() {
    const std::int64_t tag = fields_.size("a node tag");
    const int position = nodes_.ids.find(tag);
    if (position < 0)
      fields_.fail(fmt::format("node {} is not in $Nodes; correct this element", tag));
    return nodes_.items[position];
  }

  void read_element_nodes(const GmshType* type, int owner) {
    if (type == nullptr) {
      fields_.size("a node tag");
      return;
    }
    GmshModel::Layer& layer = model_.layers[dimensions_of(type->shape)];
    layer.elements.shapes.push_back(type->shape);
    layer.owners.push_back(owner);
    const int corners = corner_count(type->shape);
    for (int node = 0; node < corners; ++node) layer.elements.corners.push_back(read_node());
    for (int node = corners; node < type->nodes; ++node) read_node();
    model_.is_higher_order |= type->nodes > corners;
    fields_.end_record("the element's nodes");
  }

  /// The first of an element's tags is its physical group.
  void read_tags_and_nodes(const GmshType* type, std::int64_t tags) {
    const int group = tags > 0 ? read_tag(fields_, "a physical tag") : 0;
    for (std::int64_t tag = 1; tag < tags; ++tag) fields_.integer("a tag");
    read_element_nodes(type, group);
  }

  void read_element_list() {
    for (std::int64_t left = read_count("elements", 4); left > 0;) {
      left -= fields_.is_binary() ? read_element_run(left) : read_element_line();
    }
  }

  std::int64_t read_element_line() {
    fields_.start_record("an element");
    fields_.integer("an element tag");
    const GmshType* const type = read_type();
    read_tags_and_nodes(type, fields_.size("the number of tags"));
    return 1;
  }

  /// Binary version 2.2 gives the type and the number of tags once, for a run of elements.
  std::int64_t read_element_run(std::int64_t most) {
    const GmshType* const type = read_type();
    const std::int64_t count = fields_.count("elements", 2, most);
    const std::int64_t tags = fields_.size("the number of tags");
    for (std::int64_t element = 0; element < count; ++element) {
      fields_.integer("an element tag");
      read_tags_and_nodes(type, tags);
    }
    return count;
  }

  std::int64_t read_element_block() {
    read_dimension(fields_);
    const int entity = read_tag(fields_, "an entity tag");
    const GmshType* const type = read_type();
    const std::int64_t count = fields_.count("elements", 2);
    for (std::int64_t element = 0; element < count; ++element) {
      fields_.start_record("an element");
      fields_.size("an element tag");
      read_element_nodes(type, entity);
    }
    return count;
  }

  const TextFile& text_;
  const std::string& name_encoding_;
  LineScanner scanner_;
  GmshFields fields_{scanner_};
  GmshFields words_{scanner_};  // For what is text in any file.
  GmshModel model_;
  IdOrder nodes_;
  bool has_format_ = false;
};

}  // namespace

MeshFile read_gmsh(const TextFile& text, const std::string& name_encoding) {
  GmshModel model = GmshReader(text, name_encoding).read();
  const bool is_periodic = model.is_periodic;
  MeshFile file{to_cell_mesh(std::move(model), text.file)};
  if (is_periodic) file.omissions.push_back({"periodic", "periodic boundaries ($Periodic)"});
  return file;
}

}  // namespace scfree::io
