#include <array>
#include <csetjmp>
#include <cstdio>
#include <string>

// These need <cstdio> first, and the second needs the first.
#include <jpeglib.h>
//
#include <jerror.h>

#include <fmt/core.h>

#include "io/grid/grid_formats.hpp"
#include "io/picture/picture.hpp"

namespace scfree::io {
namespace {

/// Huffman coding spends at least a bit on a block of 64 pixels.
constexpr std::int64_t max_pixels_a_byte = 512;
/// Each scan of a progressive file passes over the whole picture. Encoders write about ten.
constexpr int max_scans = 500;

class JpegDecoder {
 public:
  explicit JpegDecoder(const InputFile& file) : file_(file), bytes_(file.peek(0, file.size())) {
    jpeg_.err = jpeg_std_error(&errors_);
    jpeg_.client_data = this;
    errors_.error_exit = on_error;
    errors_.emit_message = on_message;
    progress_.progress_monitor = on_progress;
  }
  JpegDecoder(const JpegDecoder&) = delete;
  JpegDecoder& operator=(const JpegDecoder&) = delete;
  ~JpegDecoder() { jpeg_destroy_decompress(&jpeg_); }

  Picture decode() {
    Picture picture = read_header();
    picture.allocate();
    run([&] {
      jpeg_start_decompress(&jpeg_);
      while (jpeg_.output_scanline < jpeg_.output_height) {
        JSAMPROW row = &picture.samples[jpeg_.output_scanline * picture.row_bytes()];
        jpeg_read_scanlines(&jpeg_, &row, 1);
      }
      jpeg_finish_decompress(&jpeg_);
    });
    return picture;
  }

 private:
  static JpegDecoder& of(j_common_ptr jpeg) {
    return *static_cast<JpegDecoder*>(jpeg->client_data);
  }

  [[noreturn]] static void on_error(j_common_ptr jpeg) { std::longjmp(of(jpeg).exit_, 1); }

  /// After most warnings, libjpeg would go on with pixels that it makes up.
  static void on_message(j_common_ptr jpeg, int level) {
    const int code = jpeg->err->msg_code;
    if (level < 0 && code != JWRN_JFIF_MAJOR && code != JWRN_NOT_SEQUENTIAL) on_error(jpeg);
  }

  static void on_progress(j_common_ptr jpeg) {
    if (of(jpeg).jpeg_.input_scan_number > max_scans) on_error(jpeg);
  }

  /// libjpeg leaves by `longjmp`, so `calls` must hold no object that has a destructor.
  template <class Calls>
  void run(const Calls& calls) {
    if (setjmp(exit_) != 0) fail();
    calls();
  }

  [[noreturn]] void fail() {
    if (jpeg_.input_scan_number > max_scans) {
      file_.fail(fmt::format("this JPEG has more than {} scans; convert it to PNG", max_scans));
    }
    if (errors_.msg_code == JWRN_JPEG_EOF) file_.fail("this JPEG is cut short");
    std::array<char, JMSG_LENGTH_MAX> message{};
    errors_.format_message(reinterpret_cast<j_common_ptr>(&jpeg_), message.data());
    file_.fail(fmt::format("this JPEG is damaged, or of a kind to convert to PNG first: {}",
                           message.data()));
  }

  Picture read_header() {
    run([&] {
      jpeg_create_decompress(&jpeg_);
      jpeg_.progress = &progress_;
      jpeg_mem_src(&jpeg_, reinterpret_cast<const unsigned char*>(bytes_.data()), bytes_.size());
      jpeg_save_markers(&jpeg_, JPEG_APP0 + 1, 0xffff);
      jpeg_read_header(&jpeg_, TRUE);
    });
    Picture picture;
    picture.rows = jpeg_.image_height;
    picture.columns = jpeg_.image_width;
    picture.bands = jpeg_.num_components;
    if (jpeg_.out_color_space == JCS_RGB) picture.colours = Colours::rgb;
    if (jpeg_.out_color_space == JCS_CMYK) {
      // Adobe's programs store the lack of ink, and mark their files.
      picture.colours = jpeg_.saw_Adobe_marker != 0 ? Colours::inverted_cmyk : Colours::cmyk;
    }
    picture.orientation = orientation();
    check_picture_size(file_, picture);
    if (picture.pixels() > file_.size() * max_pixels_a_byte) {
      file_.fail(fmt::format("this JPEG is cut short: its {} bytes cannot hold {} x {} pixels",
                             file_.size(), picture.columns, picture.rows));
    }
    return picture;
  }

  int orientation() const {
    constexpr std::string_view mark("Exif\0\0", 6);
    for (jpeg_saved_marker_ptr marker = jpeg_.marker_list; marker != nullptr;
         marker = marker->next) {
      const std::string_view data(reinterpret_cast<const char*>(marker->data), marker->data_length);
      if (data.starts_with(mark)) return exif_orientation(data.substr(mark.size()));
    }
    return 1;
  }

  const InputFile& file_;
  std::string bytes_;
  jpeg_error_mgr errors_{};
  jpeg_progress_mgr progress_{};
  jpeg_decompress_struct jpeg_{};
  std::jmp_buf exit_{};
};

}  // namespace

bool is_jpeg(const InputFile& file) { return file.peek(0, 3) == "\xff\xd8\xff"; }

std::unique_ptr<GridReader> open_jpeg(const InputFile& file, const PictureOptions& options) {
  return grid_of(JpegDecoder(file).decode(), file, options);
}

}  // namespace scfree::io
