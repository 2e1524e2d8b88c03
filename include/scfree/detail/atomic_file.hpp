#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <span>
#include <string_view>

#include <scfree/detail/export.hpp>

namespace scfree::detail {

/// An output that appears whole or not at all. Bytes go, unbuffered, to a temporary file beside
/// the target; `commit` renames it, and destruction before that removes it. A target that is a
/// symbolic link is written through, and one that exists keeps its permissions.
class SCFREE_API AtomicFile {
 public:
  /// Throws `InputError` unless `path` is a file that this process may create or replace.
  static void check_writable(const std::filesystem::path& path);

  /// Removes every temporary file, for a process that is about to die. From then on a thread that
  /// would name, commit or remove one waits for ever.
  static void abandon_all();

  /// A new file gets `mode`, less the umask. Throws as `check_writable` does, and later `Error`.
  explicit AtomicFile(const std::filesystem::path& path, int mode = 0666);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  void write(std::span<const std::byte> bytes);
  void write(std::string_view text) { write(std::as_bytes(std::span(text))); }

  /// Puts the file in place. Nothing may be written afterwards.
  void commit();

 private:
  /// Tries names until `create`, a system call, makes a file of one.
  void name_temporary(const std::function<int(const char*)>& create);
  void write_back();
  [[noreturn]] void fail() const;

  std::filesystem::path path_;       ///< As the user named it.
  std::filesystem::path target_;     ///< With links followed.
  std::filesystem::path temporary_;  ///< Empty while it has no name, and once committed.
  int descriptor_ = -1;
  std::size_t written_ = 0;
};

}  // namespace scfree::detail
