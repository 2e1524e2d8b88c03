#include <cstdio>
#include <cstdlib>

#include <jpeglib.h>

#include "grid_fixtures.hpp"

namespace scfree::io::test {
namespace {

using Samples = std::vector<unsigned char>;

struct JpegKind {
  J_COLOR_SPACE colours = JCS_GRAYSCALE;
  bool is_progressive = false;
  char orientation = 0;
};

/// Two rows of three flat blocks of 8 x 8 pixels, which the best quality keeps. `blocks` has the
/// samples of each in turn.
std::string jpeg_of(const Samples& blocks, JpegKind kind = {}) {
  jpeg_compress_struct jpeg{};
  jpeg_error_mgr errors{};
  jpeg.err = jpeg_std_error(&errors);
  jpeg_create_compress(&jpeg);
  unsigned char* bytes = nullptr;
  unsigned long size = 0;
  jpeg_mem_dest(&jpeg, &bytes, &size);
  const int bands = static_cast<int>(blocks.size() / 6);
  jpeg.image_width = 24;
  jpeg.image_height = 16;
  jpeg.input_components = bands;
  jpeg.in_color_space = kind.colours;
  jpeg_set_defaults(&jpeg);
  jpeg_set_quality(&jpeg, 100, TRUE);
  jpeg.comp_info[0].h_samp_factor = jpeg.comp_info[0].v_samp_factor = 1;
  if (kind.is_progressive) jpeg_simple_progression(&jpeg);
  jpeg_start_compress(&jpeg, TRUE);
  if (kind.orientation != 0) {
    const std::string exif = std::string("Exif\0\0", 6) + exif_turned(kind.orientation);
    jpeg_write_marker(&jpeg, JPEG_APP0 + 1, reinterpret_cast<const JOCTET*>(exif.data()),
                      exif.size());
  }
  for (int row = 0; row < 16; ++row) {
    Samples line;
    for (int column = 0; column < 24; ++column) {
      const auto first = blocks.begin() + (row / 8 * 3 + column / 8) * bands;
      line.insert(line.end(), first, first + bands);
    }
    JSAMPROW start = line.data();
    jpeg_write_scanlines(&jpeg, &start, 1);
  }
  jpeg_finish_compress(&jpeg);
  jpeg_destroy_compress(&jpeg);
  std::string file(bytes, bytes + size);
  std::free(bytes);
  return file;
}

/// The first pixel of each block.
Values block_values(const Grid& grid) {
  REQUIRE_MESSAGE(grid.error.empty(), grid.error);
  Values values;
  for (std::int64_t row = 0; row < grid.extents[0]; row += 8) {
    for (std::int64_t column = 0; column < grid.extents[1]; column += 8) {
      values.push_back(grid.values[row * grid.extents[1] + column]);
    }
  }
  return values;
}

void check_near(const Values& found, const Values& expected) {
  CHECK(
      std::ranges::equal(found, expected, [](double a, double b) { return std::abs(a - b) < 1; }));
}

TEST_CASE("jpeg: grey values are shown at each of Exif's orientations") {
  for (char orientation = 1; orientation <= 8; ++orientation) {
    const Grid grid = grid_from(jpeg_of(
        {0, 1, 2, 3, 4, 5}, {.is_progressive = orientation % 2 == 0, .orientation = orientation}));
    CHECK(grid.extents == (orientation <= 4 ? Extents{16, 24} : Extents{24, 16}));
    CHECK(block_values(grid) == shown_at(orientation));
  }
}

TEST_CASE("jpeg: colours and inks give their luma") {
  const Values expected{76.2, 149.7, 29.1, 255, 0, 100};
  const std::string rgb =
      jpeg_of({255, 0, 0, 0, 255, 0, 0, 0, 255, 255, 255, 255, 0, 0, 0, 100, 100, 100}, {JCS_RGB});
  check_near(block_values(grid_from(rgb)), expected);
  check_near(block_values(picture_from(rgb, {.band = 2})), {0, 255, 0, 255, 0, 100});
  // Under Adobe's marker, which libjpeg writes, 255 is no ink.
  check_near(
      block_values(grid_from(jpeg_of({255, 0,   0,   255, 0,   255, 0,   255, 0,   0,   255, 255,
                                      255, 255, 255, 255, 255, 255, 255, 0,   255, 255, 255, 100},
                                     {JCS_CMYK}))),
      expected);
}

TEST_CASE("jpeg: every truncation is refused, and so is a size that the file cannot hold") {
  for (const bool is_progressive : {false, true}) {
    const std::string jpeg =
        jpeg_of({0, 50, 100, 150, 200, 250}, {.is_progressive = is_progressive});
    for (std::size_t size = 3; size < jpeg.size(); ++size) {
      check_says(grid_from(jpeg.substr(0, size)).error, "g: this JPEG is cut short");
    }
    // libjpeg would fill the rest with grey.
    check_says(grid_from(jpeg.substr(0, jpeg.size() - 4) + "\xff\xd9").error,
               "this JPEG is damaged");
  }
  std::string huge = jpeg_of({0, 1, 2, 3, 4, 5});
  huge.replace(huge.find("\xff\xc0") + 5, 4, "0000");
  check_says(grid_from(huge).error, "cannot hold 12336 x 12336 pixels");
}

}  // namespace
}  // namespace scfree::io::test
