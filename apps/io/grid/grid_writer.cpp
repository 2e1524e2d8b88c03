#include "io/grid/grid_writer.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <utility>

#include "io/binary/npy_header.hpp"
#include "io/file/atomic_file.hpp"
#include "io/file/extension.hpp"
#include "io/file/unicode.hpp"
#include "io/grid/basic_grid.hpp"
#include "io/picture/png_encoder.hpp"
#include "io/table/table_writer.hpp"

namespace scfree::io {

/// One format. It is given exactly the cells of its grid.
template <class T>
class GridEncoder {
 public:
  virtual ~GridEncoder() = default;
  virtual void write(std::span<const T> values) = 0;
  virtual void commit() = 0;
};

namespace {

namespace fs = std::filesystem;
using Extents = std::span<const std::int64_t>;

enum class GridFormat { npy, png, vti, csv };

GridFormat format_of(const fs::path& path, int dimensions) {
  const std::string extension = extension_of(path);
  const auto refuse = [&](std::string_view cause) {
    const char* const choice = dimensions == 2   ? ".npy, .png, .vti or .csv"
                               : dimensions <= 3 ? ".npy or .vti"
                                                 : ".npy";
    return InputError(fmt::format("{}: {}; end the name in {}", path.string(), cause, choice));
  };
  if (extension == ".npy") return GridFormat::npy;
  if (extension == ".vti" && dimensions <= 3) return GridFormat::vti;
  if (extension == ".png" && dimensions == 2) return GridFormat::png;
  if (extension == ".csv" && dimensions == 2) return GridFormat::csv;
  if (extension == ".vti" || extension == ".png" || extension == ".csv") {
    throw refuse(fmt::format("a {} file cannot hold a {}-D grid", extension, dimensions));
  }
  throw refuse("the extension picks the format");
}

/// The values as this machine stores them, between two fixed texts.
template <class T>
class RawEncoder final : public GridEncoder<T> {
 public:
  RawEncoder(const fs::path& path, std::string_view head, std::string_view tail)
      : file_(path), tail_(tail) {
    file_.write(head);
  }

  void write(std::span<const T> values) override { file_.write(std::as_bytes(values)); }
  void commit() override {
    file_.write(tail_);
    file_.commit();
  }

 private:
  AtomicFile file_;
  std::string tail_;
};

std::string xml_attribute(std::string_view text) {
  std::string escaped;
  for (const char character : valid_utf8(text)) {
    if (std::string_view("&<>\"").find(character) != std::string_view::npos) {
      escaped += fmt::format("&#{};", static_cast<int>(character));
    } else {
      escaped += static_cast<unsigned char>(character) < ' ' ? ' ' : character;
    }
  }
  return escaped;
}

constexpr std::string_view vti_tail = "\n  </AppendedData>\n</VTKFile>\n";

template <class T>
std::string vti_head(Extents extents, std::string_view name) {
  std::array<std::int64_t, 3> last{};
  std::transform(extents.rbegin(), extents.rend(), last.begin(),
                 [](std::int64_t extent) { return extent - 1; });
  std::string head = fmt::format(R"(<?xml version="1.0"?>
<VTKFile type="ImageData" version="1.0" byte_order="{0}Endian" header_type="UInt64">
  <ImageData WholeExtent="{1}" Origin="0 0 0" Spacing="1 1 1">
    <Piece Extent="{1}">
      <PointData Scalars="{2}">
        <DataArray type="Float{3}" Name="{2}" format="appended" offset="0"/>
      </PointData>
    </Piece>
  </ImageData>
  <AppendedData encoding="raw">
    _)",
                                 std::endian::native == std::endian::little ? "Little" : "Big",
                                 fmt::format("0 {} 0 {} 0 {}", last[0], last[1], last[2]),
                                 xml_attribute(name), 8 * sizeof(T));
  const std::uint64_t bytes = cells_in(extents) * sizeof(T);
  return head.append(reinterpret_cast<const char*>(&bytes), sizeof(bytes));
}

template <class T>
class GreyEncoder final : public GridEncoder<T> {
 public:
  GreyEncoder(const fs::path& path, Extents extents, typename GridWriter<T>::Scale scale)
      : file_(path),
        png_([this](std::string_view bytes) { file_.write(bytes); }, extents[0], extents[1]),
        low_(scale.low),
        range_(scale.high - low_),
        row_(extents[1]) {}

