#include <tiffio.h>

#include <cmath>
#include <cstring>
#include <functional>

#include "grid_fixtures.hpp"

namespace scfree::io::test {
namespace {

using Tags = std::function<void(TIFF*)>;
using Bytes = std::vector<std::uint8_t>;

/// Writes pages with libtiff.
class TiffWriter {
 public:
  explicit TiffWriter(const char* mode = "w") : tiff_(TIFFOpen((folder_ / "t").c_str(), mode)) {}

  /// `samples` are whole rows, plane after plane if `tags` ask for planes.
  template <class T>
  TiffWriter& page(
      int rows, int columns, std::vector<T> samples, const Tags& tags = [](TIFF*) {}) {
    TIFFSetField(tiff_, TIFFTAG_IMAGELENGTH, rows);
    TIFFSetField(tiff_, TIFFTAG_IMAGEWIDTH, columns);
    TIFFSetField(tiff_, TIFFTAG_BITSPERSAMPLE, static_cast<int>(8 * sizeof(T)));
    TIFFSetField(tiff_, TIFFTAG_SAMPLESPERPIXEL,
                 std::max(1, static_cast<int>(samples.size()) / rows / columns));
    TIFFSetField(tiff_, TIFFTAG_SAMPLEFORMAT,
                 std::is_floating_point_v<T> ? SAMPLEFORMAT_IEEEFP
                 : std::is_signed_v<T>       ? SAMPLEFORMAT_INT
                                             : SAMPLEFORMAT_UINT);
    TIFFSetField(tiff_, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
    TIFFSetField(tiff_, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    tags(tiff_);
    if (TIFFIsTiled(tiff_) != 0) {
      write_tiles(rows, columns, samples);
    } else {
      const std::size_t length = TIFFScanlineSize(tiff_) / sizeof(T);
      for (std::size_t line = 0; line < samples.size() / length; ++line) {
        REQUIRE(TIFFWriteScanline(tiff_, &samples[line * length], line % rows, line / rows) == 1);
      }
    }
    REQUIRE(TIFFWriteDirectory(tiff_) == 1);
    return *this;
  }

  std::string bytes() {
    TIFFClose(tiff_);
    return folder_.read("t");
  }

 private:
  template <class T>
  void write_tiles(int rows, int columns, const std::vector<T>& samples) {
    for (int top = 0; top < rows; top += 16) {
      for (int left = 0; left < columns; left += 16) {
        std::vector<T> tile(256);
        for (int row = top; row < std::min(rows, top + 16); ++row) {
          std::copy_n(&samples[row * columns + left], std::min(16, columns - left),
                      &tile[(row - top) * 16]);
        }
        REQUIRE(TIFFWriteTile(tiff_, tile.data(), left, top, 0, 0) > 0);
      }
    }
  }

  ScratchFolder folder_;
  TIFF* tiff_;
};

template <class... Arguments>
Tags tag(std::uint32_t name, Arguments... arguments) {
  return [=](TIFF* tiff) { REQUIRE(TIFFSetField(tiff, name, arguments...) == 1); };
}

Tags operator+(const Tags& first, const Tags& second) {
  return [=](TIFF* tiff) {
    first(tiff);
    second(tiff);
  };
}

Tags gdal_tag(std::uint32_t name, const char* text) {
  return [=](TIFF* tiff) {
    static char title[] = "GDAL";
    const TIFFFieldInfo field{name, -1, -1, TIFF_ASCII, FIELD_CUSTOM, 1, 0, title};
    TIFFMergeFieldInfo(tiff, &field, 1);
    TIFFSetField(tiff, name, text);
  };
}

template <class T>
std::string row_of(const std::vector<T>& samples, int columns, const Tags& tags) {
  return TiffWriter().page(1, columns, samples, tags).bytes();
}

TEST_CASE_TEMPLATE("tiff: strips and tiles give the stored values", T, std::uint8_t, std::int8_t,
                   std::uint16_t, std::int16_t, std::uint32_t, std::int32_t, std::int64_t, float,
                   double) {
  std::vector<T> samples(19 * 35);
  for (std::size_t at = 0; at < samples.size(); ++at)
    samples[at] = static_cast<T>(static_cast<int>(at * 2654435761U));
  for (const char* mode : {"wl", "wb", "w8"}) {
    for (const int compression :
         {COMPRESSION_NONE, COMPRESSION_LZW, COMPRESSION_ADOBE_DEFLATE, COMPRESSION_PACKBITS}) {
      for (const Tags& blocks : {tag(TIFFTAG_ROWSPERSTRIP, 4),
                                 tag(TIFFTAG_TILEWIDTH, 16) + tag(TIFFTAG_TILELENGTH, 16)}) {
        const Grid grid =
            grid_from(TiffWriter(mode)
                          .page(19, 35, samples, tag(TIFFTAG_COMPRESSION, compression) + blocks)
                          .bytes());
        INFO(mode, compression, grid.error);
        CHECK(grid.extents == Extents{19, 35});
        CHECK(grid.values == Values(samples.begin(), samples.end()));
        CHECK(grid.holds_f32 == std::is_same_v<T, float>);
      }
    }
  }
}

TEST_CASE("tiff: packed bits, white as 0, palettes, colours and inks") {
  const Tags inverted = tag(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISWHITE);
  const Tags rgb = tag(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_RGB);
  CHECK(grid_from(row_of(Bytes{0xa0}, 3, tag(TIFFTAG_BITSPERSAMPLE, 1) + inverted)).values ==
        Values{0, 1, 0});
  CHECK(grid_from(row_of(Bytes{0x12, 0x34, 0x56}, 2, tag(TIFFTAG_BITSPERSAMPLE, 12))).values ==
        Values{0x123, 0x456});
  CHECK(grid_from(row_of(Bytes{0, 55}, 2, inverted)).values == Values{255, 200});
  check_says(grid_from(row_of(std::vector{1.0F}, 1, inverted)).error, "--band 1");

  const std::uint16_t red[] = {0xffff, 0, 0x0a0a, 0};
  const std::uint16_t other[] = {0, 0, 0x0a0a, 0};
  const std::string indexed =
      row_of(Bytes{0x20}, 2,
             tag(TIFFTAG_BITSPERSAMPLE, 2) + tag(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_PALETTE) +
                 tag(TIFFTAG_COLORMAP, red, other, other));
  CHECK(grid_from(indexed).values == Values{76.245, 10});
  CHECK(picture_from(indexed, {.band = 1}).values == Values{0, 2});
  CHECK(grid_from(row_of(Bytes{255, 0, 0, 10, 10, 10}, 2, rgb)).values == Values{76.245, 10});
  CHECK(grid_from(row_of(Bytes{255, 10, 0, 10, 0, 10}, 2,
                         rgb + tag(TIFFTAG_PLANARCONFIG, PLANARCONFIG_SEPARATE)))
            .values == Values{76.245, 10});
  CHECK(grid_from(row_of(Bytes{0, 0, 0, 55, 255, 255, 255, 0}, 2,
                         tag(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_SEPARATED)))
            .values == Values{200, 0});
  check_says(
      grid_from(row_of(Bytes{1, 2, 3}, 1, tag(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_CIELAB))).error,
      "Lab");
}

TEST_CASE("tiff: it is shown at each orientation") {
  for (int orientation = 1; orientation <= 8; ++orientation) {
    const std::string tiff =
        TiffWriter()
            .page(2, 3, Bytes{0, 1, 2, 3, 4, 5}, tag(TIFFTAG_ORIENTATION, orientation))
            .bytes();
    CHECK(grid_from(tiff).values == shown_at(orientation));
  }
}

TEST_CASE("tiff: bands and alpha are used, or settled by a flag") {
  const auto with_extra = [](std::uint16_t kind) {
    return row_of(Bytes{10, 51}, 1, tag(TIFFTAG_EXTRASAMPLES, 1, &kind));
  };
  check_says(grid_from(with_extra(EXTRASAMPLE_UNSPECIFIED)).error, "2 bands; pass --band");
  CHECK(picture_from(with_extra(EXTRASAMPLE_UNSPECIFIED), {.band = 2}).values == Values{51});
  check_says(picture_from(with_extra(EXTRASAMPLE_UNSPECIFIED), {.band = 3}).error, "from 1 to 2");
  check_says(grid_from(with_extra(EXTRASAMPLE_UNASSALPHA)).error, "--background");
  CHECK(picture_from(with_extra(EXTRASAMPLE_UNASSALPHA), {.background = 100}).values.at(0) ==
        doctest::Approx(82));
  CHECK(picture_from(with_extra(EXTRASAMPLE_ASSOCALPHA), {.background = 100}).values.at(0) ==
        doctest::Approx(90));
}

TEST_CASE("tiff: GDAL's missing values are no numbers, and its scale is applied") {
  const Tags no_data = gdal_tag(42113, "-9999");
  const float least = std::numeric_limits<float>::lowest();
  for (const std::string& tiff :
       {row_of(std::vector<std::int16_t>{5, -9999}, 2, no_data),
        row_of(std::vector{5.0F, least}, 2, gdal_tag(42113, "-3.40282e+38")),
        row_of(std::vector{5.0F, std::nanf("")}, 2, no_data)}) {
    check_says(grid_from(tiff).error,
               "row 1, column 2 is marked as having no value; pass --background");
    CHECK(picture_from(tiff, {.background = -1}).values == Values{5, -1});
  }
  CHECK(grid_from(row_of(Bytes{5, 6}, 2, no_data)).values == Values{5, 6});
  check_says(grid_from(row_of(std::vector{HUGE_VAL}, 1, no_data)).error, "not finite");
  check_says(grid_from<float>(row_of(std::vector{1e300}, 1, no_data)).error, "--precision f64");

  const Grid scaled = grid_from(row_of(Bytes{4, 6}, 2, gdal_tag(42112, R"(<GDALMetadata>
    <Item name="OFFSET" sample="0" role="offset">-10</Item>
    <Item name="SCALE" sample="0" role="scale">0.5</Item></GDALMetadata>)")));
  CHECK(scaled.values == Values{-8, -7});
  check_says(scaled.notes, "scale of 0.5");
}

TEST_CASE("tiff: pages are a stack, unless they say otherwise") {
  const auto pages = [](const Tags& first, const Tags& second) {
    return TiffWriter().page(1, 2, Bytes{1, 2}, first).page(1, 2, Bytes{3, 4}, second).bytes();
  };
  const auto described = [](const char* text) { return tag(TIFFTAG_IMAGEDESCRIPTION, text); };
  const Tags plain = described("a slice");
  for (const char* text : {"ImageJ=1.5\nimages=2\nslices=2\n", "{\"shape\": [1, 2, 10, 20]}"}) {
    const Grid stack = grid_from(pages(described(text), plain));
    CHECK(stack.extents == Extents{2, 1, 2});
    CHECK(stack.values == Values{1, 2, 3, 4});
  }
  CHECK(picture_from(pages(plain, plain), {.page = 2}).values == Values{3, 4});
  check_says(picture_from(pages(plain, plain), {.page = 3}).error, "it has 2 pages");
  CHECK(grid_from(pages(plain, tag(TIFFTAG_SUBFILETYPE, FILETYPE_REDUCEDIMAGE))).extents ==
        Extents{1, 2});
  check_says(grid_from(pages(plain, tag(TIFFTAG_SUBFILETYPE, FILETYPE_MASK))).error,
             "--background none");
  check_says(grid_from(pages(plain, tag(TIFFTAG_ORIENTATION, 5))).error, "page 2 differs");
  check_says(grid_from(pages(described("ImageJ=1.5\nimages=9\n"), plain)).error,
             "promises 9 pages");
  const Tags truncated = described(R"({"shape": [2, 1, 2], "truncated": true})");
  check_says(grid_from(row_of(Bytes{1, 2}, 2, truncated)).error, "promises 2 pages");
  for (const char* text : {"ImageJ=1.5\nchannels=2\nslices=3\n", "{\"shape\": [2, 3, 10, 20]}",
                           R"(<Pixels SizeC="1" SizeT="4" SizeZ="2">)"}) {
    check_says(grid_from(pages(described(text), plain)).error, "no stack; pick one with --page");
  }
}

TEST_CASE("tiff: a file that is cut short or damaged is refused") {
  const Tags deflated = tag(TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE);
  const std::string tiff =
      TiffWriter().page(2, 2, Bytes{1, 2, 3, 4}, deflated).page(2, 2, Bytes{5, 6, 7, 8}).bytes();
  for (std::size_t size = 4; size < tiff.size(); ++size) {
    INFO(size);
    check_says(grid_from(tiff.substr(0, size)).error, "g: this TIFF is cut short");
  }
  std::string damaged = tiff;
  damaged[11] ^= 0x10;
  check_says(grid_from(damaged).error, "g: this TIFF is damaged");

  // The values of the first two tags, which are the width and the height.
  std::string huge = TiffWriter("wl").page(1, 2, Bytes{1, 2}, deflated).bytes();
  for (const int entry : {0, 1}) huge.replace(huge[4] + 2 + 12 * entry + 8, 2, "00");
  check_says(grid_from(huge).error, "cannot hold 12336 x 12336 pixels");
}

}  // namespace
}  // namespace scfree::io::test
