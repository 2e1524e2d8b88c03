// What the tags of a TIFF's present directory say about its picture.
#pragma once

#include <cstdint>

#include "io/picture/picture.hpp"
#include "io/picture/tiff_file.hpp"

namespace scfree::io {

/// All but the samples. Throws `InputError` for a kind of picture that cannot be read.
Picture describe_page(const TiffFile& tiff, const PictureOptions& options);

/// How ImageJ, OME and tifffile arrange a file's pages, by the first one's description.
struct PageArrangement {
  int axes = 0;            ///< Those of depth, time and channels that are longer than 1.
  std::int64_t pages = 1;  ///< The least that there should be.
};

PageArrangement page_arrangement(const TiffFile& tiff);

}  // namespace scfree::io
