// What the drivers that work on a table share: its file or a generated example, and tables out.
#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <scfree/array.hpp>

#include "cli/command.hpp"
#include "cli/driver.hpp"
#include "cli/input.hpp"
#include "io/table_reader.hpp"
#include "io/table_writer.hpp"

namespace scfree::cli {

struct TableFlags : InputFlags {
  std::string columns;
  std::string exclude;
  std::string dataset;
  std::string raw;
  std::string missing = "error";

  void declare(Flags& flags);
  /// Declares all but the example and the precision.
  void declare_file(Flags& flags, const std::string& help);
  /// Throws `InputError` for flags that contradict each other.
  void check() const;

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

/// Has the leading rank write `values` in the order of their rows, a piece at a time.
template <class T>
void write_array(Driver& driver, const std::string& file, std::span<const std::string> names,
                 const Array<T>& values) {
  std::optional<io::TableWriter<T>> writer;
  if (driver.leads()) writer.emplace(file, names, values.rows());
  const Index piece = std::max<Index>(1, (Index{1} << 20) / values.columns());
  for (Index begin = 0; begin < values.rows(); begin += piece) {
    driver.console().progress("writing", begin, values.rows());
    const std::vector<T> rows = values.gather({begin, std::min(begin + piece, values.rows())});
    if (writer) writer->append(rows);
  }
  if (writer) writer->commit();
}

/// `values` as a list of rows of `width`, for JSON.
template <class T>
std::vector<std::vector<double>> rows_of(std::span<const T> values, Index width) {
  std::vector<std::vector<double>> rows;
  for (auto row = values.begin(); row != values.end(); row += width)
    rows.emplace_back(row, row + width);
  return rows;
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
