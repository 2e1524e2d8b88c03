#include "io/picture/picture.hpp"

#include <libexif/exif-data.h>

#include <cstring>
#include <new>

#include <fmt/core.h>

#include "io/table/table_messages.hpp"

namespace scfree::io {
namespace {

constexpr std::int64_t max_pixels = std::int64_t{1} << 30;

template <class T>
double load_sample(const std::uint8_t* samples, std::int64_t index) {
  T value;
  std::memcpy(&value, samples + index * sizeof value, sizeof value);
  return static_cast<double>(value);
}

}  // namespace

double Picture::sample(std::int64_t index) const {
  switch (type) {
    case SampleType::u8:
      return samples[index];
    case SampleType::i8:
      return load_sample<std::int8_t>(samples.get(), index);
    case SampleType::u16:
      return load_sample<std::uint16_t>(samples.get(), index);
    case SampleType::i16:
      return load_sample<std::int16_t>(samples.get(), index);
    case SampleType::u32:
      return load_sample<std::uint32_t>(samples.get(), index);
    case SampleType::i32:
      return load_sample<std::int32_t>(samples.get(), index);
    case SampleType::f32:
      return load_sample<float>(samples.get(), index);
    case SampleType::u64:
      return load_sample<std::uint64_t>(samples.get(), index);
    case SampleType::i64:
      return load_sample<std::int64_t>(samples.get(), index);
    case SampleType::f64:
      break;
  }
  return load_sample<double>(samples.get(), index);
}

std::string Picture::place(std::int64_t pixel) const {
  return fmt::format("row {}, column {}", pixel / columns + 1, pixel % columns + 1);
}

void check_picture_size(const InputFile& file, const Picture& picture, std::int64_t earlier) {
  const std::string promise =
      fmt::format("its header promises {} x {} pixels{}", picture.columns, picture.rows,
                  earlier > 0 ? fmt::format(" after {} on earlier pages", earlier) : "");
  if (picture.rows < 1 || picture.columns < 1) file.fail(promise + ", which is none");
  if (picture.rows > (max_pixels - earlier) / picture.columns) {
    file.fail(
        fmt::format("{}, but the limit is {}; save a larger grid as .npy", promise, max_pixels));
  }
}

void check_page(const InputFile& file, std::int64_t pages, const PictureOptions& options) {
  if (options.page <= pages) return;
  file.fail(fmt::format("--page is {}, but it has {}", options.page, count_of(pages, "page")));
}

int exif_orientation(std::string_view exif) {
  const std::string marked = std::string("Exif\0\0", 6).append(exif);
  const std::unique_ptr<ExifData, decltype(&exif_data_unref)> data(
      exif_data_new_from_data(reinterpret_cast<const unsigned char*>(marked.data()), marked.size()),
      exif_data_unref);
  if (!data) throw std::bad_alloc();
  const ExifEntry* const entry =
      exif_content_get_entry(data->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
  if (entry == nullptr || entry->format != EXIF_FORMAT_SHORT || entry->size < 2) return 1;
  const int orientation = exif_get_short(entry->data, exif_data_get_byte_order(data.get()));
  return orientation >= 1 && orientation <= 8 ? orientation : 1;
}

}  // namespace scfree::io
