// The input of the drivers that read a table: a file, or a generated example.
#pragma once

#include <memory>
#include <span>
#include <string>

#include <scfree/array.hpp>

#include "cli/command.hpp"
#include "cli/driver.hpp"
#include "io/table_reader.hpp"

namespace scfree::cli {

struct TableFlags {
  std::string file;
  std::string columns;
  std::string raw;
  std::string missing = "error";
  std::string generate;
  std::string precision;

  void declare(Flags& flags);
  /// Throws `InputError` for flags that contradict each other.
  void check() const;

  /// Opens the table, and shows its notes.
  std::unique_ptr<io::TableReader> open(Driver& driver) const;
  bool wants_f32(const io::TableReader& table) const {
    return precision.empty() ? table.holds_f32() : precision == "f32";
  }
};

/// Reads `table` straight into memory that the runtime's devices can use.
template <class T>
Array<T> read_array(Driver& driver, io::TableReader& table) {
  return driver.reading([&] {
    Array<T> values(driver.runtime(), table.rows(), std::ssize(table.column_names()));
    table.read(values.write());
    return values;
  });
}

/// Throws `InputError` unless each of `outputs` can be written as a table without replacing an
/// input or another output. Empty names stand for files that were not asked for.
void check_table_outputs(std::span<const std::string> inputs, std::span<const std::string> outputs);

}  // namespace scfree::cli
