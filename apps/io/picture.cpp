#include "io/picture.hpp"

#include <utility>

#include "io/basic_grid.hpp"

namespace scfree::io {
namespace {

constexpr std::int64_t most_pixels = std::int64_t{1} << 30;

struct GreyCells {
  Picture picture;

  double grey(std::int64_t pixel) const {
    if (picture.channels == 3) {
      return luma(picture.sample(3 * pixel), picture.sample(3 * pixel + 1),
                  picture.sample(3 * pixel + 2));
    }
    return picture.palette.empty() ? picture.sample(pixel) : picture.palette[picture.sample(pixel)];
  }

  template <class T>
  void read(std::int64_t pixel, std::span<T> values) const {
    for (T& value : values) value = static_cast<T>(grey(pixel++));
  }
};

}  // namespace

std::string Picture::place(std::int64_t pixel) const {
  return fmt::format("row {}, column {}", pixel / columns + 1, pixel % columns + 1);
}

void check_picture_size(const InputFile& file, const Picture& picture) {
  const std::string promise =
      fmt::format("its header promises {} x {} pixels", picture.columns, picture.rows);
  if (picture.rows < 1 || picture.columns < 1) file.fail(promise + ", which is none");
  if (picture.rows > most_pixels / picture.columns) {
    file.fail(
        fmt::format("{}, but the limit is {}; save a larger grid as .npy", promise, most_pixels));
  }
}

std::unique_ptr<GridReader> grid_of(Picture picture) {
  GridFacts facts{
      .extents = {picture.rows, picture.columns}, .notes = picture.notes, .is_picture = true};
  return make_grid(std::move(facts), GreyCells{std::move(picture)});
}

}  // namespace scfree::io
