#include "io/binary/parquet/panel.hpp"

#include <algorithm>
#include <map>
#include <type_traits>

namespace scfree::io::parquet_format {
namespace {

/// Each call of a decoder should have at least this many values to work on.
constexpr std::int64_t fewest_values_at_once = 2048;
/// The rows that stay in a core's first cache while one column after another is written to them.
constexpr std::int64_t tile_rows = 128;

}  // namespace

Panel::Panel(std::span<const Column> columns, std::span<const Pick> picks, std::int64_t begin,
             std::int64_t end)
    : row_width_(std::ssize(picks)) {
  std::map<std::size_t, std::size_t> sources;
  std::int64_t decoded_width = 0;
  for (std::int64_t place = begin; place < end; ++place) {
    const auto [index, element] = picks[place];
    const Column& column = columns[index];
    const auto [source, is_new] = sources.try_emplace(index, sources.size());
    if (is_new) {
      columns_.push_back(&column);
      decoded_width += column.width();
    }
    if (!runs_.empty() && extends(runs_.back(), source->second, element)) {
      ++runs_.back().count;
    } else {
      runs_.push_back({source->second, element, place});
    }
  }
  const std::int64_t values =
      std::max(StoredTable::block_values, fewest_values_at_once * std::ssize(sources));
  block_rows_ = std::max<std::int64_t>(1, values / decoded_width);
}

bool Panel::extends(const Run& run, std::size_t source, std::int64_t element) const {
  const Column& first = *columns_[run.source];
  const Column& next = *columns_[source];
  if (first.width() > 1) return source == run.source && element == run.element + run.count;
  return source == run.source + run.count && next.width() == 1 && next.is_f32() == first.is_f32();
}

/// `to` is the loaded row for `first`, which counts within `block`, as does `end`.
template <class From, class To>
void Panel::copy_run(const Run& run, const Block& block, std::int64_t first, std::int64_t end,
                     To* to) const {
  const auto source = [&](std::int64_t index) {
    return std::get<std::vector<From>>(block[run.source + index]).data();
  };
  to += run.place;
  if (const std::int64_t width = columns_[run.source]->width(); width > 1) {
    for (std::int64_t row = first; row < end; ++row, to += row_width_)
      std::copy_n(source(0) + row * width + run.element, run.count, to);
    return;
  }
  std::int64_t done = 0;
  const auto interleave = [&]<int columns>(std::integral_constant<int, columns>) {
    for (; done + columns <= run.count; done += columns) {
      const From* from[columns];
      for (int column = 0; column < columns; ++column) from[column] = source(done + column);
      To* place = to + done;
      for (std::int64_t row = first; row < end; ++row, place += row_width_) {
        To gathered[columns];
        for (int column = 0; column < columns; ++column)
          gathered[column] = static_cast<To>(from[column][row]);
        std::copy_n(gathered, columns, place);
      }
    }
  };
  // Few wide stores are much quicker than many narrow ones.
  interleave(std::integral_constant<int, 8>());
  interleave(std::integral_constant<int, 4>());
  interleave(std::integral_constant<int, 2>());
  interleave(std::integral_constant<int, 1>());
}

template <class T>
void Panel::load(const ParquetFile& file, std::int64_t first_row, std::span<T> values) const {
  std::vector<std::unique_ptr<Decoder>> decoders;
  Block block;
  for (const Column* const column : columns_) {
    decoders.push_back(open_decoder(file, *column, first_row));
    block.emplace_back();
    if (!column->is_f32()) block.back() = std::vector<double>();
  }

  while (!values.empty()) {
    const std::int64_t rows = std::min(block_rows_, std::ssize(values) / row_width_);
    for (std::size_t index = 0; index < columns_.size(); ++index) {
      const auto decode = [&](auto& decoded) {
        decoded.resize(rows * columns_[index]->width());
        decoders[index]->read(std::span(decoded));
      };
      std::visit(decode, block[index]);
    }
    for (std::int64_t first = 0; first < rows; first += tile_rows) {
      const std::int64_t end = std::min(first + tile_rows, rows);
      for (const Run& run : runs_) {
        if (columns_[run.source]->is_f32()) {
          copy_run<float>(run, block, first, end, &values[first * row_width_]);
        } else {
          copy_run<double>(run, block, first, end, &values[first * row_width_]);
        }
      }
    }
    values = values.subspan(rows * row_width_);
  }
}

template void Panel::load(const ParquetFile&, std::int64_t, std::span<float>) const;
template void Panel::load(const ParquetFile&, std::int64_t, std::span<double>) const;

}  // namespace scfree::io::parquet_format
