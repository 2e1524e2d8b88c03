#include "cli/table_input.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include <scfree/error.hpp>

#include "cli/layout.hpp"
#include "io/generated_table.hpp"

namespace scfree::cli {
namespace {

constexpr const char* example_size = "1000000x3";

/// Each rank counts its own share of a file's blocks.
std::vector<Index> count_on_all_ranks(Runtime& runtime, Index blocks,
                                      const io::CountBlocks& count) {
  const auto count_some = [&](Range some, std::span<Index> counts) { count(some.begin, counts); };
  return Array<Index>::spread(runtime, blocks, 1, count_some).gather();
}

}  // namespace

void TableFlags::declare(Flags& flags) {
  declare_file(flags, "Delimited text, .npy or raw floats");
  declare_example(flags, "ROWSxCOLUMNS", example_size);
}

void TableFlags::declare_file(Flags& flags, const std::string& help) {
  flags.section("Input");
  flags.text("FILE", "", help + "; without one, a generated example", file);
  flags.text("--columns", "LIST", "Columns to use, by number from 1 (1-4,7) or by name", columns);
  flags.text("--exclude", "LIST", "Columns to leave out", exclude);
  flags.text("--dataset", "NAME", "The array to read, in a file of several", dataset);
  declare_encoding(flags);
  flags.text("--raw", "f32:N|f64:N", "The file is bare floats, N a row", raw);
  flags.choice("--missing", {"error", "drop"},
               "Fail at a row with an empty cell (the default), or skip it", missing);
}

void TableFlags::check() const {
  InputFlags::check();
  if (file.empty() && !columns.empty()) throw InputError("--columns needs a file");
  if (file.empty() && !raw.empty()) throw InputError("--raw needs a file");
}

std::unique_ptr<io::TableReader> TableFlags::open(Driver& driver) const {
  io::TableOptions options{columns, raw, missing == "drop", driver.threads()};
  options.exclude = exclude;
  options.dataset = dataset;
  options.text.encoding = encoding;
  const std::string path = input_path(driver, file);
  if (driver.runtime().cluster().size() > 1)
    options.share_counting = std::bind_front(count_on_all_ranks, std::ref(driver.runtime()));
  std::unique_ptr<io::TableReader> table = driver.reading([&] {
    return file.empty() ? io::generate_table(generate.empty() ? example_size : generate)
                        : io::open_table(path, options);
  });
  driver.console().notes(table->notes());
  return table;
}

std::string TableShape::describe() const {
  return fmt::format("{} × {} in {}", counted(rows, "row"), counted(width(), "column"),
                     f32 ? "f32" : "f64");
}

Json TableShape::json() const {
  return {{"rows", rows}, {"columns", names}, {"precision", f32 ? "f32" : "f64"}};
}

}  // namespace scfree::cli
