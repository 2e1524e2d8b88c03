// scfree em
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <nlohmann/json.hpp>

#include <scfree/error.hpp>

#include "cli/command.hpp"
#include "cli/driver.hpp"
#include "cli/layout.hpp"
#include "cli/pictures.hpp"
#include "cli/table_input.hpp"
#include "em/em.hpp"
#include "io/generated_table.hpp"

namespace scfree::cli {
namespace {

struct EmFlags {
  em::Settings settings{.components = 0};
  std::string covariance = "full";
  std::string labels;
  TableFlags table;
  SolverFlags driver;

  void declare(Flags& flags) {
    flags.number("-k,--components", 1, "How many Gaussians to fit", settings.components);
    flags.choice("--covariance", {"full", "diag"}, "Whole matrices (the default), or diagonal ones",
                 covariance);
    flags.number("--regularization", 0.0, "Added to each variance", settings.regularization);
    flags.number<std::uint64_t>("--seed", 0, "Seeds the k-means that it starts from",
                                settings.seed);
    flags.number("--restarts", 1, "Runs to keep the best of", settings.restarts);
    flags.number("--max-iterations", 0, "The most iterations a run", settings.max_iterations);
    flags.number("--tolerance", 0.0, "Stop at this change of the mean log-likelihood",
                 settings.tolerance);
    table.declare(flags);
    flags.section("Output");
    flags.text("-o,--labels,--output", "OUT",
               "Write each row's likeliest component as .csv or .npy", labels);
    driver.declare(flags, "Draw the components as ellipses");
  }

  void check() const {
    table.check();
    if (settings.components == 0 && !table.file.empty())
      throw InputError("say how many Gaussians to fit, as in -k 3");
    driver.check_outputs(std::array{table.file}, std::array{labels});
  }
};

void show_progress(Console& console, const em::Progress& progress, int restarts) {
  const bool starting = progress.stage == em::Progress::Stage::starting;
  console.progress(stage_of_run(starting ? "k-means" : "iterating", progress.restart, restarts),
                   progress.done, progress.limit,
                   starting ? "" : fmt::format("log-likelihood {:.7g}", progress.log_likelihood));
}

std::string summary_of(const em::Fit& fit, const TableShape& shape) {
  const em::Mixture& mixture = fit.mixture;
  const bool full = mixture.covariance == em::Covariance::full;
  std::vector<Line> lead{{"component", "weight"}};
  for (const double weight : mixture.weights)
    lead.push_back({std::to_string(lead.size() - 1), fmt::format("{:.4f}", weight)});
  const auto mean_and_deviation = [&](std::size_t i) {
    const std::size_t width = shape.names.size();
    const double deviation = std::sqrt(mixture.covariances[full ? i * width + i % width : i]);
    return fmt::format("{} ± {:.3g}", coordinate(mixture.means[i], deviation), deviation);
  };
  return fmt::format(
      "{} with {} covariance of {}\n{} after {}, log-likelihood {:.9g}\n\n{}",
      counted(mixture.components(), "Gaussian"), full ? "full" : "diagonal", shape.describe(),
      fit.converged ? "converged" : "stopped", counted(fit.iterations, "iteration"),
      fit.log_likelihood,
      tabulate_part(lead, shape.names, mean_and_deviation, "--json has every component whole"));
}

Json json_of(const em::Fit& fit, const TableShape& shape) {
  const em::Mixture& mixture = fit.mixture;
  const Index width = shape.width();
  Json covariances = Json::array();
  if (mixture.covariance == em::Covariance::full) {
    for (const std::vector<double>& matrix : rows_of<double>(mixture.covariances, width * width))
      covariances.push_back(rows_of<double>(matrix, width));
  } else {
    covariances = rows_of<double>(mixture.covariances, width);
  }
  Json json = shape.json();
  json["log_likelihood"] = fit.log_likelihood;
  json["weights"] = mixture.weights;
  json["means"] = rows_of<double>(mixture.means, width);
  json["covariances"] = std::move(covariances);
  json["iterations"] = fit.iterations;
  json["converged"] = fit.converged;
  return json;
}

template <class T>
void solve(Driver& driver, const EmFlags& flags, const io::TableReader& table,
           const TableShape& shape) {
  em::Settings settings = flags.settings;
  if (settings.components == 0) settings.components = io::generated_blobs;
  if (flags.covariance == "diag") settings.covariance = em::Covariance::diagonal;
  settings.on_progress = [&](const em::Progress& progress) {
    show_progress(driver.console(), progress, settings.restarts);
  };
  em::check_shape(shape.rows, shape.width(), settings);

  const Array<T> points = read_array<T>(driver, table);

  driver.console().status("starting");
  const em::Fit fit = driver.solving([&] { return em::fit(driver.runtime(), points, settings); });

  if (!flags.labels.empty()) {
    driver.console().status("labelling");
    write_array(driver, flags.labels, std::array{std::string("label")},
                driver.solving([&] { return em::label(driver.runtime(), points, fit.mixture); }));
  }
  if (!flags.driver.plot.empty()) {
    const Sample sample = sample_of(points, flags.table, shape);
    driver.write_plot([&] { return draw_mixture(sample, fit.mixture); });
  }
  const auto is_empty = [&](double weight) {
    return weight * static_cast<double>(shape.rows) < 1e-6;
  };
  if (const Index empty = std::ranges::count_if(fit.mixture.weights, is_empty); empty > 0)
    driver.console().note(
        fmt::format("{} got no rows; pass a smaller -k", counted(empty, "Gaussian")));
  if (!fit.converged && fit.iterations > 0)
    driver.console().note(
        "the likelihood was still changing; raise --max-iterations or --tolerance");
  driver.report(json_of(fit, shape), summary_of(fit, shape));
}

void run(const EmFlags& flags) {
  flags.check();
  Driver driver(flags.driver);
  with_table(driver, flags.table, [&]<class T>(T /*precision*/, const auto&... opened) {
    solve<T>(driver, flags, opened...);
  });
}

}  // namespace

Command em_command() {
  const auto values = std::make_shared<EmFlags>();
  return {"em", "Fit a mixture of Gaussians to the rows of a table",
          "points.csv -k 3 --labels labels.csv", [values](Flags& flags) { values->declare(flags); },
          [values] { run(*values); }};
}

}  // namespace scfree::cli
