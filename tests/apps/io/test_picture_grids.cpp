#include <fmt/format.h>
#include <png.h>
#include <zlib.h>

#include <random>

#include "grid_fixtures.hpp"

namespace scfree::io::test {
namespace {

using namespace std::string_literals;

double bt601(double red, double green, double blue) {
  return 0.299 * red + 0.587 * green + 0.114 * blue;
}

struct Png {
  std::string bytes;
  Values grey;
};

/// Random samples as libpng writes them, with a gamma that a reader must not apply.
Png random_png(int rows, int columns, int type, int depth, int interlace) {
  Png made;
  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
  png_infop info = png_create_info_struct(png);
  const auto append = [](png_structp writer, png_bytep bytes, std::size_t count) {
    static_cast<std::string*>(png_get_io_ptr(writer))->append(bytes, bytes + count);
  };
  png_set_write_fn(png, &made.bytes, append, [](png_structp) {});
  png_set_IHDR(png, info, columns, rows, depth, type, interlace, 0, 0);
  png_set_gAMA(png, info, 0.7);

  std::mt19937 random(type + depth);
  const auto any_byte = [&] { return static_cast<png_byte>(random()); };
  std::vector<png_color> palette(type == PNG_COLOR_TYPE_PALETTE ? 1 << depth : 0);
  for (png_color& colour : palette) colour = {any_byte(), any_byte(), any_byte()};
  if (!palette.empty()) {
    const png_byte alpha = 9;
    png_set_PLTE(png, info, palette.data(), std::ssize(palette));
    png_set_tRNS(png, info, &alpha, 1, nullptr);
  }
  png_write_info(png, info);
  png_set_packing(png);

  std::vector<std::vector<png_byte>> lines(rows);
  std::vector<png_bytep> starts;
  for (std::vector<png_byte>& line : lines) {
    for (int column = 0; column < columns; ++column) {
      std::vector<int> samples(png_get_channels(png, info));
      for (int& sample : samples) {
        sample = random() % (1 << depth);
        if (depth == 16) line.push_back(sample / 256);
        line.push_back(sample % 256);
      }
      if (palette.empty()) {
        made.grey.push_back(samples.size() < 3 ? samples[0]
                                               : bt601(samples[0], samples[1], samples[2]));
      } else {
        const png_color& colour = palette[samples[0]];
        made.grey.push_back(bt601(colour.red, colour.green, colour.blue));
      }
    }
    starts.push_back(line.data());
  }
  png_write_image(png, starts.data());
  png_write_end(png, nullptr);
  png_destroy_write_struct(&png, &info);
  return made;
}

std::string big_endian(std::uint32_t number) {
  std::string bytes;
  for (const int shift : {24, 16, 8, 0}) bytes += static_cast<char>(number >> shift);
  return bytes;
}

std::string chunk(const std::string& name, const std::string& data) {
  const std::string body = name + data;
  return big_endian(data.size()) + body +
         big_endian(crc32(0, reinterpret_cast<const Bytef*>(body.data()), body.size()));
}

/// An 8-bit PNG built by hand, which may break the rules. Each line starts with its filter, 0.
std::string png_of(int columns, int rows, char type, const std::string& lines,
                   const std::string& chunks = "") {
  uLongf size = compressBound(lines.size());
  std::string packed(size, '\0');
  compress(reinterpret_cast<Bytef*>(packed.data()), &size,
           reinterpret_cast<const Bytef*>(lines.data()), lines.size());
  return "\x89PNG\r\n\x1a\n" +
         chunk("IHDR", big_endian(columns) + big_endian(rows) + '\10' + type + "\0\0\0"s) + chunks +
         chunk("IDAT", packed.substr(0, size)) + chunk("IEND", "");
}

TEST_CASE("png: every colour type, depth and interlace gives the stored values") {
  const std::pair<int, std::vector<int>> kinds[] = {{PNG_COLOR_TYPE_GRAY, {1, 2, 4, 8, 16}},
                                                    {PNG_COLOR_TYPE_GRAY_ALPHA, {8, 16}},
                                                    {PNG_COLOR_TYPE_RGB, {8, 16}},
                                                    {PNG_COLOR_TYPE_RGB_ALPHA, {8, 16}},
                                                    {PNG_COLOR_TYPE_PALETTE, {1, 2, 4, 8}}};
  for (const auto& [type, depths] : kinds) {
    for (const int depth : depths) {
      for (const int interlace : {PNG_INTERLACE_NONE, PNG_INTERLACE_ADAM7}) {
        for (const Extents& shape : {Extents{1, 1}, {3, 2}, {11, 13}}) {
          const std::string kind =
              fmt::format("type {}, depth {}, interlace {}", type, depth, interlace);
          const Png png = random_png(shape[0], shape[1], type, depth, interlace);
          const Grid grid = picture_from(png.bytes, {.ignores_transparency = true});
          INFO(kind, " ", grid.error);
          CHECK(grid.extents == shape);
          CHECK(grid.is_picture);
          CHECK(std::ranges::equal(grid.values, png.grey,
                                   [](double a, double b) { return std::abs(a - b) < 1e-10; }));
        }
      }
    }
  }
}

TEST_CASE("png: equal red, green and blue give exactly that value, in any run") {
  std::string line(1, '\0');
  for (int value = 0; value < 256; ++value) line.append(3, static_cast<char>(value));
  const ScratchFolder folder;
  const auto path = folder.write("g", png_of(256, 1, PNG_COLOR_TYPE_RGB, line));
  CHECK(grid_in(path).values == counting(256));
  std::vector<float> run(2);
  open_grid(path, 1)->read(200, std::span(run));
  CHECK(run == std::vector<float>{200, 201});
}

TEST_CASE("png: every truncation and every damaged byte is refused") {
  const std::string png = png_of(2, 2, PNG_COLOR_TYPE_GRAY, "\0\1\2\0\3\4"s);
  REQUIRE(grid_from(png).values == Values{1, 2, 3, 4});
  for (std::size_t at = 0; at < png.size(); ++at) {
    INFO(at);
    check_says(grid_from(png.substr(0, at)).error, at < 4 ? "g:" : "g: this PNG is cut short");
    std::string damaged = png;
    damaged[at] ^= 0x10;
    check_says(grid_from(damaged).error, at < 4 ? "g:" : "g: this PNG is ");
  }
}

TEST_CASE("png: a header that disagrees with the pixels is refused") {
  check_says(grid_from(png_of(2, 2, 0, "\0\1\2"s)).error, "damaged");
  check_says(grid_from(png_of(2, 1, 0, "\0\1\2\0\3\4"s)).error, "damaged");
  check_says(grid_from(png_of(0x7fffffff, 0x7fffffff, 0, "\0"s)).error, "the limit is 1073741824");
  check_says(grid_from(png_of(30000, 30000, 0, "\0"s)).error, "cannot hold 30000 x 30000 pixels");
  // Other chunks make the file long enough, but hold no pixels.
  check_says(grid_from(png_of(3000, 3000, 0, "\0"s, chunk("tEXt", std::string(10000, 'a')))).error,
             "cannot hold 3000 x 3000 pixels");
  check_says(grid_from(png_of(2, 1, PNG_COLOR_TYPE_PALETTE, "\0\0\1"s, chunk("PLTE", "abc"))).error,
             "row 1, column 2 has colour 1");
}

TEST_CASE("png: faults beside the pixels do no harm, nor does the best compression") {
  CHECK(grid_from(png_of(1, 1, 0, "\0\7"s, chunk("iCCP", "x"))).values == Values{7});
  CHECK(grid_from(png_of(1500000, 1, 0, std::string(1500001, '\0'))).extents ==
        Extents{1, 1500000});
}

TEST_CASE("png: a pixel that is not opaque is refused, or lies over the background") {
  const std::string files[] = {
      png_of(2, 1, PNG_COLOR_TYPE_GRAY_ALPHA, "\0\12\xff\24\0"s),
      png_of(2, 1, PNG_COLOR_TYPE_RGB_ALPHA, "\0\12\12\12\xff\24\24\24\0"s),
      png_of(2, 1, PNG_COLOR_TYPE_GRAY, "\0\12\24"s, chunk("tRNS", "\0\24"s)),
      png_of(2, 1, PNG_COLOR_TYPE_RGB, "\0\12\12\12\24\24\24"s, chunk("tRNS", "\0\24\0\24\0\24"s)),
      png_of(2, 1, PNG_COLOR_TYPE_PALETTE, "\0\1\0"s,
             chunk("PLTE", "\24\24\24\12\12\12") + chunk("tRNS", "\0"s))};
  for (const std::string& png : files) {
    check_says(grid_from(png).error, "row 1, column 2");
    check_says(grid_from(png).error, "--background");
    CHECK(picture_from(png, {.background = 255}).values == Values{10, 255});
    CHECK(picture_from(png, {.ignores_transparency = true}).values == Values{10, 20});
  }
  CHECK(picture_from(files[1], {.band = 4}).values == Values{255, 0});
  CHECK(grid_from(png_of(1, 1, PNG_COLOR_TYPE_GRAY_ALPHA, "\0\7\xff"s)).values == Values{7});
  // 51 is a fifth of 255.
  CHECK(picture_from(png_of(1, 1, PNG_COLOR_TYPE_GRAY_ALPHA, "\0\12\63"s), {.background = 100})
            .values.at(0) == doctest::Approx(82));
}

TEST_CASE("png: an animation is refused, but for its still picture") {
  const std::string png = png_of(1, 1, 0, "\0\7"s, chunk("acTL", big_endian(3) + big_endian(0)));
  check_says(grid_from(png).error, "3 frames; pass --page 1");
  CHECK(picture_from(png, {.page = 1}).values == Values{7});
}

TEST_CASE("png: Exif's orientation turns it") {
  const Grid grid = grid_from(png_of(3, 2, 0, "\0\0\1\2\0\3\4\5"s, chunk("eXIf", exif_turned(6))));
  CHECK(grid.extents == Extents{3, 2});
  CHECK(grid.values == shown_at(6));
}

TEST_CASE("pgm: several pictures are a stack") {
  for (const char* file :
       {"P5 2 1 255\nabP5 2 1 255\ncd\n", "P2 2 1 255 97 98\nP2 2 1 255 99 100"}) {
    CHECK(grid_from(file).extents == Extents{2, 1, 2});
    CHECK(grid_from(file).values == Values{97, 98, 99, 100});
    CHECK(picture_from(file, {.page = 2}).values == Values{99, 100});
    check_says(picture_from(file, {.page = 3}).error, "it has 2 pages");
  }
  check_says(grid_from("P5 2 1 255\nabP5 1 1 255\nc").error, "page 2 differs");
  check_says(grid_from("P5 1 1 255\nabc").error, "2 bytes more");
  CHECK(picture_from("P5 1 1 255\nabc", {.page = 1}).values == Values{97});
}

TEST_CASE("pgm: the stored values") {
  const std::string files[] = {
      "P2\n3 2\n35\n10 32 35\n0 13 9\n",
      "\xef\xbb\xbfP2\r\n# made by hand\r\n3#wide\r\n2\r\n1000\r\n10 32 35 # a row\r\n0\t13\r\n9\r",
      "P5 3 2 255\n\n #\0\r\t"s,
      "P5\r3 2\r255\r\n #\0\r\t"s,
      "P5\r\n3 2\r\n255\r\n\n #\0\r\t"s,
      "P5\n#c\n3 2\n35#c\n\n #\0\r\t"s,
      "P5 3 2 256\n\0\n\0 \0#\0\0\0\r\0\t"s,
  };
  for (const std::string& file : files) {
    const Grid grid = grid_from(file);
    INFO(file, grid.error);
    CHECK(grid.extents == Extents{2, 3});
    CHECK(grid.values == Values{10, 32, 35, 0, 13, 9});
    CHECK(grid.is_picture);
    CHECK(grid.notes.empty());
  }
  CHECK(grid_from("P5 2 1 65535\n\1\2\xff\xff").values == Values{258, 65535});
  CHECK(grid_from(fmt::format("P2 200 100 65535 {}", fmt::join(counting(20000), " "))).values ==
        counting(20000));
}

TEST_CASE("pgm: every truncation is refused") {
  for (const std::string& file : {"P2\n# c\n2 2\n255\n10 20\n30 142"s, "P5\n2 1\n65535\nabcd"s}) {
    REQUIRE(grid_from(file).error.empty());
    for (std::size_t size = 2; size < file.size(); ++size) {
      check_says(grid_from(file.substr(0, size)).error, ": this PGM is cut short");
    }
  }
}

TEST_CASE("pictures: refusals name their cause") {
  const std::pair<std::string, std::string> cases[] = {
      {"P2\r\n2 1\r\n9\r\n1 10\r\n", "g:4: row 1, column 2 is 10, which is above the maxval of 9"},
      {"P5 1 2 9\n\1\12", "row 2, column 1 is 10, which is above the maxval of 9"},
      {"P2 1 1 9 -1", "is \"-1\"; write a whole number from 0 to 9"},
      {"P2 1 1 9 1.5", "is \"1.5\""},
      {"P2 1 1 9 1 2", "more values"},
      {"P2 1 x 9 1", "height is \"x\""},
      {"P2 0 1 9", "0 x 1 pixels"},
      {"P2 1 1 0 0", "maxval is 0"},
      {"P5 1 1 65536\nabc", "maxval is 65536"},
      {"P5 9999999999 9999999999 255\na", "the limit is"},
      {"P5\r\n1 1\r\n255\r\n\r\n", "binary mode"},
      {"P1\n1 1\n0\n", "PBM"},
      {"P6\n1 1\n255\nabc", "PPM"},
      {"P7\nWIDTH 1\n", "PAM"},
      {"GIF89a", "GIF"},
      {"BMabcd\0\0\0\0"s, "BMP"},
      {"RIFFabcdWEBP", "WebP"},
  };
  for (const auto& [bytes, cause] : cases) check_says(grid_from(bytes).error, cause);
}

TEST_CASE("public pictures" * doctest::skip(lacks_public_data())) {
  const auto sum_of = [](std::string_view name, std::int64_t side) {
    const Grid grid = grid_in(public_data(name));
    CHECK(grid.extents == Extents{side, side});
    return std::accumulate(grid.values.begin(), grid.values.end(), 0.0);
  };
  // Pillow's sums. It gives the high byte of a 16-bit colour, and this chessboard is half white.
  CHECK(sum_of("images/camera.png", 512) == 33832495);
  CHECK(sum_of("images/checker_bilevel.png", 10) == 50);
  CHECK(sum_of("images/chessboard_RGB.png", 200) == doctest::Approx(5100000.0 * 257).epsilon(1e-3));
}

}  // namespace
}  // namespace scfree::io::test
