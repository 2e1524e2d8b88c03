// What the comments of KONECT, Network Repository and SNAP say about the edge list below them.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

namespace scfree::io {

struct GraphMetadata {
  bool is_konect = false;
  bool is_undirected = false;
  bool is_bipartite = false;
  bool has_weights = false;  ///< In the third column.
  bool has_repeats = false;  ///< Each row counts, as often as any third column says.
  std::optional<std::int64_t> rows;
  /// Of each side if it is bipartite, and else the same twice. KONECT numbers them from 1.
  std::optional<std::array<std::int64_t, 2>> vertices;
};

GraphMetadata read_claims(std::span<const std::string> comments);

}  // namespace scfree::io
