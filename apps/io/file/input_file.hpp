#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace scfree::io {

/// A file that any number of threads read at any offset. A pipe is first copied to a nameless
/// temporary file, so that readers can pass over it twice without holding it in memory.
class InputFile {
 public:
  /// Returns the next piece of a stream, or nothing at its end.
  using Source = std::function<std::string_view()>;

  /// Throws `InputError` if `path` is missing, unreadable, a folder or empty.
  explicit InputFile(const std::filesystem::path& path);
  /// A file with the bytes of `source`, called `name` in messages.
  InputFile(std::string name, const Source& source);

  std::int64_t size() const { return size_; }
  /// For a library that reads the file itself. It stays this object's to close.
  int descriptor() const { return ::fileno(stream_.get()); }

  /// Leaves out the bytes from `offset` on.
  void end_at(std::int64_t offset) { size_ = offset; }

  /// Fills `bytes` from `offset`, or throws `InputError`.
  void read(std::int64_t offset, std::span<std::byte> bytes) const;
  /// Up to `count` bytes from `offset`; fewer at the end of the file.
  std::string peek(std::int64_t offset, std::int64_t count) const;

  /// "NAME: text" and "NAME:LINE: text", for notes.
  std::string message(std::string_view text) const;
  std::string message(std::int64_t line, std::string_view text) const;
  /// Throws `InputError` with the same forms.
  [[noreturn]] void fail(std::string_view cause) const;
  [[noreturn]] void fail(std::int64_t line, std::string_view cause) const;

  const std::string& name() const { return name_; }

 private:
  struct Close {
    void operator()(std::FILE* stream) const { std::fclose(stream); }
  };
  using Stream = std::unique_ptr<std::FILE, Close>;

  void spool(const Source& source);

  std::string name_;
  Stream stream_;
  std::int64_t size_ = 0;
};

}  // namespace scfree::io
