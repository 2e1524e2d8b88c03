#include "io/binary/parquet/columns.hpp"

#include <arrow/extension_type.h>
#include <arrow/type.h>
#include <arrow/type_traits.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/arrow/schema.h>
#include <parquet/statistics.h>

#include <algorithm>

#include <nlohmann/json.hpp>

#include "io/file/unicode.hpp"

namespace scfree::io::parquet_format {
namespace {

using parquet::arrow::SchemaField;

std::shared_ptr<arrow::DataType> stored_type(std::shared_ptr<arrow::DataType> type) {
  if (type->id() == arrow::Type::EXTENSION)
    return stored_type(static_cast<const arrow::ExtensionType&>(*type).storage_type());
  if (type->id() == arrow::Type::DICTIONARY)
    return stored_type(static_cast<const arrow::DictionaryType&>(*type).value_type());
  return type;
}

Content content_of(const arrow::Field& field) {
  const bool is_period =
      field.HasMetadata() &&
      field.metadata()->Get("ARROW:extension:name").ValueOr("") == "pandas.period";
  const arrow::Type::type type = stored_type(field.type())->id();
  if (is_period || arrow::is_temporal(type) || type == arrow::Type::DURATION) return Content::times;
  if (type == arrow::Type::NA) return Content::empty;
  if (arrow::is_integer(type)) return Content::integers;
  const bool is_number =
      arrow::is_floating(type) || arrow::is_decimal(type) || type == arrow::Type::BOOL;
  return is_number ? Content::numbers : Content::text;
}

void add_columns(const SchemaField& field, const std::string& prefix,
                 std::vector<Column>& columns) {
  const std::string name = prefix + valid_utf8(field.field->name());
  const std::shared_ptr<arrow::DataType> type = stored_type(field.field->type());
  if (field.is_leaf()) {
    columns.push_back({name, content_of(*field.field), field.column_index, type});
    return;
  }
  if (type->id() == arrow::Type::STRUCT) {
    for (const SchemaField& member : field.children) add_columns(member, name + '.', columns);
    return;
  }
  Column& column = columns.emplace_back(Column{name});
  if (type->id() == arrow::Type::MAP || field.children.size() != 1 || !field.children[0].is_leaf())
    return;
  const SchemaField& element = field.children[0];
  const Content content = content_of(*element.field);
  if (content != Content::numbers && content != Content::integers) return;
  column = {name, Content::numbers, element.column_index, stored_type(element.field->type()), true};
  column.element_level = element.level_info.repeated_ancestor_def_level;
  if (type->id() == arrow::Type::FIXED_SIZE_LIST)
    column.list_length = static_cast<const arrow::FixedSizeListType&>(*type).list_size();
}

/// As far as the file's statistics tell.
bool is_all_null(const parquet::FileMetaData& metadata, int leaf) {
  for (int index = 0; index < metadata.num_row_groups(); ++index) {
    const auto group = metadata.RowGroup(index);
    const auto chunk = group->ColumnChunk(leaf);
    if (chunk->num_values() == 0) continue;
    const auto statistics = chunk->statistics();
    if (!statistics || !statistics->HasNullCount() ||
        statistics->null_count() < chunk->num_values())
      return false;
  }
  return metadata.num_rows() > 0;
}

/// pandas stores its index as columns like any other, and says which in JSON.
void mark_pandas_index(const parquet::FileMetaData& metadata, std::vector<Column>& columns) {
  const auto& pairs = metadata.key_value_metadata();
  if (!pairs || !pairs->Contains("pandas")) return;
  const auto pandas = nlohmann::json::parse(pairs->Get("pandas").ValueOr(""));
  for (const nlohmann::json& index : pandas.value("index_columns", nlohmann::json::array())) {
    if (index.is_string()) {
      const auto column = std::ranges::find(columns, index.get<std::string>(), &Column::name);
      if (column == columns.end() ||
          (column->content != Content::numbers && column->content != Content::integers))
        continue;
      column->content =
          column->name.starts_with("__index_level_") ? Content::row_index : Content::named_index;
    } else if (index.value("kind", "") == "range" && index.at("name").is_string()) {
      const RangeIndex range{index.at("start"), index.at("step")};
      // A program that filters rows may pass the rule on, which then describes other rows.
      const long double span = index.at("stop").get<long double>() - range.start;
      const bool fits = range.step != 0 && std::ceil(span / range.step) == metadata.num_rows();
      if (fits &&
          std::ranges::count(columns, index.at("name").get<std::string>(), &Column::name) == 0)
        columns.push_back(
            {index.at("name"), Content::named_index, -1, arrow::int64(), false, 0, 0, range});
    }
  }
}

}  // namespace

std::vector<Column> describe_columns(const parquet::FileMetaData& metadata) {
  parquet::arrow::SchemaManifest manifest;
  PARQUET_THROW_NOT_OK(
      parquet::arrow::SchemaManifest::Make(metadata.schema(), metadata.key_value_metadata(),
                                           parquet::ArrowReaderProperties(), &manifest));
  std::vector<Column> columns;
  for (const SchemaField& field : manifest.schema_fields) add_columns(field, "", columns);
  for (Column& column : columns) {
    const bool is_number =
        column.content == Content::numbers || column.content == Content::integers;
    if (is_number && is_all_null(metadata, column.leaf)) column.content = Content::empty;
  }
  mark_pandas_index(metadata, columns);
  return columns;
}

}  // namespace scfree::io::parquet_format
