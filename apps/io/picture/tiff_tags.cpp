#include "io/picture/tiff_tags.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include <fmt/core.h>

namespace scfree::io {
namespace {

constexpr std::uint32_t gdal_metadata_tag = 42112;
constexpr std::uint32_t gdal_no_data_tag = 42113;

/// The number right after the first `key` in `text`.
std::optional<double> number_after(std::string_view text, std::string_view key) {
  const std::size_t at = text.find(key);
  if (at == text.npos) return std::nullopt;
  text.remove_prefix(std::min(text.find_first_not_of(' ', at + key.size()), text.size()));
  double value = 0;
  const auto result = std::from_chars(text.data(), text.data() + text.size(), value);
  return result.ec == std::errc() ? std::optional(value) : std::nullopt;
}

[[noreturn]] void fail_unsupported(const TiffFile& tiff, std::string_view what) {
  tiff.file().fail(fmt::format(
      "this TIFF has {}, which cannot be read; convert it to a plain grey or RGB TIFF, or to .npy",
      what));
}

void read_sample_type(const TiffFile& tiff, Picture& picture) {
  using enum SampleType;
  const int bits = tiff.number<std::uint16_t>(TIFFTAG_BITSPERSAMPLE, 1);
  const int format = tiff.number<std::uint16_t>(TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT);
  const bool is_wide = bits == 32 || bits == 64;
  if (format == SAMPLEFORMAT_IEEEFP && is_wide) {
    picture.type = bits == 32 ? f32 : f64;
    picture.full = 1;
  } else if (format == SAMPLEFORMAT_INT && (bits == 8 || bits == 16 || is_wide)) {
    picture.type = bits == 8 ? i8 : bits == 16 ? i16 : bits == 32 ? i32 : i64;
    picture.full = std::ldexp(1, bits - 1) - 1;
  } else if ((format == SAMPLEFORMAT_UINT || format == SAMPLEFORMAT_VOID) && bits > 0 &&
             (bits <= 16 || is_wide)) {
    picture.type = bits <= 8 ? u8 : bits <= 16 ? u16 : bits == 32 ? u32 : u64;
    picture.full = std::ldexp(1, bits) - 1;
  } else {
    const char* const kind = format == SAMPLEFORMAT_IEEEFP ? "floats"
                             : format > SAMPLEFORMAT_VOID  ? "complex numbers"
                                                           : "integers";
    fail_unsupported(tiff, fmt::format("{} of {} bits", kind, bits));
  }
}

/// In 8 bits, as a PNG's. Some old files have no more than that in the first place.
std::vector<PaletteEntry> read_colour_map(const TiffFile& tiff, const Picture& picture) {
  std::array<const std::uint16_t*, 3> maps{};
  if ((picture.type != SampleType::u8 && picture.type != SampleType::u16) ||
      TIFFGetField(tiff.get(), TIFFTAG_COLORMAP, &maps[0], &maps[1], &maps[2]) == 0) {
    tiff.fail_damaged("it has no usable palette");
  }
  std::vector<PaletteEntry> palette(static_cast<std::size_t>(picture.full) + 1);
  const auto has_high_bytes = [&](const std::uint16_t* map) {
    return *std::max_element(map, map + palette.size()) > 255;
  };
  const int shift = std::ranges::any_of(maps, has_high_bytes) ? 8 : 0;
  for (std::size_t index = 0; index < palette.size(); ++index) {
    palette[index].grey =
        luma(maps[0][index] >> shift, maps[1][index] >> shift, maps[2][index] >> shift);
  }
  return palette;
}

Colours read_colours(const TiffFile& tiff) {
  const int photometric = tiff.number<std::uint16_t>(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
  switch (photometric) {
    case PHOTOMETRIC_MINISBLACK:
      return Colours::grey;
    case PHOTOMETRIC_MINISWHITE:
      return Colours::inverted_grey;
    case PHOTOMETRIC_PALETTE:
      return Colours::palette;
    case PHOTOMETRIC_RGB:
      return Colours::rgb;
    case PHOTOMETRIC_SEPARATED:
      if (tiff.number<std::uint16_t>(TIFFTAG_INKSET, INKSET_CMYK) == INKSET_CMYK)
        return Colours::cmyk;
      fail_unsupported(tiff, "inks other than CMYK");
    case PHOTOMETRIC_YCBCR:
      if (tiff.number<std::uint16_t>(TIFFTAG_COMPRESSION, 0) == COMPRESSION_JPEG &&
          tiff.number<std::uint16_t>(TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG) ==
              PLANARCONFIG_CONTIG) {
        TIFFSetField(tiff.get(), TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
        return Colours::rgb;
      }
      fail_unsupported(tiff, "YCbCr colours outside a JPEG");
    default:
      fail_unsupported(
          tiff,
          fmt::format("the colour space {}, such as Lab or a camera's raw mosaic", photometric));
  }
}

Alpha read_alpha(const TiffFile& tiff, const Picture& picture) {
  std::uint16_t count = 0;
  const std::uint16_t* kinds = nullptr;
  TIFFGetField(tiff.get(), TIFFTAG_EXTRASAMPLES, &count, &kinds);
  if (count == 0 || picture.colour_bands() + count != picture.bands) return Alpha::none;
  return kinds[0] == EXTRASAMPLE_UNASSALPHA   ? Alpha::straight
         : kinds[0] == EXTRASAMPLE_ASSOCALPHA ? Alpha::premultiplied
                                              : Alpha::none;
}

void read_gdal_tags(const TiffFile& tiff, int band, Picture& picture) {
  if (std::optional<double> value = number_after(tiff.text(gdal_no_data_tag), "")) {
    if (picture.type == SampleType::f32 && std::abs(*value) <= std::numeric_limits<float>::max()) {
      value = static_cast<float>(*value);
    }
    picture.no_data = {*value, *value, *value};
  }
  if (band == 0 && picture.colours != Colours::grey) return;
  const auto item = [&](std::string_view role) {
    return number_after(tiff.text(gdal_metadata_tag),
                        fmt::format(R"(sample="{}" role="{}">)", std::max(band - 1, 0), role));
  };
  picture.scale = item("scale").value_or(1);
  picture.offset = item("offset").value_or(0);
  if (!std::isfinite(picture.offset)) tiff.fail_damaged("its offset is not finite");
}

/// The extents above 1 in tifffile's {"shape": [2, 3, 40, 50]}.
int count_long_axes(std::string_view description) {
  std::string_view rest = description.substr(0, description.find(']'));
  int axes = number_after(rest, "[") > 1;
  for (; rest.find(',') != rest.npos; rest.remove_prefix(rest.find(',') + 1)) {
    axes += number_after(rest, ",") > 1;
  }
  return axes;
}

}  // namespace

Picture describe_page(const TiffFile& tiff, const PictureOptions& options) {
  const int compression = tiff.number<std::uint16_t>(TIFFTAG_COMPRESSION, COMPRESSION_NONE);
  if (TIFFIsCODECConfigured(compression) == 0 || compression == COMPRESSION_OJPEG) {
    fail_unsupported(tiff, fmt::format("the compression {}", compression));
  }
  if (tiff.number<std::uint32_t>(TIFFTAG_IMAGEDEPTH, 1) > 1)
    fail_unsupported(tiff, "a volume on one page");
  Picture picture;
  picture.rows = tiff.number<std::uint32_t>(TIFFTAG_IMAGELENGTH, 0);
  picture.columns = tiff.number<std::uint32_t>(TIFFTAG_IMAGEWIDTH, 0);
  picture.bands = tiff.number<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL, 1);
  picture.orientation = tiff.number<std::uint16_t>(TIFFTAG_ORIENTATION, ORIENTATION_TOPLEFT);
  read_sample_type(tiff, picture);
  picture.colours = read_colours(tiff);
  if (picture.bands < picture.colour_bands())
    tiff.fail_damaged("it has fewer samples than colours");
  if (picture.colours == Colours::palette) picture.palette = read_colour_map(tiff, picture);
  picture.alpha = read_alpha(tiff, picture);
  const bool is_unsigned =
      tiff.number<std::uint16_t>(TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT) == SAMPLEFORMAT_UINT;
  if (picture.colours == Colours::inverted_grey && !is_unsigned && options.band == 0) {
    tiff.file().fail(
        "its least value is white, but its type has no value for black; pass --band 1 for the "
        "stored values");
  }
  read_gdal_tags(tiff, options.band, picture);
  return picture;
}

PageArrangement page_arrangement(const TiffFile& tiff) {
  const std::string_view description = tiff.text(TIFFTAG_IMAGEDESCRIPTION);
  const auto is_long = [&](std::string_view key, double least = 1) {
    return number_after(description, key) > least ? 1 : 0;
  };
  const int bands = tiff.number<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL, 1);
  if (description.starts_with("ImageJ=")) {
    const double images = number_after(description, "\nimages=").value_or(1);
    return {is_long("\nchannels=") + is_long("\nslices=") + is_long("\nframes="),
            images >= 1 && images < 1e9 ? static_cast<std::int64_t>(images) : 1};
  }
  if (description.starts_with("{\"shape\":")) {
    const bool hides_pages = description.find("\"truncated\": true") != description.npos;
    return {count_long_axes(description) - 2 - (bands > 1), hides_pages ? 2 : 1};
  }
  return {is_long(" SizeC=\"", bands) + is_long(" SizeZ=\"") + is_long(" SizeT=\"")};
}

}  // namespace scfree::io
