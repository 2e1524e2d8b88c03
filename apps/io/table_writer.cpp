#include "io/table_writer.hpp"

#include <charconv>
#include <type_traits>
#include <vector>

#include <fmt/core.h>

#include <scfree/error.hpp>

#include "io/atomic_file.hpp"
#include "io/cell.hpp"
#include "io/extension.hpp"
#include "io/npy_header.hpp"

namespace scfree::io {
namespace {

enum class Format { csv, tsv, npy };

Format format_of(const std::filesystem::path& path) {
  const std::string extension = extension_of(path);
  if (extension == ".csv") return Format::csv;
  if (extension == ".tsv") return Format::tsv;
  if (extension == ".npy") return Format::npy;
  throw InputError(fmt::format(
      "{}: the extension picks the format; end the name in .csv, .tsv or .npy", path.string()));
}

/// Spells a name so that a reader will not split it, trim it, or take it for a comment or a number.
std::string header_cell(const std::string& name) {
  if (is_number(classify(name))) return header_cell(fmt::format("column {}", name));
  const bool plain = !name.empty() && name.find_first_of(",;\t\"\r\n") == std::string::npos &&
                     name.front() != ' ' && name.back() != ' ' && name.front() != '#';
  if (plain) return name;
  std::string cell = "\"";
  for (const char character : name) cell.append(character == '"' ? 2 : 1, character);
  return cell + '"';
}

template <class T>
void write_text(AtomicFile& file, char separator, std::span<const std::string> names,
                std::span<const T> values) {
  std::string header;
  for (const std::string& name : names) header += header_cell(name) + separator;
  header.back() = '\n';
  file.write(header);

  constexpr std::size_t piece_bytes = std::size_t{256} * 1024;
  constexpr std::size_t longest_number = 32;
  std::vector<char> piece(piece_bytes + longest_number + 1);
  char* end = piece.data();
  std::size_t column = 0;
  for (const T value : values) {
    end = std::to_chars(end, end + longest_number, value).ptr;
    if (++column == names.size()) column = 0;
    *end++ = column == 0 ? '\n' : separator;
    if (end >= piece.data() + piece_bytes) {
      file.write(std::string_view(piece.data(), end));
      end = piece.data();
    }
  }
  file.write(std::string_view(piece.data(), end));
}

template <class T>
void write_npy(AtomicFile& file, std::int64_t columns, std::span<const T> values) {
  std::vector<std::int64_t> shape = {std::ssize(values) / columns, columns};
  if (std::is_integral_v<T> && columns == 1) shape.pop_back();
  file.write(format_npy_header(element_type_of<T>(), shape));
  file.write(std::as_bytes(values));
}

}  // namespace

void check_table_output(const std::filesystem::path& path) {
  format_of(path);
  AtomicFile::check_writable(path);
}

template <class T>
void write_table(const std::filesystem::path& path, std::span<const std::string> column_names,
                 std::span<const T> values) {
  if (column_names.empty() || values.size() % column_names.size() != 0) {
    throw Error(fmt::format("{}: {} values do not fill rows of {} columns", path.string(),
                            values.size(), column_names.size()));
  }
  const Format format = format_of(path);
  AtomicFile file(path);
  if (format == Format::npy) {
    write_npy(file, std::ssize(column_names), values);
  } else {
    write_text(file, format == Format::csv ? ',' : '\t', column_names, values);
  }
  file.commit();
}

template void write_table(const std::filesystem::path&, std::span<const std::string>,
                          std::span<const std::int32_t>);
template void write_table(const std::filesystem::path&, std::span<const std::string>,
                          std::span<const float>);
template void write_table(const std::filesystem::path&, std::span<const std::string>,
                          std::span<const double>);

}  // namespace scfree::io
