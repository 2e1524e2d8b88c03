// scfree apply
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <memory>
#include <nlohmann/json.hpp>

#include <scfree/error.hpp>

#include "cli/command.hpp"
#include "cli/driver.hpp"
#include "cli/layout.hpp"
#include "cli/table_output.hpp"
#include "model/model_file.hpp"

namespace scfree::cli {
namespace {

struct ApplyFlags {
  std::string model;
  std::string output;
  TableFlags table;
  SolverFlags driver;

  void declare(Flags& flags) {
    flags.section("Input");
    flags.text("MODEL", "", "What --save of kmeans, em or pca wrote", model);
    table.declare_files(flags, "");
    table.declare_reading(flags);
    flags.section("Output");
    flags.text("-o,--output", "OUT", "Write each row's label or scores as .csv or .npy", output);
    driver.declare(flags, "");
  }

  void check() const {
    if (table.file.empty() || output.empty())
      throw InputError(
          "name a model, a table and an output, as in: scfree apply model.json new.csv -o "
          "labels.csv");
    std::vector<std::string> inputs = table.files();
    inputs.push_back(model);
    driver.check_outputs(inputs, std::array{output});
  }
};

template <class T>
void apply(Driver& driver, const std::string& output, const model::Model& model,
           const io::TableReader& table) {
  Runtime& runtime = driver.runtime();
  Array<T> points = read_array<T>(driver, table);
  driver.console().status("applying");
  if (const auto* analysis = std::get_if<pca::Analysis>(&model.fitted))
    return write_scores(driver, output, table,
                        driver.solving([&] { return pca::project(runtime, points, *analysis); }));
  write_labels(driver, output, table, driver.solving([&] {
    if (model.scaling) points = model::standardize(runtime, points, *model.scaling);
    return model::label(runtime, points, model);
  }));
}

void run(ApplyFlags flags) {
  flags.check();
  Driver driver(flags.driver);
  const model::Model model = model::load(input_path(driver, flags.model));
  if (flags.table.options.columns.empty()) flags.table.options.names = model.columns;
  flags.table.options.may_drop_all = true;
  const std::unique_ptr<io::TableReader> table = flags.table.open(driver);
  const TableShape shape{table->rows(), table->column_names(), model.f32};
  if (shape.names.size() != model.columns.size()) {
    throw InputError(
        fmt::format("{}: the model needs {}, but --columns, --exclude and --id leave {}",
                    flags.table.file, counted(std::ssize(model.columns), "column"), shape.width()));
  }
  if (shape.names != model.columns && std::ranges::is_permutation(shape.names, model.columns) &&
      !shape.names.front().starts_with("column ")) {
    throw InputError(
        fmt::format("--columns has the model's columns in another order than {}; leave it out to "
                    "match them by name",
                    fmt::join(model.columns, ",")));
  }
  model.f32 ? apply<float>(driver, flags.output, model, *table)
            : apply<double>(driver, flags.output, model, *table);

  Json json = shape.json();
  json["model"] = model::kind_of(model);
  driver.report(std::move(json), fmt::format("applied the {} model to {}\n", model::kind_of(model),
                                             shape.describe()));
}

}  // namespace

Command apply_command() {
  const auto values = std::make_shared<ApplyFlags>();
  return {"apply", "Label or score new rows with a saved model",
          "model.json points.csv -o labels.csv", [values](Flags& flags) { values->declare(flags); },
          [values] { run(*values); }};
}

}  // namespace scfree::cli
