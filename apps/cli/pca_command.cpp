// scfree pca
#include <fmt/format.h>

#include <array>
#include <memory>
#include <nlohmann/json.hpp>

#include "cli/command.hpp"
#include "cli/driver.hpp"
#include "cli/layout.hpp"
#include "cli/pictures.hpp"
#include "cli/table_input.hpp"
#include "pca/pca.hpp"

namespace scfree::cli {
namespace {

struct PcaFlags {
  pca::Settings settings;
  std::string scores;
  TableFlags table;
  SolverFlags driver;

  void declare(Flags& flags) {
    flags.number("-k,--components", 1, "How many to keep (default: one for each column)",
                 settings.components);
    flags.toggle("--standardize", "Scale each column to variance 1 first", settings.standardize);
    table.declare(flags);
    flags.section("Output");
    flags.text("-o,--scores,--output", "OUT", "Write each row's coordinates as .csv or .npy",
               scores);
    driver.declare(flags, "Draw each component's share of the variance");
  }
};

std::vector<std::string> component_names(const pca::Analysis& analysis) {
  std::vector<std::string> names(analysis.eigenvalues.size());
  for (std::size_t c = 0; c < names.size(); ++c) names[c] = fmt::format("PC{}", c + 1);
  return names;
}

std::string summary_of(const pca::Analysis& analysis, const TableShape& shape, bool standardized) {
  const std::vector<std::string> names = component_names(analysis);
  std::vector<Line> lead{{"component", "eigenvalue", "share", "total"}};
  double total = 0;
  for (std::size_t c = 0; c < names.size(); ++c) {
    total += analysis.explained_ratio[c];
    lead.push_back({names[c], fmt::format("{:.6g}", analysis.eigenvalues[c]),
                    fmt::format("{:.1f}%", 100 * analysis.explained_ratio[c]),
                    fmt::format("{:.1f}%", 100 * total)});
  }
  const auto loading = [&](std::size_t i) { return fmt::format("{:.4f}", analysis.components[i]); };
  return fmt::format("{} of {}{}\n\n{}", counted(std::ssize(names), "principal component"),
                     shape.describe(), standardized ? ", standardized" : "",
                     tabulate_part(lead, shape.names, loading, "--json has every component whole"));
}

Json json_of(const pca::Analysis& analysis, const TableShape& shape) {
  Json json = shape.json();
  json["mean"] = analysis.mean;
  json["scale"] = analysis.deviations;
  json["eigenvalues"] = analysis.eigenvalues;
  json["explained_ratio"] = analysis.explained_ratio;
  json["components"] = rows_of<double>(analysis.components, shape.width());
  return json;
}

template <class T>
void solve(Driver& driver, const PcaFlags& flags, const io::TableReader& table,
           const TableShape& shape) {
  pca::check_shape(shape.rows, shape.width(), flags.settings);
  const Array<T> points = read_array<T>(driver, table);

  driver.console().status("analysing");
  const pca::Analysis analysis =
      driver.solving([&] { return pca::analyse(driver.runtime(), points, flags.settings); });

  if (!flags.scores.empty()) {
    driver.console().status("projecting");
    write_array(driver, flags.scores, component_names(analysis),
                driver.solving([&] { return pca::project(driver.runtime(), points, analysis); }));
  }
  if (!flags.driver.plot.empty())
    driver.write_plot([&] { return draw_analysis(title_of(flags.table), shape, analysis); });
  driver.report(json_of(analysis, shape), summary_of(analysis, shape, flags.settings.standardize));
}

void run(const PcaFlags& flags) {
  flags.table.check();
  flags.driver.check_outputs(std::array{flags.table.file}, std::array{flags.scores});
  Driver driver(flags.driver);
  with_table(driver, flags.table, [&]<class T>(T /*precision*/, const auto&... opened) {
    solve<T>(driver, flags, opened...);
  });
}

}  // namespace

Command pca_command() {
  const auto values = std::make_shared<PcaFlags>();
  return {"pca", "Find the principal components of a table",
          "points.csv --components 2 --scores scores.csv --plot scree.svg",
          [values](Flags& flags) { values->declare(flags); }, [values] { run(*values); }};
}

}  // namespace scfree::cli
