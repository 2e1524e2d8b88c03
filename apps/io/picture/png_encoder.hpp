#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string_view>

namespace scfree::io {

/// Encodes a PNG of a byte a pixel, row by row. Throws `Error`, or what its sink throws.
class PngEncoder {
 public:
  using Sink = std::function<void(std::string_view bytes)>;
  using Colour = std::array<std::uint8_t, 3>;  ///< Red, green and blue.

  /// Pixels are indices into `palette`, or grey values if that is empty. Sides are below 2^31.
  PngEncoder(Sink sink, std::int64_t rows, std::int64_t columns,
             std::span<const Colour> palette = {});
  ~PngEncoder();

  /// Takes the next whole row. The last one ends the file.
  void write_row(std::span<const std::uint8_t> pixels);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace scfree::io
