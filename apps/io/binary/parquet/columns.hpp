// The columns of a Parquet file, as its user sees them.
#pragma once

#include <arrow/type.h>
#include <parquet/file_reader.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "io/table/column_selection.hpp"

namespace scfree::io::parquet_format {

/// An index of pandas that is stored only as its rule.
struct RangeIndex {
  std::int64_t start = 0;
  std::int64_t step = 1;
};

struct Column {
  std::string name;  ///< A member of a struct is "STRUCT.MEMBER".
  Content content = Content::nested;
  int leaf = -1;                            ///< The stored column, if it can be read.
  std::shared_ptr<arrow::DataType> type{};  ///< Of its values, or of its lists' elements.
  bool is_list = false;
  std::int64_t list_length = 0;       ///< 0 where only the data can tell.
  std::int16_t element_level = 0;     ///< The definition level from which a list has an element.
  std::optional<RangeIndex> range{};  ///< In the place of `leaf`.

  std::int64_t width() const { return std::max<std::int64_t>(1, list_length); }
  bool is_f32() const { return type && type->id() == arrow::Type::FLOAT; }
};

/// Reads the metadata alone. Throws what Arrow throws.
std::vector<Column> describe_columns(const parquet::FileMetaData& metadata);

}  // namespace scfree::io::parquet_format
