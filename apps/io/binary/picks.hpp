// Which numbers of a stored row the user wants. A column of lists is picked whole.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "io/binary/stored_table.hpp"
#include "io/table/table_options.hpp"

namespace scfree::io {

struct Picks {
  std::vector<Pick> data;  ///< At least one.
  std::optional<std::size_t> id;
  std::vector<std::string> notes;
};

/// Throws `InputError` as `select_columns` does, and for a column that cannot serve as it is asked.
Picks resolve_picks(const TableSchema& schema, const TableOptions& options);

/// The column's name, or for an element of its lists "NAME[0]", "NAME[1]" and so on.
std::string name_of(const TableSchema& schema, Pick pick);

}  // namespace scfree::io
