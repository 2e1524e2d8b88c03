#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "io/grid_reader.hpp"
#include "io/input_file.hpp"

namespace scfree::io {

/// A decoded picture, with its samples as small as its file has them.
struct Picture {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  int channels = 1;      ///< 1 for grey or an index into `palette`; 3 for red, green and blue.
  int sample_bytes = 1;  ///< 1, or 2 with the high byte first.
  std::unique_ptr<std::uint8_t[]> samples;
  std::vector<double> palette;  ///< The grey value of each index; empty if there are no indices.
  std::vector<std::string> notes;

  std::int64_t pixels() const { return rows * columns; }
  std::int64_t row_bytes() const { return columns * channels * sample_bytes; }
  int sample(std::int64_t index) const {
    return sample_bytes == 1 ? samples[index] : samples[2 * index] << 8 | samples[2 * index + 1];
  }
  /// Leaves the memory untouched, so that a file that breaks off early costs little.
  void allocate() { samples = std::make_unique_for_overwrite<std::uint8_t[]>(rows * row_bytes()); }
  /// For messages: "row 1, column 1" is pixel 0.
  std::string place(std::int64_t pixel) const;
};

/// BT.601's. Whole weights round once, so that three equal samples give exactly their value.
inline double luma(int red, int green, int blue) {
  return (299 * red + 587 * green + 114 * blue) / 1000.0;
}

/// Throws `InputError` if the header of `file` promises no pixels, or more than 2^30.
void check_picture_size(const InputFile& file, const Picture& picture);

/// The grid of a picture's grey values.
std::unique_ptr<GridReader> grid_of(Picture picture);

}  // namespace scfree::io
