#include "cli/whole_input.hpp"

#include <fmt/core.h>

#include <algorithm>

#include <scfree/error.hpp>

#include "io/atomic_file.hpp"
#include "io/extension.hpp"

namespace scfree::cli {

void WholeInputFlags::declare(Flags& flags, std::string_view formats,
                              const std::string& size_help) {
  flags.section("Input");
  flags.text("FILE", "", fmt::format("{}; without one, a generated example", formats), file);
  flags.number("--generate", 1, size_help, example_size);
  flags.choice("--precision", {"f32", "f64"}, "Default: f64", precision);
}

void WholeInputFlags::check() const {
  if (!file.empty() && example_size > 0) throw InputError("give a file or --generate, not both");
}

void check_result_file(const std::string& file, std::string_view extension) {
  if (io::extension_of(file) != extension)
    throw InputError(fmt::format("{}: the name for -o must end in {}", file, extension));
  io::AtomicFile::check_writable(file);
}

void Phase::run(const std::function<void()>& step) {
  const double compiled_before = driver_->runtime().report().compile_seconds;
  double elapsed = 0;
  driver_->solving([&] {
    const Stopwatch stopwatch(elapsed);
    step();
  });
  const double compiling = driver_->runtime().report().compile_seconds - compiled_before;
  seconds_ += std::max(0.0, elapsed - compiling);
}

}  // namespace scfree::cli
