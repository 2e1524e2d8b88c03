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

char separator_from(const std::string& given) {
  if (given == "tab" || given == "\\t") return '\t';
  if (given == "space") return ' ';
  const std::string_view allowed = ",;|:\t ~^!&*/@\\\x01\x1f";
  if (given.size() == 1 && allowed.find(given.front()) != allowed.npos) return given.front();
  throw InputError(
      fmt::format("--separator must be tab, space, or one character that is no part of a number, "
                  "such as ; or |, not \"{}\"",
                  given));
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
  flags.text("--encoding", "NAME", "Of text with no byte-order mark (default: utf-8)",
             text.encoding);
}

void InputFlags::declare_delimited(Flags& flags) {
  flags.section("Delimited text (by default each is found from the file)");
  declare_encoding(flags);
  declare_layout(flags);
}

void InputFlags::declare_layout(Flags& flags) {
  flags.yes_or_no("--header", "Whether a line of names is above the rows", text.has_header);
  flags.number("--skip", 0, "Lines to skip at the top", text.skipped_lines);
  flags.number("--footer", 0, "Lines to skip at the bottom, such as totals", text.footer_lines);
  flags.option("--separator", "C", "The character between cells; or tab, or space",
               [this](const std::string& given) { text.separator = separator_from(given); });
  flags.option("--decimal", ".|,", "The decimal mark; the other groups thousands",
               [this](const std::string& given) {
                 if (given != "." && given != ",")
                   throw InputError(fmt::format("--decimal must be . or , and not \"{}\"", given));
                 text.decimal_mark = given.front();
               });
  flags.yes_or_no("--comments", "Whether a line that starts with # is a comment",
                  text.has_comments);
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
  return input_paths(driver, {file}).front();
}

std::vector<std::string> input_paths(Driver& driver, std::vector<std::string> files) {
  if (driver.runtime().cluster().size() > 1) {
    if (std::ranges::count(files, "-") > 0)
      throw InputError("only one rank would get standard input; name a file");
    check_same_file(driver.runtime(), fmt::format("{}", fmt::join(files, "\n")));
  }
  std::ranges::replace(files, std::string("-"), std::string("/dev/stdin"));
  return files;
}

}  // namespace scfree::cli
