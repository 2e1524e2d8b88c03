#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace scfree::detail {

/// Built programs on disk, by a key that holds everything that went into them. Any number of
/// threads and processes may share a folder. It is only a cache: an entry that is damaged or
/// cannot be written is a miss.
class ProgramCache {
 public:
  /// An empty `folder` keeps nothing. Nor does /dev/null.
  explicit ProgramCache(std::filesystem::path folder) : folder_(std::move(folder)) {}

  bool enabled() const { return !folder_.empty() && folder_ != "/dev/null"; }
  std::optional<std::string> load(std::string_view key) const;
  /// Returns whether the entry was written.
  bool store(std::string_view key, std::string_view binary) const;

 private:
  std::filesystem::path path_of(std::string_view key) const;

  std::filesystem::path folder_;
};

}  // namespace scfree::detail
