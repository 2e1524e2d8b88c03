#include "io/table/table_reader.hpp"

#include <array>
#include <utility>

#include <fmt/core.h>

#include <scfree/error.hpp>

#include "io/binary/binary_table.hpp"
#include "io/file/compression.hpp"
#include "io/file/text_encoding.hpp"
#include "io/table/sharded_table.hpp"
#include "io/table/table_messages.hpp"
#include "io/text/text_table.hpp"

#include <scfree/detail/parallel_for.hpp>

namespace scfree::io {
namespace {

template <class T>
void read_whole(const TableReader& table, std::span<T> values) {
  const std::int64_t columns = std::ssize(table.column_names());
  if (std::ssize(values) != table.rows() * columns) {
    throw Error(fmt::format("a table of {} x {} cannot be read into {} values", table.rows(),
                            columns, values.size()));
  }
  table.read(0, values);
}

std::unique_ptr<TableReader> open_shard(InputFile file, const TableOptions& options) {
  const std::string no_rows = file.message("it has no rows");
  if (auto table = open_binary_table(file, options)) {
    if (table->input_rows() == 0) throw NoRowsError(no_rows);
    return table;
  }
  return open_text_table(decode_text(std::move(file), options.text.encoding,
                                     "if it holds bare floats, pass --raw f32:COLUMNS"),
                         options);
}

/// A compressed file unpacks on one thread, so several do so side by side.
std::vector<std::unique_ptr<InputFile>> open_files(std::span<const std::string> paths,
                                                   int threads) {
  std::vector<std::unique_ptr<InputFile>> files(paths.size());
  scfree::detail::parallel_for(std::ssize(paths), threads, [&](Range some) {
    const auto [begin, end] = some;
    for (std::int64_t i = begin; i < end; ++i)
      files[i] = std::make_unique<InputFile>(open_unpacked(paths[i]));
  });
  return files;
}

}  // namespace

void TableReader::read(std::span<float> values) const { read_whole(*this, values); }
void TableReader::read(std::span<double> values) const { read_whole(*this, values); }

std::unique_ptr<TableReader> open_table(const std::filesystem::path& path,
                                        const TableOptions& options) {
  return open_shards(std::array{path.string()}, options);
}

std::unique_ptr<TableReader> open_shards(std::span<const std::string> paths,
                                         const TableOptions& options) {
  std::vector<Shard> shards;
  std::vector<NoRowsError> without_rows;
  const std::vector<std::unique_ptr<InputFile>> files = open_files(paths, options.threads);
  for (std::size_t i = 0; i < files.size(); ++i) {
    try {
      shards.push_back({paths[i], open_shard(std::move(*files[i]), options)});
    } catch (const NoRowsError& error) {
      if (shards.empty() && i + 1 == files.size()) throw;
      without_rows.push_back(error);
    }
  }
  std::unique_ptr<TableReader> table = join_shards(std::move(shards));
  for (const NoRowsError& error : without_rows) {
    if (!error.suits(table->column_names())) throw InputError(error.what());
  }
  if (table->rows() > 0 || options.may_drop_all) return table;
  throw InputError(fmt::format("{}: {}", paths.front(), all_rows_dropped));
}

}  // namespace scfree::io
