#include <bit>
#include <new>
#include <utility>

#include <fmt/core.h>

#include "io/grid/grid_formats.hpp"
#include "io/picture/picture.hpp"
#include "io/picture/png_guard.hpp"

namespace scfree::io {
namespace {

/// Deflate spends at least 2 bits on a run of 258 bytes.
constexpr std::int64_t best_compression = 1032;

class PngDecoder {
 public:
  PngDecoder(const InputFile& file, const PictureOptions& options)
      : file_(file),
        options_(options),
        png_(png_create_read_struct(PNG_LIBPNG_VER_STRING, &guard_, PngGuard::on_error,
                                    PngGuard::on_warning)),
        info_(png_create_info_struct(png_)) {}
  PngDecoder(const PngDecoder&) = delete;
  PngDecoder& operator=(const PngDecoder&) = delete;
  ~PngDecoder() { png_destroy_read_struct(&png_, &info_, nullptr); }

  Picture decode() {
    if (info_ == nullptr) throw std::bad_alloc();
    Picture picture = read_header();
    picture.allocate();
    read_samples(picture);
    return picture;
  }

 private:
  static void on_read(png_structp png, png_bytep bytes, std::size_t count) {
    auto& self = *static_cast<PngDecoder*>(png_get_io_ptr(png));
    PngGuard::in_callback(png, [&] { self.read_next({bytes, count}); });
  }

  void read_next(std::span<png_byte> bytes) {
    if (std::ssize(bytes) > file_.size() - offset_) file_.fail("this PNG is cut short");
    file_.read(offset_, std::as_writable_bytes(bytes));
    offset_ += std::ssize(bytes);
  }

  [[noreturn]] void fail(std::string_view cause) const {
    file_.fail(fmt::format("this PNG is damaged: {}", cause));
  }

  template <class Calls>
  void run(const Calls& calls) {
    if (!guard_.run(png_, calls)) fail(guard_.message());
  }

  Picture read_header() {
    run([&] {
      png_set_read_fn(png_, this, on_read);
      // The limits and the palette's indices are checked here, for better messages.
      png_set_user_limits(png_, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
      png_set_check_for_invalid_index(png_, 0);
      // Chunks that do not hold samples are skipped, at any length; no fault in the rest is benign.
      png_set_keep_unknown_chunks(png_, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
      if (options_.ignores_transparency) {
        png_set_keep_unknown_chunks(png_, PNG_HANDLE_CHUNK_NEVER,
                                    reinterpret_cast<png_const_bytep>("tRNS"), 1);
      }
      png_set_chunk_malloc_max(png_, 0);
      png_set_benign_errors(png_, 0);
      png_read_info(png_, info_);
    });
    const int type = png_get_color_type(png_, info_);
    const int depth = png_get_bit_depth(png_, info_);
    Picture picture;
    picture.rows = png_get_image_height(png_, info_);
    picture.columns = png_get_image_width(png_, info_);
    picture.bands = png_get_channels(png_, info_);
    picture.type = depth == 16 ? SampleType::u16 : SampleType::u8;
    picture.full = (1 << depth) - 1;
    if ((type & PNG_COLOR_MASK_COLOR) != 0) picture.colours = Colours::rgb;
    if ((type & PNG_COLOR_MASK_ALPHA) != 0) picture.alpha = Alpha::straight;
    if (type == PNG_COLOR_TYPE_PALETTE) read_palette(picture);
    read_transparency(picture);
    check_picture_size(file_, picture);
    const auto [packed, frames, orientation] = survey_chunks();
    if (frames > 1 && options_.page != 1) {
      file_.fail(
          fmt::format("this PNG is an animation of {} frames; pass --page 1 for its still picture, "
                      "or save the frames as the pages of a TIFF",
                      frames));
    }
    picture.orientation = orientation;
    if (picture.pixels() * picture.bands * depth / 8 > packed * best_compression) {
      file_.fail(fmt::format(
          "this PNG is cut short: its {} bytes of image data cannot hold {} x {} pixels", packed,
          picture.columns, picture.rows));
    }
    return picture;
  }

  struct Chunks {
    std::int64_t compressed_bytes = 0;  ///< Of all IDAT chunks.
    std::int64_t frames = 1;
    int orientation = 1;
  };

  /// Fails unless the file holds every chunk up to IEND.
  Chunks survey_chunks() const {
    constexpr std::int64_t signature_bytes = 8;
    constexpr std::int64_t frame_bytes = 12;  // A chunk's length, name and checksum.
    Chunks chunks;
    for (std::int64_t at = signature_bytes; file_.size() - at >= frame_bytes;) {
      const std::string head = file_.peek(at, frame_bytes);
      const auto* const bytes = reinterpret_cast<png_const_bytep>(head.data());
      const std::int64_t length = png_get_uint_32(bytes);
      const std::string name = head.substr(4, 4);
      if (name == "IEND") return chunks;
      if (name == "IDAT") chunks.compressed_bytes += length;
      if (name == "acTL") chunks.frames = png_get_uint_32(bytes + 8);
      if (name == "eXIf") chunks.orientation = exif_orientation(file_.peek(at + 8, length));
      at += frame_bytes + length;
    }
    file_.fail("this PNG is cut short");
  }

  void read_samples(Picture& picture) {
    run([&] {
      // Unlike expansion, this gives each small sample a byte and leaves its value as it is.
      png_set_packing(png_);
      if (std::endian::native == std::endian::little && picture.sample_bytes() == 2)
        png_set_swap(png_);
      const int passes = png_set_interlace_handling(png_);
      png_read_update_info(png_, info_);
      for (int pass = 0; pass < passes; ++pass) {
        for (std::int64_t row = 0; row < picture.rows; ++row) {
          png_read_row(png_, &picture.samples[row * picture.row_bytes()], nullptr);
        }
      }
      png_read_end(png_, nullptr);
    });
  }

  void read_palette(Picture& picture) const {
    png_colorp colours = nullptr;
    int count = 0;
    png_get_PLTE(png_, info_, &colours, &count);
    picture.colours = Colours::palette;
    for (const png_color& colour : std::span(colours, count)) {
      picture.palette.push_back({luma(colour.red, colour.green, colour.blue)});
    }
  }

  /// The opacity of each of the palette's colours, or else the one colour that is transparent.
  void read_transparency(Picture& picture) const {
    png_bytep alphas = nullptr;
    int count = 0;
    png_color_16p key = nullptr;
    if (png_get_tRNS(png_, info_, &alphas, &count, &key) == 0) return;
    if (picture.colours == Colours::palette) {
      for (int index = 0; index < count; ++index)
        picture.palette.at(index).opacity = alphas[index] / 255.0;
    } else if (picture.colours == Colours::rgb) {
      picture.no_data = {1.0 * key->red, 1.0 * key->green, 1.0 * key->blue};
    } else {
      picture.no_data = {1.0 * key->gray};
    }
  }

  const InputFile& file_;
  const PictureOptions& options_;
  std::int64_t offset_ = 0;
  PngGuard guard_;
  png_structp png_;
  png_infop info_;
};

}  // namespace

bool is_png(const InputFile& file) { return file.peek(0, 4) == "\x89PNG"; }

std::unique_ptr<GridReader> open_png(const InputFile& file, const PictureOptions& options) {
  return grid_of(PngDecoder(file, options).decode(), file, options);
}

}  // namespace scfree::io
