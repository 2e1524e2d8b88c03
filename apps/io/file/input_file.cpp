#include "io/file/input_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <system_error>
#include <utility>

#include <fmt/core.h>

#include <scfree/error.hpp>

namespace scfree::io {
namespace {

constexpr std::size_t pipe_piece_bytes = std::size_t{64} * 1024;

std::string last_error() { return std::generic_category().message(errno); }

}  // namespace

InputFile::InputFile(const std::filesystem::path& path)
    : name_(path.string()), stream_(std::fopen(path.c_str(), "rbe")) {
  if (!stream_) fail(errno == ENOENT ? "no such file" : "cannot open it: " + last_error());
  struct stat status {};
  if (::fstat(::fileno(stream_.get()), &status) != 0) fail("cannot open it: " + last_error());
  if (S_ISDIR(status.st_mode)) fail("this is a folder; name a file in it");

  if (S_ISREG(status.st_mode)) {
    size_ = status.st_size;
    // Widens the read-ahead that the kernel keeps for each thread's run of reads. Asking for ranges
    // with POSIX_FADV_WILLNEED is no faster, and slows the reading of a cached file.
    ::posix_fadvise(::fileno(stream_.get()), 0, 0, POSIX_FADV_SEQUENTIAL);
  } else {
    const Stream pipe = std::move(stream_);
    std::string piece(pipe_piece_bytes, '\0');
    spool([&] {
      const std::size_t count = std::fread(piece.data(), 1, piece.size(), pipe.get());
      if (std::ferror(pipe.get()) != 0) fail("cannot read it: " + last_error());
      return std::string_view(piece.data(), count);
    });
  }
  if (size_ == 0) fail("the file is empty");
}

InputFile::InputFile(std::string name, const Source& source) : name_(std::move(name)) {
  spool(source);
}

void InputFile::spool(const Source& source) {
  const char* const chosen = std::getenv("TMPDIR");
  const std::string folder = chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
  const auto check = [&](bool succeeded) {
    if (succeeded) return;
    throw Error(message(fmt::format("cannot copy it to {}: {}; set TMPDIR to a folder with room",
                                    folder, last_error())));
  };

  // A signal could leave a file that has a name, but some file systems have no others.
  int descriptor = ::open(folder.c_str(), O_RDWR | O_TMPFILE | O_CLOEXEC, 0600);
  if (descriptor < 0) {
    std::string path = folder + "/scfree-XXXXXX";
    descriptor = ::mkostemp(path.data(), O_CLOEXEC);
    check(descriptor >= 0);
    ::unlink(path.c_str());
  }
  stream_.reset(::fdopen(descriptor, "w+b"));
  if (!stream_) ::close(descriptor);
  check(stream_ != nullptr);

  for (std::string_view piece = source(); !piece.empty(); piece = source()) {
    check(std::fwrite(piece.data(), 1, piece.size(), stream_.get()) == piece.size());
    size_ += std::ssize(piece);
  }
  check(std::fflush(stream_.get()) == 0);
}

void InputFile::read(std::int64_t offset, std::span<std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = ::pread(::fileno(stream_.get()), bytes.data(), bytes.size(), offset);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) fail("cannot read it: " + last_error());
    if (count == 0) fail("the file changed while it was read");
    offset += count;
    bytes = bytes.subspan(count);
  }
}

std::string InputFile::peek(std::int64_t offset, std::int64_t count) const {
  std::string bytes(std::clamp<std::int64_t>(size_ - offset, 0, count), '\0');
  read(offset, std::as_writable_bytes(std::span(bytes)));
  return bytes;
}

std::string InputFile::message(std::string_view text) const {
  return fmt::format("{}: {}", name_, text);
}

std::string InputFile::message(std::int64_t line, std::string_view text) const {
  return fmt::format("{}:{}: {}", name_, line, text);
}

void InputFile::fail(std::string_view cause) const { throw InputError(message(cause)); }

void InputFile::fail(std::int64_t line, std::string_view cause) const {
  throw InputError(message(line, cause));
}

}  // namespace scfree::io
