#include "io/file/compression.hpp"

#include <isa-l/igzip_lib.h>
#include <zstd.h>

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include <fmt/core.h>

namespace scfree::io {
namespace {

constexpr std::int64_t packed_piece_bytes = std::int64_t{256} * 1024;

/// What one call of a decompressor did.
struct Step {
  std::size_t taken = 0;
  std::size_t written = 0;
  bool ends_frame = false;
  const char* error = nullptr;
};

class GzipDecoder {
 public:
  static constexpr std::string_view name = "gzip";

  GzipDecoder() { isal_inflate_init(state_.get()); }

  Step step(std::span<char> packed, std::span<char> unpacked) {
    if (state_->block_state == ISAL_BLOCK_FINISH) {
      // Tape archivers pad the last member with zeros.
      const std::size_t zeros =
          std::string_view(packed.data(), packed.size()).find_first_not_of('\0');
      if (zeros != 0) return {std::min(zeros, packed.size()), 0, true};
      isal_inflate_reset(state_.get());
    }
    state_->crc_flag = ISAL_GZIP;
    state_->next_in = reinterpret_cast<std::uint8_t*>(packed.data());
    state_->avail_in = packed.size();
    state_->next_out = reinterpret_cast<std::uint8_t*>(unpacked.data());
    state_->avail_out = unpacked.size();
    const int status = isal_inflate(state_.get());
    return {packed.size() - state_->avail_in, unpacked.size() - state_->avail_out,
            state_->block_state == ISAL_BLOCK_FINISH,
            status == ISAL_DECOMP_OK            ? nullptr
            : status == ISAL_INCORRECT_CHECKSUM ? "wrong checksum"
                                                : "invalid data"};
  }

 private:
  std::unique_ptr<inflate_state> state_ = std::make_unique<inflate_state>();
};

class ZstdDecoder {
 public:
  static constexpr std::string_view name = "zstd";

  Step step(std::span<char> packed, std::span<char> unpacked) {
    ZSTD_inBuffer in{packed.data(), packed.size(), 0};
    ZSTD_outBuffer out{unpacked.data(), unpacked.size(), 0};
    const std::size_t status = ZSTD_decompressStream(context_.get(), &out, &in);
    return {in.pos, out.pos, status == 0,
            ZSTD_isError(status) != 0 ? ZSTD_getErrorName(status) : nullptr};
  }

 private:
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
};

/// Reads frame after frame, as `cat` and parallel compressors join them.
template <class Decoder>
InputFile unpack(const InputFile& file) {
  Decoder decoder;
  std::string packed;
  std::span<char> unread;
  std::int64_t offset = 0;
  std::string unpacked(2 * packed_piece_bytes, '\0');
  Step last;
  const auto next_piece = [&] {
    do {
      if (unread.empty()) {
        unread = packed = file.peek(offset, packed_piece_bytes);
        offset += std::ssize(packed);
        if (unread.empty() && last.ends_frame) return std::string_view();
      }
      last = decoder.step(unread, unpacked);
      if (last.error != nullptr)
        file.fail(fmt::format("this {} file is damaged, or needs unusual options: {}",
                              Decoder::name, last.error));
      if (last.taken + last.written == 0 && !last.ends_frame)
        file.fail(fmt::format("this {} file is cut short", Decoder::name));
      unread = unread.subspan(last.taken);
    } while (last.written == 0);
    return std::string_view(unpacked.data(), last.written);
  };
  InputFile copy(file.name(), next_piece);
  if (copy.size() == 0) file.fail("the file is empty once it is unpacked");
  return copy;
}

}  // namespace

InputFile open_unpacked(const std::filesystem::path& path) {
  InputFile file(path);
  const std::string head = file.peek(0, 4);
  if (head.starts_with("\x1f\x8b\x08")) return unpack<GzipDecoder>(file);
  // pzstd begins with a skippable frame.
  if (head == "\x28\xb5\x2f\xfd" || head == "\x50\x2a\x4d\x18") return unpack<ZstdDecoder>(file);
  return file;
}

}  // namespace scfree::io
