#include "cli/whole_input.hpp"

#include <fmt/core.h>

#include <scfree/error.hpp>

namespace scfree::cli {

void WholeInputFlags::declare(Flags& flags, std::string_view formats,
                              const std::string& size_help) {
  flags.section("Input");
  flags.text("FILE", "", fmt::format("{}; without one, a generated example", formats), file);
  declare_encoding(flags);
  flags.number("--generate", 1, size_help, example_size);
  flags.choice("--precision", {"f32", "f64"}, "Default: f64", precision);
}

void WholeInputFlags::check() const {
  if (!file.empty() && example_size > 0) throw InputError("give a file or --generate, not both");
}

}  // namespace scfree::cli
