// Reading what Linux says under /proc and /sys.
#pragma once

#include <filesystem>
#include <fstream>
#include <optional>
#include <string_view>
#include <vector>

#include <scfree/range.hpp>

namespace scfree::detail {

/// Opens a file whose numbers follow no locale.
std::ifstream open_plain(const std::filesystem::path& path);

/// The number after the word `key` in a file.
std::optional<Index> read_field(const std::filesystem::path& path, std::string_view key);

/// The folders of this process's cgroup for `controller` and of those above it, in version 1 or 2.
/// `root` holds `proc` and `sys`.
std::vector<std::filesystem::path> cgroup_folders(std::string_view controller,
                                                  const std::filesystem::path& root);

}  // namespace scfree::detail
