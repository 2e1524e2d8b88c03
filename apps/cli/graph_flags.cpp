#include "cli/graph_flags.hpp"

#include <fmt/core.h>

#include <optional>
#include <utility>

#include <scfree/error.hpp>

namespace scfree::cli {
namespace {

/// Of a flag and its opposite.
std::optional<bool> either(bool yes, bool no) {
  return yes || no ? std::optional(yes) : std::nullopt;
}

}  // namespace

void GraphFlags::declare(Flags& flags) {
  flags.toggle("--weighted", "Weigh edges by a third column, a matrix's values, or their repeats",
               weighted_);
  flags.toggle("--unweighted", "Count all edges alike, whatever the file says", unweighted_);
  flags.toggle("--directed", "Take each edge one way, whatever the file says", directed_);
  flags.toggle("--undirected", "Add the reverse of each edge", undirected_);
  flags.toggle("--bipartite", "Sources and targets are two kinds of vertex", bipartite_);
  flags.text("--vertices", "FILE", "All of a list's vertices, one a line", vertices);
  flags.section("Lists (by default each is found from the file)");
  flags.choice("--format", {"edges", "adjacency-list", "adjacency-matrix"}, "What the rows are",
               format_);
  flags.text("--columns", "FROM,TO[,WEIGHT]", "By name, or by position from 1", columns_);
  flags.toggle("--names", "Every vertex is a name, as it is written", names_);
}

void GraphFlags::check(bool has_file) const {
  if (directed_ && undirected_) throw InputError("give --directed or --undirected, not both");
  if (weighted_ && unweighted_) throw InputError("give --weighted or --unweighted, not both");
  const std::size_t columns = options().columns.size();
  if (columns == 1 || columns > (unweighted_ ? 2 : 3)) {
    throw InputError(
        fmt::format("--columns takes the source, the target and, unless it is --unweighted, a "
                    "weight; not \"{}\"",
                    columns_));
  }
  if (columns > 0 && format_.starts_with("adjacency")) {
    throw InputError(fmt::format("--columns is for an edge list, not --format {}", format_));
  }
  const std::pair<const char*, bool> given[] = {{"--weighted", weighted_},
                                                {"--unweighted", unweighted_},
                                                {"--directed", directed_},
                                                {"--undirected", undirected_},
                                                {"--bipartite", bipartite_},
                                                {"--vertices", !vertices.empty()},
                                                {"--format", !format_.empty()},
                                                {"--columns", columns > 0},
                                                {"--names", names_}};
  for (const auto& [flag, is_given] : given) {
    if (is_given && !has_file) {
      throw InputError(fmt::format("{} says how to read a graph's file; name one", flag));
    }
  }
}

io::GraphOptions GraphFlags::options() const {
  io::GraphOptions options{.directed = either(directed_, undirected_),
                           .weighted = either(weighted_, unweighted_),
                           .bipartite = bipartite_,
                           .names = names_};
  if (format_ == "edges") options.format = io::ListFormat::edges;
  if (format_ == "adjacency-list") options.format = io::ListFormat::adjacency_list;
  if (format_ == "adjacency-matrix") options.format = io::ListFormat::adjacency_matrix;
  if (!columns_.empty()) options.columns = split_at_commas(columns_);
  return options;
}

}  // namespace scfree::cli
