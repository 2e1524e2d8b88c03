// scfree pca
#include <fmt/format.h>

#include <limits>
#include <memory>
#include <nlohmann/json.hpp>

#include <scfree/error.hpp>

#include "cli/command.hpp"
#include "cli/driver.hpp"
#include "cli/layout.hpp"
#include "cli/pictures.hpp"
#include "cli/table_output.hpp"
#include "model/model_file.hpp"
#include "solvers/pca/pca.hpp"

namespace scfree::cli {
namespace {

struct PcaFlags {
  pca::Settings settings;
  std::string scores;
  std::string scores_plot;
  TableFlags table;
  TableSolverFlags driver;

  void declare(Flags& flags) {
    flags.option("-k,--components", "N|SHARE",
                 "How many to keep, or as many as explain a share such as 0.95 (default: all)",
                 [this](const std::string& given) { set_components(given); });
    flags.toggle("--standardize", "Scale each column to variance 1 first", settings.standardize);
    table.declare(flags);
    flags.section("Output");
    flags.text("-o,--scores,--output", "OUT", "Write each row's coordinates as .csv or .npy",
               scores);
    flags.text("--scores-plot", "FILE.svg", "Draw the rows on the first two components",
               scores_plot);
    driver.declare(flags, "Draw each component's share of the variance");
  }

  void set_components(const std::string& given) {
    const std::vector<double> numbers = numbers_between_commas(given);
    const double value = numbers.size() == 1 ? numbers.front() : 0;
    const bool is_count = given.find_first_not_of("0123456789") == given.npos &&
                          value <= std::numeric_limits<int>::max();
    if (value <= 0 || (value >= 1 && !is_count)) {
      throw InputError(fmt::format(
          "-k/--components must be a whole number from 1, or a share between 0 and 1, not \"{}\"",
          given));
    }
    settings.components = static_cast<int>(value);
    settings.share = value < 1 ? value : 0;
  }
};

std::string summary_of(const pca::Analysis& analysis, const TableShape& shape, bool standardized) {
  const std::vector<std::string> names = component_names(std::ssize(analysis.eigenvalues));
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

template <class T>
void solve(Driver& driver, const PcaFlags& flags, const io::TableReader& table,
           const TableShape& shape) {
  pca::check_shape(shape.rows, shape.width(), flags.settings);
  const Array<T> points = read_array<T>(driver, table);
  if (!flags.settings.standardize) note_unequal_scales(driver, points, shape);

  driver.console().status("analysing");
  const pca::Analysis analysis =
      driver.solving([&] { return pca::analyse(driver.runtime(), points, flags.settings); });

  const model::Model model{shape.names, shape.f32, std::nullopt, analysis};
  flags.driver.write_model(driver, model);
  if (!flags.scores.empty()) {
    driver.console().status("projecting");
    write_scores(driver, flags.scores, table,
                 driver.solving([&] { return pca::project(driver.runtime(), points, analysis); }));
  }
  if (!flags.driver.plot.empty())
    driver.write_plot([&] { return draw_analysis(title_of(flags.table), shape, analysis); });
  if (!flags.scores_plot.empty()) {
    const Sample sample = sample_of(points, flags.table, shape);
    driver.write_picture(flags.scores_plot, [&] { return draw_scores(sample, analysis); });
  }
  Json json = shape.json();
  model::add_to_json(json, model);
  driver.report(std::move(json), summary_of(analysis, shape, flags.settings.standardize));
}

void run(const PcaFlags& flags) {
  flags.table.check();
  flags.driver.check(flags.table.files(), {flags.scores}, flags.scores_plot);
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
