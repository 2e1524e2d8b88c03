

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <mutex>
#include <set>
#include <string>
#include <system_error>
#include <utility>

#include <fmt/core.h>

#include <scfree/detail/atomic_file.hpp>
#include <scfree/error.hpp>

namespace scfree::detail {
namespace {

namespace fs = std::filesystem;

/// A process cannot die while it waits for the disk, so at most two such pieces are ever unwritten.
constexpr std::size_t piece_bytes = std::size_t{16} << 20;

/// The temporary files that have names. The lock is held while one gets or loses its name.
struct Temporaries {
  std::mutex lock;
  std::set<fs::path> names;
};

Temporaries& temporaries() {
  // Never destroyed, since a signal may come during exit.
  static auto* const all = new Temporaries;
  return *all;
}

std::string last_error() { return std::generic_category().message(errno); }

/// Where a write to `path` lands, whether or not a file is there yet.
fs::path follow_links(fs::path path) {
  constexpr int max_links = 40;
  for (int link = 0; link < max_links; ++link) {
    std::error_code not_a_link;
    const fs::path next = fs::read_symlink(path, not_a_link);
    if (not_a_link) break;
    path = path.parent_path() / next;
  }
  return path;
}

fs::path folder_of(const fs::path& path) {
  return path.has_parent_path() ? path.parent_path() : ".";
}

}  // namespace

void AtomicFile::check_writable(const fs::path& path) {
  const auto refuse = [&](std::string_view cause) {
    throw InputError(fmt::format("{}: {}", path.string(), cause));
  };
  const fs::path target = follow_links(path);
  const std::string folder = folder_of(target).string();
  std::error_code error;
  if (!fs::is_directory(folder, error)) {
    refuse(fmt::format("there is no folder {}; create it first", folder));
  }
  if (::access(folder.c_str(), W_OK | X_OK) != 0) {
    refuse(fmt::format("cannot write in the folder {}: {}", folder, last_error()));
  }

  const fs::file_status status = fs::status(target, error);
  if (status.type() == fs::file_type::not_found) return;
  if (error) refuse("cannot write it: " + error.message());
  if (fs::is_directory(status)) refuse("this is a folder; name a file");
  if (!fs::is_regular_file(status)) refuse("this is a pipe or a device; name a file");
  if (::access(target.c_str(), W_OK) != 0) refuse("cannot replace it: " + last_error());
}

void AtomicFile::abandon_all() {
  temporaries().lock.lock();
  for (const fs::path& name : temporaries().names) ::unlink(name.c_str());
}

AtomicFile::AtomicFile(const fs::path& path, int mode) : path_(path), target_(follow_links(path)) {
  check_writable(path);
  // A file with no name goes with the process, however that ends. Not every file system has them.
  if (::access("/proc/self/fd", X_OK) == 0) {
    descriptor_ = ::open(folder_of(target_).c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, mode);
  }
  if (descriptor_ < 0) {
    // Not mkstemp: its files ignore the umask and are private to their owner.
    name_temporary([&](const char* name) {
      return descriptor_ = ::open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    });
  }
  // A file system without permissions refuses this, and has none to keep.
  struct stat old {};
  if (::stat(target_.c_str(), &old) == 0) ::fchmod(descriptor_, old.st_mode & 0777);
}

AtomicFile::~AtomicFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
  if (temporary_.empty()) return;
  const std::scoped_lock lock(temporaries().lock);
  ::unlink(temporary_.c_str());
  temporaries().names.erase(temporary_);
}

void AtomicFile::write(std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const std::size_t room = piece_bytes - written_ % piece_bytes;
    const ssize_t count = ::write(descriptor_, bytes.data(), std::min(bytes.size(), room));
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) fail();
    bytes = bytes.subspan(count);
    written_ += count;
    if (written_ % piece_bytes == 0) write_back();
  }
}

/// Waits for the piece before the last to reach the disk, and starts the last on its way.
void AtomicFile::write_back() {
  constexpr unsigned flags = SYNC_FILE_RANGE_WAIT_BEFORE | SYNC_FILE_RANGE_WRITE;
  // A failure of the disk is reported once, so `commit` would not hear of it. Any other error says
  // that the system lacks this call.
  if (::sync_file_range(descriptor_, 0, 0, flags) == 0) return;
  if (errno == EIO || errno == ENOSPC || errno == EDQUOT) fail();
}

void AtomicFile::commit() {
  // Some file systems report a full disk only here, and a crash must not leave a hollow file.
  if (::fdatasync(descriptor_) != 0) fail();
  if (temporary_.empty()) {
    const std::string self = fmt::format("/proc/self/fd/{}", descriptor_);
    name_temporary([&](const char* name) {
      return ::linkat(AT_FDCWD, self.c_str(), AT_FDCWD, name, AT_SYMLINK_FOLLOW);
    });
  }
  if (::close(std::exchange(descriptor_, -1)) != 0) fail();
  const std::scoped_lock lock(temporaries().lock);
  if (std::rename(temporary_.c_str(), target_.c_str()) != 0) fail();
  temporaries().names.erase(temporary_);
  temporary_.clear();
}

void AtomicFile::name_temporary(const std::function<int(const char*)>& create) {
  const std::scoped_lock lock(temporaries().lock);
  for (int attempt = 0; temporary_.empty(); ++attempt) {
    const fs::path name =
        folder_of(target_) / fmt::format(".scfree-{}-{}.tmp", ::getpid(), attempt);
    if (create(name.c_str()) >= 0) {
      temporary_ = name;
      temporaries().names.insert(name);
    } else if (errno != EEXIST) {
      fail();
    }
  }
}

void AtomicFile::fail() const {
  const std::string cause = last_error();
  throw Error(fmt::format("{}: cannot write it: {}", path_.string(), cause));
}

}  // namespace scfree::detail
