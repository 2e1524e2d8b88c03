#pragma once

#include <numeric>

#include "io/grid/grid_reader.hpp"
#include "table_fixtures.hpp"

namespace scfree::io::test {

using Extents = std::vector<std::int64_t>;

inline std::int64_t product(const Extents& extents) {
  return std::accumulate(extents.begin(), extents.end(), std::int64_t{1}, std::multiplies());
}

inline Values counting(std::int64_t count) {
  Values values(count);
  std::iota(values.begin(), values.end(), 0.0);
  return values;
}

/// All that a reader gives, or the message of its `InputError`.
struct Grid {
  Extents extents;
  Values values;
  bool holds_f32 = false;
  bool is_picture = false;
  std::string notes;
  std::string error;
};

template <class T = double>
Grid grid_in(const std::filesystem::path& path, decltype(&open_grid) open = open_grid,
             const PictureOptions& picture = {}, const std::string& dataset = {}) {
  try {
    const auto reader = open(path, 3, {}, picture, dataset);
    std::vector<T> values(product(reader->extents()));
    reader->read(0, std::span(values));
    std::string notes;
    for (const std::string& note : reader->notes()) notes += note + '\n';
    return {reader->extents(),
            {values.begin(), values.end()},
            reader->holds_f32(),
            reader->is_picture(),
            notes,
            ""};
  } catch (const InputError& error) {
    Grid refused;
    refused.error = error.what();
    return refused;
  }
}

/// Reads `bytes` as a file whose name, "g", says nothing of its format.
template <class T = double>
Grid grid_from(std::string_view bytes, decltype(&open_grid) open = open_grid) {
  const ScratchFolder folder;
  return grid_in<T>(folder.write("g", bytes), open);
}

template <class T = double>
Grid picture_from(std::string_view bytes, const PictureOptions& picture) {
  const ScratchFolder folder;
  return grid_in<T>(folder.write("g", bytes), open_grid, picture);
}

/// Exif data, from their TIFF header on, that give only an orientation.
inline std::string exif_turned(char orientation) {
  using namespace std::string_literals;
  return "MM\0*\0\0\0\10\0\1\1\22\0\3\0\0\0\1\0"s + orientation + "\0\0\0\0\0\0"s;
}

/// How the rows 0 1 2 and 3 4 5 are shown at each orientation from 1 to 8.
inline Values shown_at(int orientation) {
  const Values shown[] = {{0, 1, 2, 3, 4, 5}, {2, 1, 0, 5, 4, 3}, {5, 4, 3, 2, 1, 0},
                          {3, 4, 5, 0, 1, 2}, {0, 3, 1, 4, 2, 5}, {3, 0, 4, 1, 5, 2},
                          {5, 2, 4, 1, 3, 0}, {2, 5, 1, 4, 0, 3}};
  return shown[orientation - 1];
}

}  // namespace scfree::io::test
