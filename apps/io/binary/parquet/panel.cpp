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
      projection_.columns.push_back(&column);
      projection_.empty.push_back(column.is_f32() ? Values(std::vector<float>())
                                                  : std::vector<double>());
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
  projection_.block_rows = std::max<std::int64_t>(1, values / decoded_width);
}

bool Panel::extends(const Run& run, std::size_t source, std::int64_t element) const {
  const Column& first = *projection_.columns[run.source];
  const Column& next = *projection_.columns[source];
  if (first.width() > 1) return source == run.source && element == run.element + run.count;
  return source == run.source + run.count && next.width() == 1 && next.is_f32() == first.is_f32();
}

/// `to` is the loaded row for `first`, which counts within `block`, as does `end`.
template <class From, class To>
void Panel::copy_run(const Run& run, const Block& block, std::int64_t first, std::int64_t end,
                     To* to) const {
  const auto source = [&](std::int64_t index) {
    return std::get<std::vector<From>>(block.columns[run.source + index]).data();
  };
  to += run.place;
  if (const std::int64_t width = projection_.columns[run.source]->width(); width > 1) {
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
void Panel::load(Cursors& cursors, std::int64_t first_row, std::span<T> values) const {
  const auto copy = [&](const Block& block, std::int64_t first, std::int64_t end) {
    for (; first < end; first += tile_rows) {
      const std::int64_t tile_end = std::min(first + tile_rows, end);
      T* const to = &values[(first - first_row) * row_width_];
      for (const Run& run : runs_) {
        if (projection_.columns[run.source]->is_f32()) {
          copy_run<float>(run, block, first - block.first, tile_end - block.first, to);
        } else {
          copy_run<double>(run, block, first - block.first, tile_end - block.first, to);
        }
      }
    }
  };
  cursors.read(first_row, first_row + std::ssize(values) / row_width_, copy);
}

template void Panel::load(Cursors&, std::int64_t, std::span<float>) const;
template void Panel::load(Cursors&, std::int64_t, std::span<double>) const;

}  // namespace scfree::io::parquet_format