  void write(std::span<const T> values) override {
    for (const T value : values) {
      const auto share = static_cast<double>((value - low_) / range_);
      // NaN, which an empty range gives too, fails the comparison.
      row_[filled_] = share > 0 ? std::lround(255 * std::min(share, 1.0)) : 0;
      if (++filled_ < row_.size()) continue;
      png_.write_row(row_);
      filled_ = 0;
    }
  }
  void commit() override { file_.commit(); }

 private:
  AtomicFile file_;
  PngEncoder png_;
  long double low_;  ///< Wide, so that no difference of two doubles overflows.
  long double range_;
  std::vector<std::uint8_t> row_;
  std::size_t filled_ = 0;
};

/// Names that no separator splits, so that even a single column reads back.
std::vector<std::string> column_names(std::int64_t columns) {
  std::vector<std::string> names(columns);
  for (std::int64_t column = 0; column < columns; ++column)
    names[column] = fmt::format("x{}", column);
  return names;
}

template <class T>
class CsvEncoder final : public GridEncoder<T> {
 public:
  CsvEncoder(const fs::path& path, Extents extents)
      : table_(path, column_names(extents[1]), extents[0]), columns_(extents[1]) {}

  void write(std::span<const T> values) override {
    if (!begun_row_.empty()) {
      const auto more = values.first(std::min(values.size(), columns_ - begun_row_.size()));
      begun_row_.insert(begun_row_.end(), more.begin(), more.end());
      if (begun_row_.size() < columns_) return;
      table_.append(begun_row_);
      values = values.subspan(more.size());
    }
    const auto rest = values.last(values.size() % columns_);
    table_.append(values.first(values.size() - rest.size()));
    begun_row_.assign(rest.begin(), rest.end());
  }
  void commit() override { table_.commit(); }

 private:
  TableWriter<T> table_;
  std::size_t columns_;
  std::vector<T> begun_row_;
};

}  // namespace

void check_grid_output(const fs::path& path, int dimensions) {
  format_of(path, dimensions);
  AtomicFile::check_writable(path);
}

template <class T>
GridWriter<T>::GridWriter(const fs::path& path, Extents extents, std::string_view name, Scale scale)
    : path_(path), cells_(cells_in(extents)) {
  if (extents.empty() || std::ranges::min(extents) < 1) {
    throw Error(fmt::format("{}: a grid of shape ({}) has no cells", path.string(),
                            fmt::join(extents, ", ")));
  }
  const GridFormat format = format_of(path, std::ssize(extents));
  if (format != GridFormat::npy &&
      std::ranges::max(extents) > std::numeric_limits<std::int32_t>::max()) {
    throw InputError(
        fmt::format("{}: a side of {} cells is too long for this format; end the name in .npy",
                    path.string(), std::ranges::max(extents)));
  }
  switch (format) {
    case GridFormat::npy:
      encoder_ = std::make_unique<RawEncoder<T>>(
          path, format_npy_header(element_type_of<T>(), extents), "");
      break;
    case GridFormat::vti:
      encoder_ = std::make_unique<RawEncoder<T>>(path, vti_head<T>(extents, name), vti_tail);
      break;
    case GridFormat::png:
      encoder_ = std::make_unique<GreyEncoder<T>>(path, extents, scale);
      break;
    case GridFormat::csv:
      encoder_ = std::make_unique<CsvEncoder<T>>(path, extents);
      break;
  }
}

template <class T>
GridWriter<T>::~GridWriter() = default;

template <class T>
void GridWriter<T>::write(std::span<const T> values) {
  check_open();
  // A write that throws may leave a part of its values, which must never be committed.
  is_open_ = false;
  if (std::ssize(values) > cells_ - written_) {
    throw Error(
        fmt::format("{}: it is given more than its {}", path_.string(), count_of(cells_, "cell")));
  }
  encoder_->write(values);
  written_ += std::ssize(values);
  is_open_ = true;
}

template <class T>
void GridWriter<T>::commit() {
  check_open();
  if (written_ != cells_) {
    throw Error(fmt::format("{}: it was given {} of its {}", path_.string(), written_,
                            count_of(cells_, "cell")));
  }
  is_open_ = false;
  encoder_->commit();
}

template <class T>
void GridWriter<T>::check_open() const {
  if (!is_open_) throw Error(fmt::format("{}: {}", path_.string(), writer_closed));
}

template class GridWriter<float>;
template class GridWriter<double>;

}  // namespace scfree::io
