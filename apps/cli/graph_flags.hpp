// The flags that say how to read a graph's file.
#pragma once

#include <string>

#include "cli/command.hpp"
#include "io/graph/graph.hpp"

namespace scfree::cli {

class GraphFlags {
 public:
  std::string vertices;

  void declare(Flags& flags);
  /// Throws `InputError` for flags that contradict each other, or that have no file to apply to.
  void check(bool has_file) const;
  /// All but `vertices`, `text` and the threads.
  io::GraphOptions options() const;

 private:
  bool directed_ = false;
  bool undirected_ = false;
  bool weighted_ = false;
  bool unweighted_ = false;
  bool bipartite_ = false;
  bool names_ = false;
  std::string format_;
  std::string columns_;
};

}  // namespace scfree::cli
