#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "io/file/input_file.hpp"
#include "io/mesh/mesh_formats.hpp"

namespace scfree::io {

/// What a Gmsh file of either version says.
struct GmshModel {
  struct Name {
    std::string text;
    std::int64_t line = 0;
    bool decodes = true;
  };

  /// The elements of one dimension.
  struct Layer {
    Cells elements;
    /// For each element, its physical group (0 for none) in version 2.2, or its entity in 4.1.
    std::vector<int> owners;
    std::map<int, std::vector<int>> groups_of_entity;
    std::map<int, Name> group_names;
  };

  bool owners_are_entities = false;
  std::vector<std::uint64_t> node_tags;
  std::vector<double> coordinates;  ///< Three for each node.
  std::array<Layer, 4> layers;      ///< By dimension.
  bool is_higher_order = false;
  bool is_periodic = false;
};

/// Takes the elements of the highest dimension as cells, and the physical groups of the next lower
/// one as markers. Throws `InputError`, in the name of `file`, if that gives no mesh.
CellMesh to_cell_mesh(GmshModel model, const InputFile& file);

}  // namespace scfree::io
