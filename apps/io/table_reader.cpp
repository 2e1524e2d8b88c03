#include "io/table_reader.hpp"

#include <array>
#include <charconv>
#include <string_view>
#include <utility>

#include <fmt/core.h>

#include <scfree/error.hpp>

#include "io/binary_table.hpp"
#include "io/compression.hpp"
#include "io/extension.hpp"
#include "io/npy_header.hpp"
#include "io/sharded_table.hpp"
#include "io/split_over_threads.hpp"
#include "io/table_messages.hpp"
#include "io/text_encoding.hpp"
#include "io/text_table.hpp"

namespace scfree::io {
namespace {

/// The layout of `file` by a `--raw` value such as "f32:3".
ArrayLayout raw_layout(const InputFile& file, std::string_view raw) {
  constexpr std::size_t prefix = std::string_view("f32:").size();
  std::int64_t columns = 0;
  if (raw.starts_with("f32:") || raw.starts_with("f64:")) {
    const char* const end = raw.data() + raw.size();
    if (std::from_chars(raw.data() + prefix, end, columns).ptr != end) columns = 0;
  }
  if (columns < 1) {
    throw InputError(
        fmt::format("--raw is f32:COLUMNS or f64:COLUMNS, as in f32:3, not {}", quote(raw)));
  }
  if (is_npy(file)) file.fail("this is a .npy file, which states its own shape; leave out --raw");

  const ElementType type =
      raw.starts_with("f32") ? element_type_of<float>() : element_type_of<double>();
  const std::int64_t values = file.size() / type.bytes;
  if (file.size() % type.bytes != 0 || values % columns != 0) {
    file.fail(fmt::format("its {} bytes are not a whole number of {} rows; check --raw",
                          file.size(), raw));
  }
  return {type, {values / columns, columns}};
}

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
  if (options.raw.empty() && !is_npy(file) && extension_of(file.name()) != ".npy") {
    return open_text_table(decode_text(std::move(file), options.text.encoding,
                                       "if it holds bare floats, pass --raw f32:COLUMNS"),
                           options);
  }
  const ArrayLayout layout =
      options.raw.empty() ? read_npy_header(file) : raw_layout(file, options.raw);
  return open_binary_table(std::move(file), layout, options);
}

/// A compressed file unpacks on one thread, so several do so side by side.
std::vector<std::unique_ptr<InputFile>> open_files(std::span<const std::string> paths,
                                                   int threads) {
  std::vector<std::unique_ptr<InputFile>> files(paths.size());
  split_over_threads(std::ssize(paths), threads, [&](std::int64_t begin, std::int64_t end) {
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
  const std::vector<std::unique_ptr<InputFile>> files = open_files(paths, options.threads);
  for (std::size_t i = 0; i < files.size(); ++i) {
    try {
      shards.push_back({paths[i], open_shard(std::move(*files[i]), options)});
    } catch (const NoRowsError&) {
      if (shards.empty() && i + 1 == files.size()) throw;
    }
  }
  std::unique_ptr<TableReader> table = join_shards(std::move(shards));
  if (table->rows() > 0) return table;
  throw InputError(fmt::format("{}: {}", paths.front(),
                               table->input_rows() > 0 ? all_rows_dropped : "it has no rows"));
}

}  // namespace scfree::io
