#include "cli/table_input.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include <scfree/error.hpp>

#include "cli/layout.hpp"
#include "io/table/generated_table.hpp"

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
  declare_files(flags, "; without one, a generated example");
  declare_example(flags, "ROWSxCOLUMNS", example_size);
  declare_reading(flags);
}

void TableFlags::declare_files(Flags& flags, const std::string& if_none) {
  flags.section("Input");
  flags.text("FILE", "", "Delimited text, Parquet, HDF5, .npy, .npz or raw floats" + if_none, file);
  flags.list("MORE", "Further files with the same columns", more_files);
  flags.text("--id", "COLUMN", "Is no data, and is copied beside each row's result", options.id);
}

void TableFlags::declare_reading(Flags& flags) {
  flags.text("--columns", "LIST", "Columns to use, by number from 1 (1-4,7) or by name",
             options.columns);
  flags.text("--exclude", "LIST", "Columns to leave out", options.exclude);
  flags.choice("--missing", {"error", "drop"},
               "Fail at a row with an empty cell (the default), or skip it", missing);
  flags.text("--dataset", "NAME", "The array to read, in a file of several", options.dataset);
  flags.text("--raw", "f32:N|f64:N", "The file is bare floats, N a row", options.raw);
  declare_delimited(flags);
}

void TableFlags::check() const {
  InputFlags::check();
  const auto need_file = [&](std::string_view flag, const std::string& value) {
    if (file.empty() && !value.empty()) throw InputError(fmt::format("{} needs a file", flag));
  };
  need_file("--columns", options.columns);
  need_file("--exclude", options.exclude);
  need_file("--id", options.id);
  need_file("--dataset", options.dataset);
  need_file("--raw", options.raw);
}

std::vector<std::string> TableFlags::files() const {
  std::vector<std::string> all{file};
  all.insert(all.end(), more_files.begin(), more_files.end());
  return all;
}

std::unique_ptr<io::TableReader> TableFlags::open(Driver& driver) const {
  io::TableOptions chosen = options;
  chosen.text = text;
  chosen.drop_missing = missing == "drop";
  chosen.threads = driver.threads();
  if (driver.runtime().cluster().size() > 1)
    chosen.share_counting = std::bind_front(count_on_all_ranks, std::ref(driver.runtime()));
  const std::vector<std::string> paths = input_paths(driver, files());
  std::unique_ptr<io::TableReader> table = driver.reading([&] {
    return file.empty() ? io::generate_table(generate.empty() ? example_size : generate)
                        : io::open_shards(paths, chosen);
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
