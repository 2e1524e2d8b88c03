#include "device/program_cache.hpp"

#include <fmt/core.h>

#include <fstream>
#include <sstream>

#include <scfree/detail/atomic_file.hpp>
#include <scfree/error.hpp>

#include "base/hash.hpp"

namespace scfree::detail {
namespace {

std::string digest(std::string_view text) { return fmt::format("{:016x}", Hash(text).value()); }

/// An entry is this header and then the binary. The whole key is there, so that no collision of
/// file names goes unseen, and the binary's digest, since drivers crash on damaged ones.
std::string header(std::string_view key, std::string_view binary) {
  return fmt::format("scfree program 1\n{}\n{}\n", key, digest(binary));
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
  try {
    AtomicFile file(path_of(key), 0600);
    file.write(header(key, binary).append(binary));
    file.commit();
    return true;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace scfree::detail
