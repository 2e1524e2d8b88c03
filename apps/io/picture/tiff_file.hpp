#pragma once

#include <tiffio.h>

#include <cstdarg>
#include <cstdint>
#include <exception>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "io/file/input_file.hpp"

namespace scfree::io {

/// libtiff on an `InputFile`, at one directory at a time. It prints nothing, and throws
/// `InputError`.
class TiffFile {
 public:
  /// `file` must outlive it. No buffer of libtiff's will be above `max_bytes`.
  TiffFile(const InputFile& file, std::int64_t max_bytes);
  TiffFile(const TiffFile&) = delete;
  TiffFile& operator=(const TiffFile&) = delete;

  TIFF* get() const { return tiff_.get(); }
  const InputFile& file() const { return file_; }

  /// False at the last.
  bool next_directory();
  /// Decodes a strip or a tile, which fills `bytes`.
  void read_block(std::uint32_t block, std::span<std::uint8_t> bytes);

  /// A tag of one number, whose type in libtiff is `T`.
  template <class T>
  T number(std::uint32_t tag, T absent) const {
    TIFFGetField(get(), tag, &absent);
    return absent;
  }
  /// A tag of text, which libtiff need not know; empty if it is absent.
  std::string_view text(std::uint32_t tag) const;

  [[noreturn]] void fail_damaged(std::string_view cause) const;

 private:
  static tmsize_t on_read(thandle_t self, void* bytes, tmsize_t count);
  static toff_t on_seek(thandle_t self, toff_t offset, int whence);
  static int on_error(TIFF*, void* self, const char*, const char* format, va_list arguments);
  static int on_warning(TIFF*, void* self, const char*, const char* format, va_list arguments);
  void check(bool succeeded) const;

  const InputFile& file_;
  std::uint64_t offset_ = 0;
  bool is_decoding_ = false;
  bool met_end_ = false;  ///< Whether libtiff has asked for bytes beyond the file's.
  std::string error_;     ///< The first.
  std::exception_ptr exception_;
  std::unique_ptr<TIFF, decltype(&TIFFClose)> tiff_{nullptr, TIFFClose};
};

}  // namespace scfree::io
