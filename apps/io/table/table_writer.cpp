#include "io/table/table_writer.hpp"

#include <algorithm>
#include <charconv>
#include <limits>
#include <type_traits>
#include <utility>

#include <fmt/core.h>

#include <scfree/error.hpp>

#include "io/binary/npy_header.hpp"
#include "io/file/extension.hpp"
#include "io/table/table_messages.hpp"
#include "io/text/cell.hpp"
#include "io/text/escaping.hpp"

namespace scfree::io {
namespace {

TableFormat format_of(const std::filesystem::path& path) {
  const std::string extension = extension_of(path);
  if (extension == ".csv") return TableFormat::csv;
  if (extension == ".tsv") return TableFormat::tsv;
  if (extension == ".npy") return TableFormat::npy;
  throw InputError(fmt::format(
      "{}: the extension picks the format; end the name in .csv, .tsv or .npy", path.string()));
}

/// A name that is a number would read back as a row.
std::string header_cell(const std::string& name) {
  return to_cell(is_number(classify(name)) ? "column " + name : name);
}

char separator_of(TableFormat format) { return format == TableFormat::csv ? ',' : '\t'; }

std::string text_header(std::span<const std::string> names, char separator) {
  std::string header;
  for (const std::string& name : names) header += header_cell(name) + separator;
  header.back() = '\n';
  return header;
}

template <class T>
std::string npy_header(std::int64_t rows, std::int64_t columns) {
  std::vector<std::int64_t> shape = {rows, columns};
  if (std::is_integral_v<T> && columns == 1) shape.pop_back();
  return format_npy_header(element_type_of<T>(), shape);
}

}  // namespace

void check_table_output(const std::filesystem::path& path) {
  format_of(path);
  AtomicFile::check_writable(path);
}

template <class T>
TableWriter<T>::TableWriter(const std::filesystem::path& path,
                            std::span<const std::string> column_names, std::int64_t rows,
                            const std::string& id_name)
    : path_(path),
      format_(format_of(path)),
      file_(path),
      columns_(std::ssize(column_names)),
      rows_(rows),
      has_ids_(!id_name.empty() && format_ != TableFormat::npy) {
  if (rows_ < 0 || columns_ == 0) {
    throw Error(fmt::format("{}: a table cannot be {} x {}", path_.string(), rows_, columns_));
  }
  if (has_ids_) file_.write(to_cell(id_name) + separator_of(format_));
  file_.write(format_ == TableFormat::npy ? npy_header<T>(rows_, columns_)
                                          : text_header(column_names, separator_of(format_)));
}

template <class T>
void TableWriter<T>::append(std::span<const T> values) {
  append_rows(values, {});
}

template <class T>
void TableWriter<T>::append(std::span<const InputRow> rows, std::span<const T> values) {
  if (std::ranges::count(rows, false, &InputRow::is_dropped) * columns_ != std::ssize(values))
    throw Error(fmt::format("{}: {} values are not those of the rows that are kept", path_.string(),
                            values.size()));
  constexpr T gap = std::is_integral_v<T> ? T{-1} : std::numeric_limits<T>::quiet_NaN();
  std::vector<T> all(rows.size() * columns_, gap);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (rows[row].is_dropped) continue;
    std::copy_n(values.begin(), columns_, &all[row * columns_]);
    values = values.subspan(columns_);
  }
  append_rows(all, rows);
}

template <class T>
void TableWriter<T>::append_rows(std::span<const T> values, std::span<const InputRow> rows) {
  check_open();
  if (std::ssize(values) % columns_ != 0) {
    throw Error(fmt::format("{}: {} values do not fill rows of {} columns", path_.string(),
                            values.size(), columns_));
  }
  // A write that throws may leave half a row, which must never be committed.
  is_open_ = false;
  if (format_ == TableFormat::npy) {
    file_.write(std::as_bytes(values));
  } else {
    append_text(values, rows);
  }
  is_open_ = true;
  appended_rows_ += std::ssize(values) / columns_;
}

template <class T>
void TableWriter<T>::commit() {
  check_open();
  if (appended_rows_ != rows_) {
    throw Error(fmt::format("{}: its rows number {}, not the {} announced", path_.string(),
                            appended_rows_, rows_));
  }
  is_open_ = false;
  file_.commit();
}

template <class T>
void TableWriter<T>::append_text(std::span<const T> values, std::span<const InputRow> rows) {
  constexpr std::size_t piece_bytes = std::size_t{256} * 1024;
  constexpr std::size_t longest_cell = 32;
  const char separator = separator_of(format_);
  const InputRow unnamed;
  std::string piece;
  std::size_t size = 0;
  for (std::size_t index = 0; index * columns_ < values.size(); ++index) {
    const InputRow& row = rows.empty() ? unnamed : rows[index];
    const bool is_blank = row.is_dropped && !std::is_integral_v<T>;
    const std::string id = has_ids_ && !row.id.empty() ? to_cell(row.id) : "";
    piece.resize(std::max(piece.size(), piece_bytes + id.size() + (columns_ + 1) * longest_cell));
    char* end = std::ranges::copy(id, &piece[size]).out;
    if (has_ids_) *end++ = separator;
    // Without quotes, one empty cell would be a blank line, which is no row.
    if (is_blank && !has_ids_ && columns_ == 1) end = std::fill_n(end, 2, '"');
    for (const T value : values.subspan(index * columns_, columns_)) {
      if (!is_blank) end = std::to_chars(end, end + longest_cell, value).ptr;
      *end++ = separator;
    }
    end[-1] = '\n';
    size = end - piece.data();
    if (size >= piece_bytes) file_.write(std::string_view(piece.data(), std::exchange(size, 0)));
  }
  file_.write(std::string_view(piece.data(), size));
}

template <class T>
void TableWriter<T>::check_open() const {
  if (!is_open_) throw Error(fmt::format("{}: {}", path_.string(), writer_closed));
}

template class TableWriter<std::int32_t>;
template class TableWriter<float>;
template class TableWriter<double>;

}  // namespace scfree::io
