#include "io/grid/grid_reader.hpp"

#include <string_view>
#include <utility>

#include <fmt/core.h>

#include "io/file/compression.hpp"
#include "io/file/module.hpp"
#include "io/grid/grid_formats.hpp"

namespace scfree::io {
namespace {

using namespace std::string_view_literals;

bool is_tiff(const InputFile& file) {
  const std::string head = file.peek(0, 4);
  return head == "II*\0"sv || head == "MM\0*"sv || head == "II+\0"sv || head == "MM\0+"sv;
}

/// The name of a picture format that cannot be read, or nothing.
std::string_view foreign_picture(std::string_view head) {
  const auto has = [&](std::size_t offset, std::string_view bytes) {
    return head.size() > offset && head.substr(offset).starts_with(bytes);
  };
  if (has(0, "GIF87a") || has(0, "GIF89a")) return "GIF";
  // Text may start with "BM" too.
  if (has(0, "BM") && has(6, "\0\0\0\0"sv)) return "BMP";
  if (has(0, "RIFF") && has(8, "WEBP")) return "WebP";
  return {};
}

}  // namespace

std::unique_ptr<GridReader> open_grid(const std::filesystem::path& path, int threads,
                                      const TextOptions& options, const PictureOptions& picture,
                                      const std::string& dataset) {
  constexpr std::int64_t signature_bytes = 12;
  InputFile file = open_unpacked(path);
  if (auto grid = open_array_grid(file, dataset, threads)) return grid;
  if (is_png(file)) return open_png(file, picture);
  if (is_jpeg(file)) return open_jpeg(file, picture);
  if (is_tiff(file))
    return (*static_cast<OpenPicture**>(module_symbol("tiff", "scfree_open_picture", file)))(
        file, picture);
  if (is_netpbm(file, 0)) return open_pgm(file, 0, picture);
  if (const auto format = foreign_picture(file.peek(0, signature_bytes)); !format.empty()) {
    file.fail(fmt::format("this is a {} picture; convert it to PNG or TIFF", format));
  }
  TextFile text =
      decode_text(std::move(file), options.encoding, "a grid is .npy, a picture or delimited text");
  // An editor may save a plain PGM with a byte-order mark, or as UTF-16.
  if (is_netpbm(text.file, text.start)) return open_pgm(text.file, text.start, picture);
  return open_text_grid(std::move(text), threads, options);
}

}  // namespace scfree::io
