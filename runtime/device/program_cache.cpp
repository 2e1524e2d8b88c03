#include "device/program_cache.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "base/hash.hpp"

namespace scfree::detail {
namespace {

std::string digest(std::string_view text) { return fmt::format("{:016x}", Hash(text).value()); }

/// An entry is this header and then the binary. The whole key is there, so that no collision of
/// file names goes unseen, and the binary's digest, since drivers crash on damaged ones.
std::string header(std::string_view key, std::string_view binary) {
  return fmt::format("scfree program 1\n{}\n{}\n", key, digest(binary));
}

bool write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(descriptor, bytes.data(), bytes.size());
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) return false;
    bytes.remove_prefix(count);
  }
  return true;
}

/// The file has no name until it is whole, so a process that is killed leaves nothing. This fails
/// where `path` exists, and on file systems without such files.
bool create_whole(const std::filesystem::path& path, std::string_view bytes) {
  const int descriptor = open(path.parent_path().c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, 0600);
  if (descriptor < 0) return false;
  const std::string self = fmt::format("/proc/self/fd/{}", descriptor);
  const bool created = write_all(descriptor, bytes) && linkat(AT_FDCWD, self.c_str(), AT_FDCWD,
                                                              path.c_str(), AT_SYMLINK_FOLLOW) == 0;
  close(descriptor);
  return created;
}

bool replace_whole(const std::filesystem::path& path, std::string_view bytes) {
  std::string temporary = (path.parent_path() / "partial-XXXXXX").string();
  const int descriptor = mkostemp(temporary.data(), O_CLOEXEC);
  if (descriptor < 0) return false;
  const bool written = write_all(descriptor, bytes);
  if (close(descriptor) == 0 && written && std::rename(temporary.c_str(), path.c_str()) == 0)
    return true;
  unlink(temporary.c_str());
  return false;
}

}  // namespace

std::filesystem::path ProgramCache::path_of(std::string_view key) const {
  return folder_ / (digest(key) + ".bin");
}

std::optional<std::string> ProgramCache::load(std::string_view key) const {
  if (!enabled()) return std::nullopt;
  std::ostringstream contents;
  contents << std::ifstream(path_of(key), std::ios::binary).rdbuf();
  const std::string entry = std::move(contents).str();
  const std::size_t header_size = header(key, {}).size();
  if (entry.size() <= header_size) return std::nullopt;
  std::string binary = entry.substr(header_size);
  return entry.starts_with(header(key, binary)) ? std::optional(std::move(binary)) : std::nullopt;
}

bool ProgramCache::store(std::string_view key, std::string_view binary) const {
  if (!enabled()) return false;
  std::error_code error;
  std::filesystem::create_directories(folder_, error);
  const std::string entry = header(key, binary).append(binary);
  return create_whole(path_of(key), entry) || replace_whole(path_of(key), entry);
}

}  // namespace scfree::detail
