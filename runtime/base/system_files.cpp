#include "base/system_files.hpp"

#include <fmt/core.h>

#include <locale>
#include <string>

namespace scfree::detail {

namespace fs = std::filesystem;

std::ifstream open_plain(const fs::path& path) {
  std::ifstream file(path);
  file.imbue(std::locale::classic());
  return file;
}

std::optional<Index> read_field(const fs::path& path, std::string_view key) {
  std::ifstream file = open_plain(path);
  for (std::string word; file >> word;) {
    if (Index value = 0; word == key && file >> value) return value;
  }
  return std::nullopt;
}

std::vector<fs::path> cgroup_folders(std::string_view controller, const fs::path& root) {
  std::vector<fs::path> folders;
  std::ifstream groups(root / "proc/self/cgroup");
  // Each line is "hierarchy:controllers:path"; version 2 names no controllers.
  for (std::string line; std::getline(groups, line);) {
    const std::size_t first = line.find(':');
    const std::size_t second = line.find(':', first + 1);
    if (second == std::string::npos) continue;
    const std::string controllers = line.substr(first + 1, second - first - 1);
    const bool named =
        fmt::format(",{},", controllers).find(fmt::format(",{},", controller)) != std::string::npos;
    if (!controllers.empty() && !named) continue;

    const fs::path mount = root / "sys/fs/cgroup" / controllers;
    for (fs::path group = fs::path(line.substr(second + 1)).relative_path();;
         group = group.parent_path()) {
      folders.push_back(mount / group);
      if (group.empty()) break;
    }
  }
  return folders;
}

}  // namespace scfree::detail
