#include "cli/input.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include <scfree/array.hpp>
#include <scfree/error.hpp>

namespace scfree::cli {
namespace {

/// Each rank would otherwise take its part from a file of its own.
void check_same_file(Runtime& runtime, const std::string& file) {
  const auto own = [&](Range /*rank*/, std::span<std::size_t> digest) {
    std::ranges::fill(digest, std::hash<std::string>{}(file));
  };
  const std::vector digests =
      Array<std::size_t>::spread(runtime, runtime.cluster().size(), 1, own).gather();
  if (std::ranges::min(digests) == std::ranges::max(digests)) return;
  throw InputError(
      "the ranks were given different files; to run each by itself, set SCFREE_CLUSTER=alone");
}

}  // namespace

void InputFlags::declare_example(Flags& flags, const std::string& size_name,
                                 std::string_view example_size) {
  flags.text("--generate", size_name,
             fmt::format("The generated example's size (default: {})", example_size), generate);
  flags.choice("--precision", {"f32", "f64"},
               "Default: f32 for float32 files and the example, else f64", precision);
}

void InputFlags::declare_encoding(Flags& flags) {
  flags.text("--encoding", "NAME", "Of text with no byte-order mark (default: utf-8)", encoding);
}

void InputFlags::check() const {
  if (!file.empty() && !generate.empty()) throw InputError("give a file or --generate, not both");
}

std::string title_of(const InputFlags& flags) {
  if (flags.file == "-") return "standard input";
  return flags.file.empty() ? "generated example"
                            : std::filesystem::path(flags.file).filename().string();
}

std::string input_path(Driver& driver, const std::string& file) {
  if (driver.runtime().cluster().size() > 1) {
    if (file == "-") throw InputError("only one rank would get standard input; name a file");
    check_same_file(driver.runtime(), file);
  }
  return file == "-" ? "/dev/stdin" : file;
}

}  // namespace scfree::cli
