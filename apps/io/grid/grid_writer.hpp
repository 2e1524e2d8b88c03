#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string_view>

namespace scfree::io {

/// Throws `InputError` unless a `GridWriter` could write `path`: `.npy`, `.vti` for up to 3
/// dimensions, or `.png` or `.csv` for 2, in a folder that exists and is writable. Drivers call it
/// before they compute.
void check_grid_output(const std::filesystem::path& path, int dimensions);

template <class T>
class GridEncoder;

/// Writes a grid in pieces, in the format that the extension picks, and holds at most a row of it.
/// The file appears whole, at `commit`, or not at all. `T` is `float` or `double`.
template <class T>
class GridWriter {
 public:
  /// What a PNG draws black and white. If they are equal, that value is black; so is NaN.
  struct Scale {
    double low;
    double high;
  };

  /// `extents` has the slowest axis first, and `name` is what a `.vti` calls the values. Throws as
  /// `check_grid_output` does. Every later failure is an `Error`.
  GridWriter(const std::filesystem::path& path, std::span<const std::int64_t> extents,
             std::string_view name, Scale scale);
  ~GridWriter();

  /// Writes the next cells in C order, any number of them.
  void write(std::span<const T> values);
  /// Puts the file in place. Throws `Error` unless every cell was written.
  void commit();

 private:
  void check_open() const;

  std::filesystem::path path_;
  std::int64_t cells_;
  std::int64_t written_ = 0;
  bool is_open_ = true;  ///< Until it is committed or a write fails.
  std::unique_ptr<GridEncoder<T>> encoder_;
};

}  // namespace scfree::io
