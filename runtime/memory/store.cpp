#include "memory/store.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include <scfree/error.hpp>

#include "base/process.hpp"

namespace scfree::detail {
namespace {

class ReaderStore final : public Store {
 public:
  ReaderStore(RowReader reader, Index first_row, Index row_bytes)
      : reader_(std::move(reader)), first_row_(first_row), row_bytes_(row_bytes) {}

  void read(Index offset, std::span<std::byte> bytes) const override {
    while (!bytes.empty()) {
      const Index row = first_row_ + offset / row_bytes_;
      const Index skipped = offset % row_bytes_;
      Index done = skipped == 0 ? std::ssize(bytes) / row_bytes_ * row_bytes_ : 0;
      if (done > 0) {
        reader_({row, row + done / row_bytes_}, bytes.data());
      } else {
        std::vector<std::byte> whole(row_bytes_);
        reader_({row, row + 1}, whole.data());
        done = std::min(row_bytes_ - skipped, std::ssize(bytes));
        std::copy_n(whole.begin() + skipped, done, bytes.begin());
      }
      offset += done;
      bytes = bytes.subspan(done);
    }
  }

  void write(Index /*offset*/, std::span<const std::byte> /*bytes*/) override {
    throw InputError("an array with a reader cannot be written");
  }

 private:
  RowReader reader_;
  Index first_row_;
  Index row_bytes_;
};

/// Unlike /tmp, /var/tmp is on a disk wherever it exists.
std::string temporary_folder() {
  const char* chosen = std::getenv("TMPDIR");
  if (chosen != nullptr && *chosen != '\0') return chosen;
  return access("/var/tmp", W_OK) == 0 ? "/var/tmp" : "/tmp";
}

/// A new file that goes with the process. Where a file system needs a name, it has one for a
/// moment.
int open_nameless(const std::string& folder) {
  const int nameless = open(folder.c_str(), O_RDWR | O_TMPFILE | O_CLOEXEC, 0600);
  if (nameless >= 0) return nameless;
  std::string path = folder + "/scfree-XXXXXX";
  const int named = mkostemp(path.data(), O_CLOEXEC);
  if (named >= 0) unlink(path.c_str());
  return named;
}

class FileStore final : public Store {
 public:
  explicit FileStore(Index bytes) : descriptor_(open_nameless(folder_)) {
    if (descriptor_ < 0) fail(errno);
    if (ftruncate(descriptor_, bytes) == 0) return;
    const int error = errno;
    close(descriptor_);
    fail(error);
  }
  FileStore(const FileStore&) = delete;
  FileStore& operator=(const FileStore&) = delete;
  ~FileStore() override { close(descriptor_); }

  void read(Index offset, std::span<std::byte> bytes) const override {
    transfer(pread, offset, bytes);
  }
  void write(Index offset, std::span<const std::byte> bytes) override {
    transfer(pwrite, offset, bytes);
  }

 private:
  template <class Call, class Byte>
  void transfer(const Call& call, Index offset, std::span<Byte> bytes) const {
    // The parent and the child would each change the other's values.
    if (!process_.is_current()) {
      throw InputError(
          "this array did not fit memory, and its file belongs to the process that this one was "
          "forked from; make a new array in the child");
    }
    while (!bytes.empty()) {
      const ssize_t count = call(descriptor_, bytes.data(), bytes.size(), offset);
      if (count < 0 && errno == EINTR) continue;
      if (count <= 0) fail(count < 0 ? errno : EIO);
      offset += count;
      bytes = bytes.subspan(count);
    }
  }

  [[noreturn]] void fail(int error) const {
    throw Error(fmt::format(
        "cannot keep an array that does not fit memory in {}: {}; set TMPDIR to a folder with room",
        folder_, std::generic_category().message(error)));
  }

  Process process_;
  std::string folder_ = temporary_folder();
  int descriptor_;
};

}  // namespace

std::unique_ptr<Store> make_reader_store(RowReader reader, Index first_row, Index row_bytes) {
  return std::make_unique<ReaderStore>(std::move(reader), first_row, row_bytes);
}

std::unique_ptr<Store> make_file_store(Index bytes) { return std::make_unique<FileStore>(bytes); }

}  // namespace scfree::detail
