#include "cli/table_output.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>

#include "io/file/extension.hpp"
#include "io/table/table_messages.hpp"
#include "io/table/table_writer.hpp"
#include "io/text/escaping.hpp"
#include "model/model_file.hpp"

namespace scfree::cli {
namespace {

/// Lines up results for the delivered rows with the input's rows.
template <class T>
class RowWriter {
 public:
  RowWriter(const std::string& file, std::span<const std::string> names,
            const io::TableReader& table)
      : table_(&table),
        writer_(file, names, table.input_rows(), table.id_name()),
        width_(std::ssize(names)) {}

  /// Writes the input's rows up to the last of `values`.
  void append(std::span<const T> values) {
    if (table_->rows() == table_->input_rows() && table_->id_name().empty())
      return writer_.append(values);
    while (!values.empty()) values = values.subspan(append_some(values));
  }

  bool has_escaped_id() const { return has_escaped_id_; }

  void commit() {
    while (table_->rows() < table_->input_rows() && next_ < table_->input_rows()) append_some({});
    writer_.commit();
  }

 private:
  /// Returns how many of `values` it took.
  Index append_some(std::span<const T> values) {
    const Index most = std::max<Index>(1, (Index{1} << 16) / width_);
    std::vector<io::InputRow> rows(std::min(most, table_->input_rows() - next_));
    table_->list_rows(next_, rows);
    Index taken = 0;
    std::size_t count = 0;
    for (; count < rows.size() && (rows[count].is_dropped || taken < std::ssize(values)); ++count)
      taken += rows[count].is_dropped ? 0 : width_;
    has_escaped_id_ |= std::ranges::any_of(rows, io::needs_apostrophe, &io::InputRow::id);
    if (count == 0) throw InputError(std::string(io::file_changed));
    writer_.append(std::span(rows).first(count), values.first(taken));
    next_ += static_cast<Index>(count);
    return taken;
  }

  const io::TableReader* table_;
  io::TableWriter<T> writer_;
  Index width_;
  bool has_escaped_id_ = false;
  Index next_ = 0;  // Of the input's rows.
};

template <class T>
void write_rows(Driver& driver, const std::string& file, std::span<const std::string> names,
                const io::TableReader& table, const Array<T>& values) {
  std::optional<RowWriter<T>> writer;
  if (driver.leads()) writer.emplace(file, names, table);
  const Index piece = std::max<Index>(1, (Index{1} << 20) / values.columns());
  for (Index begin = 0; begin < values.rows(); begin += piece) {
    driver.console().progress("writing", begin, values.rows());
    const std::vector<T> rows = values.gather({begin, std::min(begin + piece, values.rows())});
    if (writer) writer->append(rows);
  }
  if (writer) writer->commit();
  if (writer && writer->has_escaped_id() && io::extension_of(file) != ".npy") {
    driver.console().note(file +
                          ": ids that start with =, +, - or @ have an apostrophe in front, or a "
                          "spreadsheet would run them; take it off before a join");
  }
}

}  // namespace

void TableSolverFlags::declare(Flags& flags, const std::string& picture) {
  flags.text("--save", "MODEL.json", "Write the model, for scfree apply", save);
  SolverFlags::declare(flags, picture);
}

void TableSolverFlags::check(const std::vector<std::string>& inputs,
                             std::vector<std::string> tables,
                             const std::string& scores_plot) const {
  tables.insert(tables.end(), {save, scores_plot});
  check_outputs(inputs, tables, [&](const std::string& file) {
    if (file == save) return check_output(file, "--save", ".json");
    if (file == scores_plot) return check_output(file, "--scores-plot", ".svg");
    io::check_table_output(file);
  });
}

void TableSolverFlags::write_model(const Driver& driver, const model::Model& model) const {
  if (!save.empty() && driver.leads()) model::save(save, model);
}

void write_labels(Driver& driver, const std::string& file, const io::TableReader& table,
                  const Array<int>& labels) {
  write_rows(driver, file, std::array{std::string("label")}, table, labels);
}

template <class T>
void write_scores(Driver& driver, const std::string& file, const io::TableReader& table,
                  const Array<T>& scores) {
  write_rows(driver, file, component_names(scores.columns()), table, scores);
}

template void write_scores(Driver&, const std::string&, const io::TableReader&,
                           const Array<float>&);
template void write_scores(Driver&, const std::string&, const io::TableReader&,
                           const Array<double>&);

std::vector<std::string> component_names(Index count) {
  std::vector<std::string> names(count);
  for (Index c = 0; c < count; ++c) names[c] = fmt::format("PC{}", c + 1);
  return names;
}

}  // namespace scfree::cli
