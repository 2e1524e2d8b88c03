// Nearly any text can be read as edges between names. These refuse what is likelier something else,
// and each names the flag that settles it.
#pragma once

#include <cstdint>

#include "io/graph/graph_formats.hpp"

namespace scfree::io {

/// Refuses other formats of graphs, and adjacency matrices and lists.
void check_is_edge_list(const ListLayout& top, const GraphMetadata& claims,
                        const GraphOptions& options);

/// Once the edges are read: refuses a first row that may be a header or a line of sizes, and a
/// header or titles that may be edges. Adds a note where the doubt is slight.
void check_first_rows(const ListLayout& top, const EdgeColumns& columns, const VertexKeys& keys,
                      const EdgePieces& edges, const GraphOptions& options,
                      std::vector<std::string>& notes);

/// Refuses a list of names whose first may be a header, as no edge has it.
void check_first_vertex(const VertexList& list, const VertexKeys& keys, const EdgePieces& edges,
                        const GraphOptions& options);

/// Adds a note if two names differ only in case, in width, or in blanks and points at their ends.
void note_similar_names(const std::vector<std::string>& names, const InputFile& file,
                        std::vector<std::string>& notes);

}  // namespace scfree::io
