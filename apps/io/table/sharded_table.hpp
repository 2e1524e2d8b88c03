#pragma once

#include <memory>
#include <string>
#include <vector>

#include "io/table/table_reader.hpp"

namespace scfree::io {

struct Shard {
  std::string name;  ///< Of its file.
  std::unique_ptr<TableReader> table;
};

/// The rows of one or more shards in turn, with the first one's order of columns. Throws
/// `InputError` unless all have columns of the same names.
std::unique_ptr<TableReader> join_shards(std::vector<Shard> shards);

}  // namespace scfree::io
