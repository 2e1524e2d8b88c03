#include <algorithm>
#include <cstring>
#include <utility>

#include <fmt/core.h>

#include "io/grid/grid_formats.hpp"
#include "io/picture/tiff_tags.hpp"
#include "io/table/table_messages.hpp"

namespace scfree::io {
namespace {

/// zstd's best, on one repeated byte. Some of TIFF's other codecs have no bound of their own.
constexpr std::int64_t max_bytes_a_stored_byte = 32768;

/// The sample at `index` in a row of `bits` each, with the highest bit first.
std::uint16_t packed_sample(const std::uint8_t* row, std::int64_t index, int bits) {
  unsigned value = 0;
  for (std::int64_t bit = index * bits; bit < (index + 1) * bits; ++bit) {
    value = value << 1 | (row[bit / 8] >> (7 - bit % 8) & 1);
  }
  return value;
}

/// Decodes the strips or tiles of a page into its picture.
class BlockReader {
 public:
  BlockReader(TiffFile& tiff, Picture& picture)
      : tiff_(tiff),
        picture_(picture),
        is_tiled_(TIFFIsTiled(tiff.get()) != 0),
        bits_(tiff.number<std::uint16_t>(TIFFTAG_BITSPERSAMPLE, 1)),
        planes_(tiff.number<std::uint16_t>(TIFFTAG_PLANARCONFIG, 0) == PLANARCONFIG_SEPARATE
                    ? picture.bands
                    : 1),
        columns_(is_tiled_ ? tiff.number<std::uint32_t>(TIFFTAG_TILEWIDTH, 0) : picture.columns),
        rows_(is_tiled_ ? tiff.number<std::uint32_t>(TIFFTAG_TILELENGTH, 0)
                        : std::min<std::int64_t>(
                              picture.rows, tiff.number<std::uint32_t>(TIFFTAG_ROWSPERSTRIP, -1))),
        row_bytes_((columns_ * (picture.bands / planes_) * bits_ + 7) / 8) {
    if (columns_ == 0 || rows_ == 0) tiff.fail_damaged("its strips or tiles are empty");
  }

  /// Of all the blocks once they are decoded, where tiles overhang the picture too.
  double decoded_bytes() const {
    const auto covering = [](std::int64_t length, std::int64_t step) {
      const std::int64_t blocks = (length + step - 1) / step;
      return static_cast<double>(blocks * step);
    };
    return covering(picture_.rows, rows_) * covering(picture_.columns, columns_) * picture_.bands *
           picture_.sample_bytes();
  }

  void read() {
    picture_.allocate();
    const auto block = std::make_unique_for_overwrite<std::uint8_t[]>(rows_ * row_bytes_);
    std::uint32_t index = 0;
    for (int plane = 0; plane < planes_; ++plane) {
      for (std::int64_t top = 0; top < picture_.rows; top += rows_) {
        const std::int64_t rows = std::min(rows_, picture_.rows - top);
        for (std::int64_t left = 0; left < picture_.columns; left += columns_) {
          tiff_.read_block(index++,
                           std::span(block.get(), (is_tiled_ ? rows_ : rows) * row_bytes_));
          for (std::int64_t row = 0; row < rows; ++row) {
            place_row(&block[row * row_bytes_], top + row, left, plane);
          }
        }
      }
    }
  }

 private:
  void place_row(const std::uint8_t* stored, std::int64_t row, std::int64_t left, int plane) {
    const int bytes = picture_.sample_bytes();
    const std::int64_t count =
        std::min(columns_, picture_.columns - left) * (picture_.bands / planes_);
    std::uint8_t* to =
        &picture_.samples[row * picture_.row_bytes() + (left * picture_.bands + plane) * bytes];
    if (bits_ == 8 * bytes && planes_ == 1) {
      std::memcpy(to, stored, count * bytes);
      return;
    }
    for (std::int64_t index = 0; index < count; ++index) {
      std::uint8_t* const sample = to + index * planes_ * bytes;
      if (bits_ == 8 * bytes) {
        std::memcpy(sample, stored + index * bytes, bytes);
      } else if (const std::uint16_t value = packed_sample(stored, index, bits_); bytes == 2) {
        std::memcpy(sample, &value, bytes);
      } else {
        *sample = value;
      }
    }
  }

  TiffFile& tiff_;
  Picture& picture_;
  bool is_tiled_;
  int bits_;
  int planes_;
  std::int64_t columns_;  ///< Of a block.
  std::int64_t rows_;
  std::int64_t row_bytes_;
};

class TiffDecoder {
 public:
  TiffDecoder(const InputFile& file, const PictureOptions& options)
      : file_(file),
        options_(options),
        room_(file.size() * max_bytes_a_stored_byte),
        tiff_(file, room_) {}

  std::vector<Picture> decode() {
    const PageArrangement arrangement = page_arrangement(tiff_);
    if (arrangement.axes > 1 && options_.page == 0) {
      file_.fail(
          "its pages run through several of depth, time and channels, so they are no stack; pick "
          "one with --page, or save one stack by itself");
    }
    std::int64_t count = 0;
    do {
      const auto kind = tiff_.number<std::uint32_t>(TIFFTAG_SUBFILETYPE, 0);
      if ((kind & FILETYPE_MASK) != 0 && !options_.ignores_transparency) {
        file_.fail(
            "it has a mask of transparency on a page of its own; save that as alpha or nodata, or "
            "pass --background none to ignore it");
      }
      // Thumbnails and overviews repeat a page.
      if ((kind & (FILETYPE_MASK | FILETYPE_REDUCEDIMAGE)) != 0) continue;
      if (++count == options_.page || options_.page == 0) read_page();
    } while (tiff_.next_directory());

    if (count == 0)
      file_.fail("this TIFF has only previews, as a camera's raw file does; develop it first");
    check_page(file_, count, options_);
    if (count < arrangement.pages && options_.page == 0) {
      file_.fail(
          fmt::format("its description promises {} pages or more, but the file lists {}; save the "
                      "stack as BigTIFF, or pick a page with --page",
                      arrangement.pages, count));
    }
    return std::move(pages_);
  }

 private:
  void read_page() {
    Picture& picture = pages_.emplace_back(describe_page(tiff_, options_));
    check_picture_size(file_, picture, pixels_);
    pixels_ += picture.pixels();
    BlockReader blocks(tiff_, picture);
    if (blocks.decoded_bytes() > static_cast<double>(room_)) {
      file_.fail(
          fmt::format("this TIFF is cut short: its {} bytes cannot hold {} x {} pixels on page {}",
                      file_.size(), picture.columns, picture.rows, pages_.size()));
    }
    room_ -= static_cast<std::int64_t>(blocks.decoded_bytes());
    blocks.read();
  }

  const InputFile& file_;
  const PictureOptions& options_;
  std::int64_t room_;  ///< The bytes that the rest of the file could decode to.
  TiffFile tiff_;
  std::vector<Picture> pages_;
  std::int64_t pixels_ = 0;
};

std::unique_ptr<GridReader> open_tiff(const InputFile& file, const PictureOptions& options) {
  return grid_of(TiffDecoder(file, options).decode(), file, options);
}

}  // namespace
}  // namespace scfree::io

scfree::io::OpenPicture* const scfree_open_picture = scfree::io::open_tiff;
