#include "cli/table_input.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <system_error>

#include <scfree/error.hpp>

#include "io/generated_table.hpp"
#include "io/table_writer.hpp"

namespace scfree::cli {
namespace {

constexpr const char* example_size = "1000000x3";

bool same_file(const std::string& a, const std::string& b) {
  namespace fs = std::filesystem;
  if (a.empty() || b.empty()) return false;
  std::error_code ignored;
  return fs::equivalent(a, b, ignored) || fs::weakly_canonical(fs::absolute(a), ignored) ==
                                              fs::weakly_canonical(fs::absolute(b), ignored);
}

}  // namespace

void TableFlags::declare(Flags& flags) {
  flags.section("Input");
  flags.text("FILE", "", "Delimited text, .npy or raw floats; without one, a generated example",
             file);
  flags.text("--columns", "LIST", "Columns to use, by number from 1 (1-4,7) or by name", columns);
  flags.text("--raw", "f32:N|f64:N", "The file is bare floats, N a row", raw);
  flags.choice("--missing", {"error", "drop"},
               "Fail at a row with an empty cell (the default), or skip it", missing);
  flags.text("--generate", "ROWSxCOLUMNS",
             fmt::format("The generated example's size (default: {})", example_size), generate);
  flags.choice("--precision", {"f32", "f64"},
               "Default: f32 for float32 files and the example, else f64", precision);
}

void TableFlags::check() const {
  if (!file.empty() && !generate.empty()) throw InputError("give a file or --generate, not both");
  if (file.empty() && !columns.empty()) throw InputError("--columns needs a file");
  if (file.empty() && !raw.empty()) throw InputError("--raw needs a file");
}

std::unique_ptr<io::TableReader> TableFlags::open(Driver& driver) const {
  std::unique_ptr<io::TableReader> table = driver.reading([&] {
    if (file.empty()) {
      return io::generate_table(generate.empty() ? example_size : generate, driver.threads());
    }
    return io::open_table(file == "-" ? "/dev/stdin" : file,
                          {columns, raw, missing == "drop", driver.threads()});
  });
  driver.console().notes(table->notes());
  return table;
}

void check_table_outputs(std::span<const std::string> inputs,
                         std::span<const std::string> outputs) {
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const std::string& output = outputs[i];
    if (output.empty()) continue;
    io::check_table_output(output);
    for (const std::string& input : inputs) {
      if (!same_file(input, output)) continue;
      throw InputError(fmt::format("{}: is an input; write the result to another file", output));
    }
    for (const std::string& other : outputs.first(i)) {
      if (!same_file(other, output)) continue;
      throw InputError(fmt::format("{}: is named for two outputs; give each its own", output));
    }
  }
}

}  // namespace scfree::cli
