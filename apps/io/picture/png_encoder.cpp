#include "io/picture/png_encoder.hpp"

#include <new>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include <scfree/error.hpp>

#include "io/picture/png_guard.hpp"

namespace scfree::io {

struct PngEncoder::State {
  Sink sink;
  std::int64_t rows_left = 0;
  PngGuard guard;
  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, &guard, PngGuard::on_error,
                                            PngGuard::on_warning);
  png_infop info = png_create_info_struct(png);

  ~State() { png_destroy_write_struct(&png, &info); }

  static void on_write(png_structp writer, png_bytep bytes, std::size_t count) {
    const State& self = *static_cast<State*>(png_get_io_ptr(writer));
    PngGuard::in_callback(writer, [&] {
      self.sink({reinterpret_cast<const char*>(bytes), count});
    });
  }

  template <class Calls>
  void run(const Calls& calls) {
    if (!guard.run(png, calls))
      throw Error(fmt::format("cannot encode a PNG: {}", guard.message()));
  }
};

PngEncoder::PngEncoder(Sink sink, std::int64_t rows, std::int64_t columns,
                       std::span<const Colour> palette)
    : state_(std::make_unique<State>()) {
  State& state = *state_;
  if (state.info == nullptr) throw std::bad_alloc();
  state.sink = std::move(sink);
  state.rows_left = rows;
  std::vector<png_color> colours;
  for (const auto& [red, green, blue] : palette) colours.push_back({red, green, blue});
  state.run([&] {
    png_set_write_fn(state.png, &state, State::on_write, [](png_structp) {});
    png_set_user_limits(state.png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_IHDR(state.png, state.info, columns, rows, 8,
                 colours.empty() ? PNG_COLOR_TYPE_GRAY : PNG_COLOR_TYPE_PALETTE, PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    if (!colours.empty()) png_set_PLTE(state.png, state.info, colours.data(), std::ssize(colours));
    png_write_info(state.png, state.info);
  });
}

PngEncoder::~PngEncoder() = default;

void PngEncoder::write_row(std::span<const std::uint8_t> pixels) {
  State& state = *state_;
  state.run([&] {
    png_write_row(state.png, pixels.data());
    if (--state.rows_left == 0) png_write_end(state.png, nullptr);
  });
}

}  // namespace scfree::io
