// Which fields of an edge list's rows mean what.
#pragma once

#include <string>
#include <vector>

#include "io/graph/graph.hpp"
#include "io/graph/graph_metadata.hpp"
#include "io/graph/list_layout.hpp"

namespace scfree::io {

/// Where an edge's weight is.
enum class Weighing {
  none,
  column,
  attribute,  ///< In a dictionary, or else it is 1.
  repeats,    ///< Each row has 1.
};

struct EdgeColumns {
  int from = 0;
  int to = 1;
  Weighing weighing = Weighing::none;
  int weight = -1;
  int direction = -1;     ///< Gephi's column of "Directed" and "Undirected".
  std::size_t width = 2;  ///< The fields that a row should have at most.
};

/// Adds to `notes` what it had to assume.
EdgeColumns choose_columns(const ListLayout& top, const GraphMetadata& claims,
                           const GraphOptions& options, std::vector<std::string>& notes);

/// Empty if the row is too short.
template <class Row>
std::string_view field_at(const Row& row, int column) {
  return column < std::ssize(row) ? std::string_view(row[column]) : std::string_view();
}

/// The sample's fields in one column.
Fields sampled_column(const ListLayout& top, int column);
/// Whether a field in Gephi's column says that its edge goes both ways; nothing for another word.
std::optional<bool> goes_both_ways(std::string_view direction);

}  // namespace scfree::io
