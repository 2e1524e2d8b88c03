// scfree em
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <nlohmann/json.hpp>

#include <scfree/error.hpp>

#include "cli/candidates.hpp"
#include "cli/command.hpp"
#include "cli/driver.hpp"
#include "cli/layout.hpp"
#include "cli/pictures.hpp"
#include "cli/table_output.hpp"
#include "io/table/generated_table.hpp"
#include "model/model_file.hpp"
#include "solvers/em/em.hpp"

namespace scfree::cli {
namespace {

struct EmFlags {
  em::Settings settings;
  CountRange components;
  bool standardize = false;
  std::string covariance = "full";
  std::string labels;
  TableFlags table;
  TableSolverFlags driver;

  void declare(Flags& flags) {
    flags.counts("-k,--components",
                 "How many Gaussians to fit, or a range to keep the least BIC of", components);
    flags.toggle("--standardize", "Scale each column to variance 1 first", standardize);
    flags.choice("--covariance", {"full", "diag"}, "Whole matrices (the default), or diagonal ones",
                 covariance);
    flags.number("--regularization", 0.0,
                 "Added to each variance (default: 1e-6, or less in columns of small values)",
                 settings.regularization);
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
    if (components.first == 0 && !table.file.empty())
      throw InputError("say how many Gaussians to fit, as in -k 3");
    driver.check(table.files(), {labels});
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
    const auto place = static_cast<Index>(i);
    const double deviation =
        std::sqrt(mixture.variance(place / shape.width(), place % shape.width()));
    return fmt::format("{} ± {:.3g}", coordinate(mixture.means[i], deviation), deviation);
  };
  return fmt::format(
      "{} with {} covariance of {}\n{} after {}, log-likelihood {:.9g}\n\n{}",
      counted(mixture.components(), "Gaussian"), full ? "full" : "diagonal", shape.describe(),
      fit.converged ? "converged" : "stopped", counted(fit.iterations, "iteration"),
      fit.log_likelihood,
      tabulate_part(lead, shape.names, mean_and_deviation, "--json has every component whole"));
}

Json json_of(const em::Fit& fit, const model::Model& model, const TableShape& shape) {
  Json json = shape.json();
  json["k"] = fit.mixture.components();
  json["log_likelihood"] = fit.log_likelihood;
  json["bic"] = em::bic(fit, shape.rows);
  model::add_to_json(json, model);
  json["iterations"] = fit.iterations;
  json["converged"] = fit.converged;
  return json;
}

template <class T>
em::Fit in_file_units(const em::Fit& fit, const Points<T>& points) {
  return points.scaling ? model::to_original(fit, *points.scaling, points.values.rows()) : fit;
}

template <class T>
em::Fit best_fit(Runtime& runtime, const Points<T>& points, CountRange range, em::Settings settings,
                 Candidates& candidates) {
  settings.components = range.first;
  if (range.first == range.last) return em::fit(runtime, points.values, settings);
  em::Fit best;
  for (; settings.components <= range.last; ++settings.components) {
    em::Fit found = em::fit(runtime, points.values, settings);
    const em::Fit shown = in_file_units(found, points);
    if (candidates.add(settings.components, em::bic(shown, points.values.rows()),
                       shown.log_likelihood))
      best = std::move(found);
  }
  return best;
}

template <class T>
void solve(Driver& driver, const EmFlags& flags, const io::TableReader& table,
           const TableShape& shape) {
  const CountRange range = flags.components.first > 0
                               ? flags.components
                               : CountRange{io::generated_blobs, io::generated_blobs};
  em::Settings settings = flags.settings;
  settings.components = range.last;
  if (flags.covariance == "diag") settings.covariance = em::Covariance::diagonal;
  settings.on_progress = [&](const em::Progress& progress) {
    show_progress(driver.console(), progress, settings.restarts);
  };
  em::check_shape(shape.rows, shape.width(), settings);

  const Points<T> points = read_points<T>(driver, table, shape, flags.standardize);

  driver.console().status("starting");
  Candidates candidates("bic", "log_likelihood", false);
  const em::Fit solved = driver.solving(
      [&] { return best_fit(driver.runtime(), points, range, settings, candidates); });
  const em::Fit fit = in_file_units(solved, points);
  const model::Model model{shape.names, shape.f32, points.scaling, fit.mixture};

  flags.driver.write_model(driver, model);
  if (!flags.labels.empty()) {
    driver.console().status("labelling");
    write_labels(driver, flags.labels, table, driver.solving([&] {
      return model::label(driver.runtime(), points.values, model);
    }));
  }
  if (!flags.driver.plot.empty()) {
    const Sample sample = sample_of(points, flags.table, shape);
    driver.write_plot([&] { return draw_mixture(sample, solved.mixture); });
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
  Json json = flags.driver.json ? json_of(fit, model, shape) : Json();
  candidates.add_to(json);
  driver.report(std::move(json), candidates.summary() + summary_of(fit, shape));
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
          "points.csv -k 3 --labels labels.csv --save model.json",
          [values](Flags& flags) { values->declare(flags); }, [values] { run(*values); }};
}

}  // namespace scfree::cli
