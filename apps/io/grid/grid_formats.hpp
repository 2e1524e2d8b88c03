#pragma once

#include <cstdint>
#include <memory>

#include "io/file/input_file.hpp"
#include "io/file/text_encoding.hpp"
#include "io/grid/grid_reader.hpp"

// The formats among which `open_grid` chooses. Each `open_` function throws as that does.

namespace scfree::io {

/// Opens an array of `.npy`, `.npz` or HDF5, and moves from `file`; or else returns null.
std::unique_ptr<GridReader> open_array_grid(InputFile& file, const std::string& dataset,
                                            int threads);

/// A row a line. Checks every cell, and holds none.
std::unique_ptr<GridReader> open_text_grid(TextFile text, int threads, const TextOptions& options);

/// Whether `file` starts as a PNG does, even one that is cut short or has had its line ends
/// changed.
bool is_png(const InputFile& file);
/// Decodes the whole picture.
std::unique_ptr<GridReader> open_png(const InputFile& file, const PictureOptions& options);

bool is_jpeg(const InputFile& file);
/// Decodes the whole picture.
std::unique_ptr<GridReader> open_jpeg(const InputFile& file, const PictureOptions& options);

/// The module for TIFF has one, which decodes every page, or the one that `options` pick.
using OpenPicture = std::unique_ptr<GridReader>(const InputFile& file,
                                                const PictureOptions& options);

/// Whether a Netpbm picture of any kind starts at the offset `start`.
bool is_netpbm(const InputFile& file, std::int64_t start);
/// Decodes the pictures from the one that `is_netpbm` found. Refuses every kind but P2 and P5.
std::unique_ptr<GridReader> open_pgm(const InputFile& file, std::int64_t start,
                                     const PictureOptions& options);

}  // namespace scfree::io

extern "C" [[gnu::visibility("default")]] scfree::io::OpenPicture* const scfree_open_picture;
