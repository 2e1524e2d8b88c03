#include <doctest/doctest.h>

#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

#include "targets.hpp"

namespace scfree::fuzz {
namespace {

namespace fs = std::filesystem;

std::string contents_of(const fs::path& path) {
  std::ostringstream contents;
  contents << std::ifstream(path, std::ios::binary).rdbuf();
  return contents.str();
}

TEST_CASE("each folder of seeds has its target") {
  const bool lacks_translator = std::ranges::count(targets(), "matlab", &Target::name) == 0;
  CHECK(std::distance(fs::directory_iterator(SCFREE_FUZZ_SEEDS), {}) ==
        std::ssize(targets()) + (lacks_translator ? 1 : 0));
}

TEST_CASE("a seed is accepted unless it is named as refused, and no prefix breaks a contract") {
  for (const Target& target : targets()) {
    if (target.name == "parquet" && !SCFREE_HAS_PARQUET) continue;
    for (const auto& seed : fs::directory_iterator(fs::path(SCFREE_FUZZ_SEEDS) / target.name)) {
      INFO(seed.path().string());
      const std::string bytes = contents_of(seed.path());
      CHECK(target.accepts(bytes) != seed.path().filename().string().starts_with("refused-"));
      for (std::size_t length = 0; length < bytes.size(); ++length) {
        CHECK_NOTHROW(target.accepts(bytes.substr(0, length)));
      }
    }
  }
}

}  // namespace
}  // namespace scfree::fuzz
