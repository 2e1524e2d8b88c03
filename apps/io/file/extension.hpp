#pragma once

#include <filesystem>
#include <string>

namespace scfree::io {

/// The extension of `path` with its dot, in lower case whatever the locale.
inline std::string extension_of(const std::filesystem::path& path) {
  std::string extension = path.extension().string();
  for (char& letter : extension) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return extension;
}

}  // namespace scfree::io
