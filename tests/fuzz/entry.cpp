// What libFuzzer calls. One program serves every target; SCFREE_FUZZ_TARGET picks it.
#include <fmt/core.h>

#include <cstdint>
#include <cstdlib>

#include "targets.hpp"

namespace {

const scfree::fuzz::Target& chosen_target() {
  const char* const name = std::getenv("SCFREE_FUZZ_TARGET");
  for (const scfree::fuzz::Target& target : scfree::fuzz::targets()) {
    if (name != nullptr && target.name == name) return target;
  }
  fmt::print(stderr, "set SCFREE_FUZZ_TARGET to the name of a folder in tests/fuzz/seeds\n");
  std::_Exit(2);
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): the name is libFuzzer's.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t count) {
  static const scfree::fuzz::Target& target = chosen_target();
  target.accepts({reinterpret_cast<const char*>(bytes), count});
  return 0;
}
