#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/file/input_file.hpp"
#include "io/grid/grid_reader.hpp"

namespace scfree::io {

/// In the machine's byte order.
enum class SampleType { u8, i8, u16, i16, u32, i32, f32, u64, i64, f64 };

/// What a pixel's first samples are.
enum class Colours { grey, inverted_grey, palette, rgb, cmyk, inverted_cmyk };

/// What the sample after those is.
enum class Alpha { none, straight, premultiplied };

struct PaletteEntry {
  double grey = 0;
  double opacity = 1;
};

/// A decoded picture, with its samples as small as its file has them and in the file's order.
struct Picture {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  int bands = 1;  ///< The samples of a pixel.
  SampleType type = SampleType::u8;
  double full = 255;  ///< The sample of white, of full ink, and of an opaque pixel.
  Colours colours = Colours::grey;
  Alpha alpha = Alpha::none;
  int orientation = 1;  ///< From 1 to 8, as TIFF and Exif number them.
  std::vector<PaletteEntry> palette;
  /// The samples of a pixel that has no value; only the first, unless it is RGB.
  std::optional<std::array<double, 3>> no_data;
  double scale = 1;  ///< With `offset`, from a sample to the quantity that it stands for.
  double offset = 0;
  std::unique_ptr<std::uint8_t[]> samples;

  std::int64_t pixels() const { return rows * columns; }
  int colour_bands() const {
    return colours >= Colours::cmyk ? 4 : colours == Colours::rgb ? 3 : 1;
  }
  int sample_bytes() const {
    return type >= SampleType::u64   ? 8
           : type >= SampleType::u32 ? 4
           : type >= SampleType::u16 ? 2
                                     : 1;
  }
  std::int64_t row_bytes() const { return columns * bands * sample_bytes(); }
  double sample(std::int64_t index) const;
  /// Leaves the memory untouched, so that a file that breaks off early costs little.
  void allocate() { samples = std::make_unique_for_overwrite<std::uint8_t[]>(rows * row_bytes()); }
  /// For messages: "row 1, column 1" is pixel 0.
  std::string place(std::int64_t pixel) const;
};

/// BT.601's. Whole weights round once, so that three equal samples give exactly their value.
inline double luma(double red, double green, double blue) {
  return (299 * red + 587 * green + 114 * blue) / 1000;
}

/// Throws `InputError` if the header of `file` promises no pixels, or more than 2^30 with those of
/// the `earlier` pages.
void check_picture_size(const InputFile& file, const Picture& picture, std::int64_t earlier = 0);
/// Throws `InputError` if `options` ask for a page beyond the file's `pages`.
void check_page(const InputFile& file, std::int64_t pages, const PictureOptions& options);
/// The orientation in Exif data, which start with their TIFF header; 1 if they give none.
int exif_orientation(std::string_view exif);

/// The grid of the pictures' grey values, turned as they are shown: 2-D for one, and 3-D for a
/// stack. Throws `InputError` for a pixel that has no value, unless `options` give it one.
std::unique_ptr<GridReader> grid_of(std::vector<Picture> pages, const InputFile& file,
                                    const PictureOptions& options);
std::unique_ptr<GridReader> grid_of(Picture picture, const InputFile& file,
                                    const PictureOptions& options);

}  // namespace scfree::io
