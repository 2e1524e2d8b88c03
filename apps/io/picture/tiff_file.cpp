#include "io/picture/tiff_file.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <new>

#include <fmt/core.h>

#include "io/file/unicode.hpp"

namespace scfree::io {

TiffFile::TiffFile(const InputFile& file, std::int64_t max_bytes) : file_(file) {
  const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(
      TIFFOpenOptionsAlloc(), TIFFOpenOptionsFree);
  if (!options) throw std::bad_alloc();
  TIFFOpenOptionsSetMaxSingleMemAlloc(options.get(), max_bytes);
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), on_error, this);
  TIFFOpenOptionsSetWarningHandlerExtR(options.get(), on_warning, this);
  const auto write = [](thandle_t, void*, tmsize_t) -> tmsize_t { return -1; };
  const auto close = [](thandle_t) { return 0; };
  const auto size = [](thandle_t self) -> toff_t {
    return static_cast<TiffFile*>(self)->file_.size();
  };
  tiff_.reset(TIFFClientOpenExt("TIFF", "rm", this, on_read, write, on_seek, close, size, nullptr,
                                nullptr, options.get()));
  check(tiff_ != nullptr);
}

tmsize_t TiffFile::on_read(thandle_t self, void* bytes, tmsize_t count) {
  TiffFile& tiff = *static_cast<TiffFile*>(self);
  const auto size = static_cast<std::uint64_t>(tiff.file_.size());
  const std::uint64_t start = std::min(tiff.offset_, size);
  const std::uint64_t length = std::min<std::uint64_t>(count, size - start);
  tiff.met_end_ |= length < static_cast<std::uint64_t>(count);
  try {
    tiff.file_.read(static_cast<std::int64_t>(start), {static_cast<std::byte*>(bytes), length});
  } catch (...) {
    tiff.exception_ = std::current_exception();
    return -1;
  }
  tiff.offset_ += length;
  return static_cast<tmsize_t>(length);
}

toff_t TiffFile::on_seek(thandle_t self, toff_t offset, int whence) {
  TiffFile& tiff = *static_cast<TiffFile*>(self);
  const toff_t end = tiff.file_.size();
  return tiff.offset_ = offset + (whence == SEEK_CUR ? tiff.offset_ : whence == SEEK_END ? end : 0);
}

int TiffFile::on_error(TIFF*, void* self, const char*, const char* format, va_list arguments) {
  std::array<char, 256> message{};
  std::vsnprintf(message.data(), message.size(), format, arguments);
  std::string& error = static_cast<TiffFile*>(self)->error_;
  if (error.empty()) error = message.data();
  return 1;
}

/// Those about tags are mostly harmless. After most of a decoder's, it makes up pixels.
int TiffFile::on_warning(TIFF* tiff, void* self, const char* module, const char* format,
                         va_list arguments) {
  constexpr std::string_view harmless[] = {"Old-style LZW", "JPEG strip size exceeds",
                                           "The JPEG strip/tile is encoded with progressive"};
  const auto starts_it = [&](std::string_view start) {
    return std::string_view(format).starts_with(start);
  };
  if (!static_cast<TiffFile*>(self)->is_decoding_ || std::ranges::any_of(harmless, starts_it))
    return 1;
  return on_error(tiff, self, module, format, arguments);
}

void TiffFile::check(bool succeeded) const {
  if (exception_) std::rethrow_exception(exception_);
  if (met_end_) file_.fail("this TIFF is cut short");
  if (!succeeded) fail_damaged(error_.empty() ? "libtiff cannot read it" : valid_utf8(error_));
}

void TiffFile::fail_damaged(std::string_view cause) const {
  file_.fail(fmt::format("this TIFF is damaged: {}", cause));
}

bool TiffFile::next_directory() {
  if (TIFFLastDirectory(get()) != 0) return false;
  error_.clear();
  check(TIFFReadDirectory(get()) != 0);
  return true;
}

void TiffFile::read_block(std::uint32_t block, std::span<std::uint8_t> bytes) {
  error_.clear();
  met_end_ |= TIFFGetStrileOffset(get(), block) + TIFFGetStrileByteCount(get(), block) >
              static_cast<std::uint64_t>(file_.size());
  check(true);
  if (TIFFGetStrileByteCount(get(), block) == 0) {
    file_.fail("this TIFF leaves out some of its pixels, as GDAL's SPARSE_OK does; save it whole");
  }
  is_decoding_ = true;
  const auto decode = TIFFIsTiled(get()) != 0 ? TIFFReadEncodedTile : TIFFReadEncodedStrip;
  const tmsize_t count = decode(get(), block, bytes.data(), std::ssize(bytes));
  is_decoding_ = false;
  check(count == std::ssize(bytes) && error_.empty());
}

std::string_view TiffFile::text(std::uint32_t tag) const {
  const TIFFField* const field = TIFFFindField(get(), tag, TIFF_ASCII);
  if (field == nullptr) return {};
  const char* characters = nullptr;
  if (TIFFFieldPassCount(field) == 0) {
    return TIFFGetField(get(), tag, &characters) != 0 && characters != nullptr ? characters : "";
  }
  std::uint32_t count = 0;
  if (TIFFGetField(get(), tag, &count, &characters) == 0 || characters == nullptr) return {};
  const std::string_view all(characters, count);
  return all.substr(0, all.find('\0'));
}

}  // namespace scfree::io
