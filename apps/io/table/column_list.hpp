// The columns that a user names.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/table/column_selection.hpp"

namespace scfree::io {

/// The positions that `list`, the value of `flag`, gives, in its order. It is all numbers and
/// ranges such as "1-4,7", or all names. Where it could be either it is numbers, with one of
/// `notes`.
std::vector<std::size_t> resolve_list(const InputFile& file, const ColumnNames& columns,
                                      std::string_view flag, std::string_view list,
                                      std::vector<std::string>& notes);

/// The position of each of `names`. Columns of one name are taken in their order.
std::vector<std::size_t> find_columns(const InputFile& file, const ColumnNames& columns,
                                      std::span<const std::string> names);

/// The first few of `count` items, between commas.
std::string abridged(std::size_t count, const std::function<std::string(std::size_t)>& item);

}  // namespace scfree::io
