// From a picture's samples to a grid's values.
#include <algorithm>
#include <cmath>
#include <utility>

#include "io/grid/basic_grid.hpp"
#include "io/picture/picture.hpp"

namespace scfree::io {
namespace {

/// A picture as it is shown.
class ShownPicture {
 public:
  ShownPicture(Picture picture, const PictureOptions& options)
      : picture_(std::move(picture)),
        options_(options),
        has_transparency_(!options.ignores_transparency &&
                          (picture_.alpha != Alpha::none || picture_.no_data || holds_floats() ||
                           std::ranges::any_of(picture_.palette, [](PaletteEntry entry) {
                             return entry.opacity < 1;
                           }))) {}

  const Picture& stored() const { return picture_; }
  std::int64_t rows() const { return is_transposed() ? picture_.columns : picture_.rows; }
  std::int64_t columns() const { return is_transposed() ? picture_.rows : picture_.columns; }

  double value(std::int64_t shown) const {
    const std::int64_t pixel = stored_pixel(shown);
    const double covered = has_transparency_ ? opacity(pixel) : 1;
    if (covered == 0) return *options_.background;
    const double own = grey(pixel * picture_.bands) * picture_.scale + picture_.offset;
    if (covered == 1) return own;
    return (picture_.alpha == Alpha::premultiplied ? own : covered * own) +
           (1 - covered) * *options_.background;
  }

  /// Throws `InputError` unless every pixel has a finite value. `page` starts the message.
  void check(const InputFile& file, std::string_view page) const {
    check_bands(file, page);
    const bool has_indices = picture_.colours == Colours::palette;
    const bool may_be_infinite = holds_floats() || picture_.scale != 1;
    if (!has_indices && !has_transparency_ && !may_be_infinite) return;
    for (std::int64_t shown = 0; shown < picture_.pixels(); ++shown) {
      const auto fail = [&](std::string_view cause) {
        file.fail(fmt::format("{}row {}, column {} {}", page, shown / columns() + 1,
                              shown % columns() + 1, cause));
      };
      const std::int64_t pixel = stored_pixel(shown);
      if (const double index = picture_.sample(pixel * picture_.bands);
          has_indices && index >= static_cast<double>(picture_.palette.size())) {
        fail(fmt::format("has colour {}, which its palette lacks; the file is damaged", index));
      }
      if (has_transparency_ && !options_.background && opacity(pixel) != 1) {
        fail(has_no_data(pixel * picture_.bands)
                 ? "is marked as having no value; pass --background X to give such pixels one, or "
                   "--background none for what is stored"
                 : "is not opaque; pass --background X for the value behind it, or --background "
                   "none to ignore transparency");
      }
      if (may_be_infinite && !std::isfinite(value(shown)))
        fail("is not finite; every value must be");
    }
  }

 private:
  bool holds_floats() const {
    return picture_.type == SampleType::f32 || picture_.type == SampleType::f64;
  }
  bool is_transposed() const { return picture_.orientation > 4; }

  void check_bands(const InputFile& file, std::string_view page) const {
    const int used = picture_.colour_bands() + (picture_.alpha == Alpha::none ? 0 : 1);
    if (options_.band > picture_.bands || (options_.band == 0 && picture_.bands > used)) {
      file.fail(fmt::format("{}it has {}; pass --band with a number from 1 to {}", page,
                            count_of(picture_.bands, "band"), picture_.bands));
    }
  }

  std::int64_t stored_pixel(std::int64_t shown) const {
    const int turn = picture_.orientation;
    if (turn == 1) return shown;
    std::int64_t row = shown / columns();
    std::int64_t column = shown % columns();
    if (is_transposed()) std::swap(row, column);
    if (turn == 3 || turn == 4 || turn == 6 || turn == 7) row = picture_.rows - 1 - row;
    if (turn == 2 || turn == 3 || turn == 7 || turn == 8) column = picture_.columns - 1 - column;
    return row * picture_.columns + column;
  }

  const PaletteEntry& entry(std::int64_t first) const {
    return picture_.palette[static_cast<std::size_t>(picture_.sample(first))];
  }

