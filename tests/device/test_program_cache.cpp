// The folder of built programs, without a driver.
#include <doctest/doctest.h>

#include <atomic>
#include <filesystem>
#include <string>
#include <thread>
#include <vector>

#include "device/program_cache.hpp"
#include "scratch.hpp"

using scfree::detail::ProgramCache;
using scfree::test::ScratchFolder;
namespace fs = std::filesystem;

namespace {

constexpr std::string_view binary("\177ELF\0\r\n\xff and more", 17);

}  // namespace

TEST_CASE_FIXTURE(ScratchFolder, "a program is found again under its own key, and no other") {
  const fs::path folder = path() / "not/yet/made";
  CHECK_FALSE(ProgramCache(folder).load("key"));
  CHECK(ProgramCache(folder).store("key", binary));
  CHECK(ProgramCache(folder).store("key\n", "another"));

  const ProgramCache cache(folder);
  CHECK(cache.load("key") == binary);
  CHECK(cache.load("key\n") == "another");
  CHECK_FALSE(cache.load("Key"));
}

TEST_CASE_FIXTURE(ScratchFolder, "an entry that is cut, changed or extended is a miss") {
  const ProgramCache cache(path());
  REQUIRE(cache.store("key", binary));
  const fs::path file = files().at(0);
  const std::string entry = read(file);
  for (std::size_t i = 0; i < entry.size(); ++i) {
    CAPTURE(i);
    write(file, entry.substr(0, i));
    CHECK_FALSE(cache.load("key"));
    std::string changed = entry;
    changed[i] ^= 1;
    write(file, changed);
    CHECK_FALSE(cache.load("key"));
  }
  write(file, entry + entry);
  CHECK_FALSE(cache.load("key"));

  CHECK(cache.store("key", binary));
  CHECK(cache.load("key") == binary);
  CHECK(files().size() == 1);
}

TEST_CASE_FIXTURE(ScratchFolder, "two keys that share a file name do not share a program") {
  const ProgramCache cache(path());
  REQUIRE(cache.store("one", binary));
  const fs::path file = files().at(0);
  fs::remove(file);
  REQUIRE(cache.store("two", binary));
  fs::rename(files().at(0), file);
  CHECK_FALSE(cache.load("one"));
}

// Permissions would not stop a test that runs as root.
TEST_CASE_FIXTURE(ScratchFolder, "what cannot be written is a miss, and leaves nothing behind") {
  SUBCASE("a file is in the folder's way") {
    write("file", "text");
    const ProgramCache cache(path() / "file/cache");
    CHECK_FALSE(cache.store("key", binary));
    CHECK_FALSE(cache.load("key"));
  }
  SUBCASE("a folder is in the entry's way") {
    const ProgramCache cache(path());
    REQUIRE(cache.store("key", binary));
    const fs::path file = files().at(0);
    fs::remove(file);
    fs::create_directory(file);
    CHECK_FALSE(cache.store("key", binary));
    CHECK_FALSE(cache.load("key"));
  }
  CHECK(files().size() == 1);
}

TEST_CASE_FIXTURE(ScratchFolder, "a cache without a folder keeps nothing") {
  const fs::path before = fs::current_path();
  fs::current_path(path());
  const ProgramCache cache({});
  CHECK_FALSE(cache.store("key", binary));
  CHECK_FALSE(cache.load("key"));
  fs::current_path(before);
  CHECK(files().empty());
}

TEST_CASE("/dev/null turns the cache off") { CHECK_FALSE(ProgramCache("/dev/null").enabled()); }

TEST_CASE_FIXTURE(ScratchFolder, "an entry that many write at once is always whole") {
  constexpr std::size_t size = 100'000;
  const ProgramCache cache(path());
  std::atomic<int> failures = 0;
  std::vector<std::jthread> writers;
  for (const char letter : {'a', 'b', 'c'}) {
    writers.emplace_back([&, letter] {
      for (int round = 0; round < 30; ++round) {
        const bool stored = cache.store("key", std::string(size, letter));
        const std::string found = cache.load("key").value_or("");
        if (!stored || found != std::string(size, found[0])) ++failures;
      }
    });
  }
  writers.clear();
  CHECK(failures == 0);
  CHECK(files().size() == 1);
}
