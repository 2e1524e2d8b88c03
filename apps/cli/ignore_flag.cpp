#include "cli/ignore_flag.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <scfree/error.hpp>

namespace scfree::cli {

void IgnoreFlag::declare(Flags& flags, const std::vector<std::string>& names) {
  const std::string listed = fmt::format("{}", fmt::join(names, ", "));
  flags.repeated("--ignore", "WHAT[,...]", "Run without these parts of the file: " + listed,
                 [this, names, listed](const std::string& list) {
                   for (const std::string& name : split_at_commas(list)) {
                     if (std::ranges::count(names, name) == 0)
                       throw InputError(fmt::format("--ignore takes {}, not \"{}\"", listed, name));
                     given_.push_back(name);
                   }
                 });
}

bool IgnoreFlag::has(std::string_view name) const { return std::ranges::count(given_, name) > 0; }

void IgnoreFlag::check(const std::string& file, std::span<const io::Omission> omissions,
                       std::string_view limit) const {
  std::vector<std::string> names;
  std::vector<std::string> things;
  for (const auto& [name, what] : omissions) {
    if (has(name)) continue;
    if (std::ranges::count(names, name) == 0) names.push_back(name);
    things.push_back(what);
  }
  if (names.empty()) return;
  throw InputError(fmt::format("{}: the file has {}, but {}; to run all the same, pass --ignore {}",
                               file, fmt::join(things, " and "), limit, fmt::join(names, ",")));
}

}  // namespace scfree::cli