  /// Of the pixel whose samples start at `first`.
  double grey(std::int64_t first) const {
    const auto band = [&](int index) { return picture_.sample(first + index); };
    const double full = picture_.full;
    if (options_.band > 0) return band(options_.band - 1);
    switch (picture_.colours) {
      case Colours::grey:
        return band(0);
      case Colours::inverted_grey:
        return full - band(0);
      case Colours::palette:
        return entry(first).grey;
      case Colours::rgb:
        return luma(band(0), band(1), band(2));
      case Colours::cmyk:
        return luma(full - band(0), full - band(1), full - band(2)) * (full - band(3)) / full;
      case Colours::inverted_cmyk:
        break;
    }
    return luma(band(0), band(1), band(2)) * band(3) / full;
  }

  bool has_no_data(std::int64_t first) const {
    if (holds_floats() && std::isnan(grey(first))) return true;
    if (!picture_.no_data) return false;
    if (picture_.colours != Colours::rgb) {
      const double sample = picture_.sample(first + std::max(options_.band - 1, 0));
      const double marker = picture_.no_data->front();
      // The least float, a usual marker, is often written with only six digits.
      return sample == marker || (std::abs(marker) > 1e38 && std::abs(sample / marker - 1) < 1e-5);
    }
    return *picture_.no_data == std::array{picture_.sample(first), picture_.sample(first + 1),
                                           picture_.sample(first + 2)};
  }

  /// From 0 to 1. The alpha band itself, if it is asked for, hides nothing.
  double opacity(std::int64_t pixel) const {
    const std::int64_t first = pixel * picture_.bands;
    if (has_no_data(first)) return 0;
    const int alpha = picture_.colour_bands();
    if (picture_.alpha != Alpha::none && options_.band != alpha + 1) {
      return std::clamp(picture_.sample(first + alpha) / picture_.full, 0.0, 1.0);
    }
    return picture_.colours == Colours::palette ? entry(first).opacity : 1;
  }

  Picture picture_;
  PictureOptions options_;
  bool has_transparency_;  ///< Perhaps, and it counts.
};

struct PictureCells {
  std::vector<ShownPicture> pages;
  std::string file_name;

  template <class T>
  void read(std::int64_t cell, std::span<T> values) const {
    const std::int64_t pixels = pages.front().stored().pixels();
    const ShownPicture* page = &pages[cell / pixels];
    std::int64_t pixel = cell % pixels;
    for (T& value : values) {
      if (pixel == pixels) {
        ++page;
        pixel = 0;
      }
      const double exact = page->value(pixel++);
      value = static_cast<T>(exact);
      if (std::isinf(value)) {
        throw InputError(fmt::format("{}: a pixel is {}, {}", file_name, exact, overflow_advice));
      }
    }
  }
};

}  // namespace

std::unique_ptr<GridReader> grid_of(std::vector<Picture> pages, const InputFile& file,
                                    const PictureOptions& options) {
  GridFacts facts{.extents = {}, .notes = {}, .holds_f32 = true, .is_picture = true};
  PictureCells cells{{}, file.name()};
  for (Picture& picture : pages) {
    facts.holds_f32 &= picture.type == SampleType::f32;
    if (facts.notes.empty() && (picture.scale != 1 || picture.offset != 0)) {
      facts.notes.push_back(file.message(fmt::format("applied its scale of {} and its offset of {}",
                                                     picture.scale, picture.offset)));
    }
    const ShownPicture& page = cells.pages.emplace_back(std::move(picture), options);
    const ShownPicture& first = cells.pages.front();
    if (page.rows() != first.rows() || page.columns() != first.columns() ||
        page.stored().full != first.stored().full) {
      file.fail(
          fmt::format("page {} differs from page 1 in size or depth, so they are no stack; pick "
                      "one with --page",
                      cells.pages.size()));
    }
    page.check(file, pages.size() > 1 ? fmt::format("page {}: ", cells.pages.size()) : "");
  }
  facts.extents = {cells.pages.front().rows(), cells.pages.front().columns()};
  if (pages.size() > 1) facts.extents.insert(facts.extents.begin(), std::ssize(pages));
  return make_grid(std::move(facts), std::move(cells));
}

std::unique_ptr<GridReader> grid_of(Picture picture, const InputFile& file,
                                    const PictureOptions& options) {
  check_page(file, 1, options);
  std::vector<Picture> pages;
  pages.push_back(std::move(picture));
  return grid_of(std::move(pages), file, options);
}

}  // namespace scfree::io
