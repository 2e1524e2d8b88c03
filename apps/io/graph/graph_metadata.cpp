#include "io/graph/graph_metadata.hpp"

#include <algorithm>
#include <vector>

#include "io/text/line_scanner.hpp"

namespace scfree::io {
namespace {

using CommentWords = std::vector<std::string>;

/// In lower case. A spreadsheet may have put its separators between them.
CommentWords words_of_comment(const std::string& comment) {
  std::string text = lower_case(comment);
  std::ranges::replace_if(
      text, [](char letter) { return std::string_view("#%,;|").find(letter) != std::string::npos; },
      ' ');
  CommentWords words;
  for (std::string_view rest = trim(text); !rest.empty();) words.emplace_back(take_word(rest));
  return words;
}

/// "% sym unweighted": the kind of graph, and of its edges.
bool read_konect_kinds(const CommentWords& words, GraphMetadata& claims) {
  constexpr std::string_view weighted[] = {"posweighted",   "multiposweighted", "weighted",
                                           "multiweighted", "signed",           "multisigned",
                                           "dynamic"};
  if (words.empty() || (words[0] != "sym" && words[0] != "asym" && words[0] != "bip")) return false;
  const std::string edges = words.size() > 1 ? words[1] : "unweighted";
  claims.has_weights = std::ranges::count(weighted, edges) > 0;
  claims.has_repeats = edges == "positive";
  if (!claims.has_weights && !claims.has_repeats && edges != "unweighted") return false;
  claims.is_undirected = words[0] != "asym";
  claims.is_bipartite = words[0] == "bip";
  return true;
}

/// "% 78 34 34": edges, and the vertices of each side.
void read_konect_sizes(const CommentWords& words, GraphMetadata& claims) {
  if (words.size() != 3) return;
  const auto edges = to_integer(words[0]);
  const auto left = to_integer(words[1]);
  const auto right = to_integer(words[2]);
  if (!edges || !left || !right || *left < 0 || *right < 0) return;
  // One row may stand for several repeats.
  if (!claims.has_repeats) claims.rows = edges;
  const std::int64_t most = std::max(*left, *right);
  claims.vertices = claims.is_bipartite ? std::array{*left, *right} : std::array{most, most};
}

/// "# Undirected graph: roads.txt" and "# Nodes: 34 Edges: 78".
void read_snap_line(const CommentWords& words, GraphMetadata& claims) {
  if (!words.empty() && words[0] == "undirected" &&
      (words.size() == 1 || words[1].starts_with("graph"))) {
    claims.is_undirected = true;
  }
  if (words.size() != 4 || words[0] != "nodes:" || words[2] != "edges:") return;
  claims.rows = to_integer(words[3]);
  if (const auto nodes = to_integer(words[1])) claims.vertices = {*nodes, *nodes};
}

}  // namespace

GraphMetadata read_claims(std::span<const std::string> comments) {
  GraphMetadata claims;
  for (std::size_t line = 0; line < comments.size(); ++line) {
    const CommentWords words = words_of_comment(comments[line]);
    if (comments[line].starts_with('%') && read_konect_kinds(words, claims)) {
      claims.is_konect = true;
      if (line + 1 < comments.size())
        read_konect_sizes(words_of_comment(comments[line + 1]), claims);
      break;
    }
    read_snap_line(words, claims);
  }
  return claims;
}

}  // namespace scfree::io
