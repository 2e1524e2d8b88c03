#pragma once

#include <optional>

namespace scfree::io {

/// What settles the reading of a picture, as the command line says it.
struct PictureOptions {
  std::optional<double> background{};  ///< `--background X`: behind transparent pixels and no data.
  bool ignores_transparency = false;   ///< `--background none`: every pixel has its stored value.
  int page = 0;                        ///< `--page`, from 1; or 0 for all.
  int band = 0;                        ///< `--band`, from 1; or 0 for the grey value.
};

}  // namespace scfree::io
