#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "io/picture/picture_options.hpp"
#include "io/table/table_options.hpp"

namespace scfree::io {

/// An opened grid of numbers, whose cells are numbered from 0 in C order.
class GridReader {
 public:
  virtual ~GridReader() = default;

  /// One or more, as the file has them: the slowest axis first, and each at least 1.
  virtual std::vector<std::int64_t> extents() const = 0;
  /// Whether the file stores 32-bit floats.
  virtual bool holds_f32() const = 0;
  /// Whether the file is a PNG, JPEG, TIFF or PGM.
  virtual bool is_picture() const = 0;
  /// What the user should know: parts of the file that are left out.
  virtual std::vector<std::string> notes() const = 0;

  /// Fills `values` with any run of cells. Throws `InputError`, with the file and the cell, for a
  /// value that is not finite. Many threads may call it at once. Long runs are quicker, and much
  /// so in Fortran order.
  virtual void read(std::int64_t first_cell, std::span<float> values) const = 0;
  virtual void read(std::int64_t first_cell, std::span<double> values) const = 0;
};

/// Opens `.npy`, the `dataset` of `.npz` or HDF5, a picture or delimited text, by content and not
/// by name, on at most `threads` threads. Throws `InputError` with the file, the place in it and
/// the cause.
std::unique_ptr<GridReader> open_grid(const std::filesystem::path& path, int threads,
                                      const TextOptions& options = {},
                                      const PictureOptions& picture = {},
                                      const std::string& dataset = {});

/// Opens a grid of n x n: one that `open_grid` finds square, or Rodinia's list of n * n values,
/// one a line, each of which may follow its index from 0. Throws `InputError` for any other shape.
std::unique_ptr<GridReader> open_square_grid(const std::filesystem::path& path, int threads,
                                             const TextOptions& options = {},
                                             const PictureOptions& picture = {},
                                             const std::string& dataset = {});

}  // namespace scfree::io
