// The input of the drivers that work on a table: its files, or a generated example.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include <scfree/array.hpp>

#include "cli/command.hpp"
#include "cli/driver.hpp"
#include "cli/input.hpp"
#include "io/table/table_reader.hpp"

namespace scfree::cli {

struct TableFlags : InputFlags {
  std::vector<std::string> more_files;  ///< With the same columns as `file`.
  std::string missing = "error";
  io::TableOptions options;

  void declare(Flags& flags);
  /// Declares the files, and `--id`.
  void declare_files(Flags& flags, const std::string& if_none);
  /// Declares what picks the columns and rows, and settles how they are read.
  void declare_reading(Flags& flags);
  /// Throws `InputError` for flags that contradict each other.
  void check() const;

  std::vector<std::string> files() const;
  /// Opens the table, and shows its notes.
  std::unique_ptr<io::TableReader> open(Driver& driver) const;
};

/// `table` as a spread array, which reads it straight into memory that devices can use, or streams
/// it. The table must outlive the array.
template <class T>
Array<T> read_array(Driver& driver, const io::TableReader& table) {
  return driver.reading([&] {
    return Array<T>::spread(
        driver.runtime(), table.rows(), std::ssize(table.column_names()),
        [&table](Range rows, std::span<T> values) { table.read(rows.begin, values); });
  });
}

/// What is known of a table once it is open.
struct TableShape {
  Index rows = 0;
  std::vector<std::string> names;
  bool f32 = false;

  Index width() const { return std::ssize(names); }
  /// "150 rows × 4 columns in f64".
  std::string describe() const;
  /// The start of a driver's JSON.
  Json json() const;
};

/// Opens the table that `flags` name, and calls `solve(T{}, table, shape)` with its precision.
template <class Solve>
void with_table(Driver& driver, const TableFlags& flags, const Solve& solve) {
  const std::unique_ptr<io::TableReader> table = flags.open(driver);
  const TableShape shape{table->rows(), table->column_names(), flags.wants_f32(table->holds_f32())};
  shape.f32 ? solve(float{}, *table, shape) : solve(double{}, *table, shape);
}

}  // namespace scfree::cli
