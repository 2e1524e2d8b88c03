// scfree kmeans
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
#include "io/table/table_writer.hpp"
#include "model/model_file.hpp"
#include "solvers/kmeans/kmeans.hpp"
#include "solvers/kmeans/silhouette.hpp"

namespace scfree::cli {
namespace {

using kmeans::Clustering;

struct KmeansFlags {
  kmeans::Settings settings;
  CountRange clusters;
  bool standardize = false;
  std::string init = "kmeans++";
  std::string labels;
  std::string centres;
  TableFlags table;
  TableSolverFlags driver;

  void declare(Flags& flags) {
    flags.counts("-k,--clusters",
                 "How many clusters to find, or a range to keep the best silhouette of; a file "
                 "needs it, or --init",
                 clusters);
    flags.toggle("--standardize", "Scale each column to variance 1 first", standardize);
    flags.text("--init", "kmeans++|random|FILE", "The first centres (default: kmeans++)", init);
    flags.number<std::uint64_t>("--seed", 0, "Seeds the choice of first centres", settings.seed);
    flags.number("--restarts", 1, "Runs to keep the best of", settings.restarts);
    flags.number("--max-iterations", 0, "The most iterations a run", settings.max_iterations);
    flags.number("--tolerance", 0.0, "Stop at this squared move over the mean variance",
                 settings.tolerance);
    table.declare(flags);
    flags.section("Output");
    flags.text("-o,--labels,--output", "OUT", "Write each row's cluster, from 0, as .csv or .npy",
               labels);
    flags.text("--centers", "OUT", "Write the centres as .csv or .npy", centres);
    driver.declare(flags, "Draw the clusters");
  }

  /// Empty unless the first centres come from a file.
  std::string init_file() const {
    return init == "kmeans++" || init == "k-means++" || init == "random" ? "" : init;
  }

  void check() const {
    table.check();
    if (clusters.last > clusters.first && !init_file().empty())
      throw InputError("--init FILE has one number of centres, so -k cannot be a range");
    if (clusters.first == 0 && !table.file.empty() && init_file().empty()) {
      throw InputError("say how many clusters to find, as in -k 3");
    }
    std::vector<std::string> inputs = table.files();
    inputs.push_back(init_file());
    driver.check(inputs, {labels, centres});
  }
};

/// Reads the centres of `--init FILE`. `clusters` is 0 if the file is to decide.
std::vector<double> read_centres(Driver& driver, const std::string& file, int clusters,
                                 const std::vector<std::string>& names) {
  const Index width = std::ssize(names);
  const std::unique_ptr<io::TableReader> table = io::open_table(file, {.known_data = names});
  driver.console().notes(table->notes());
  const Index columns = std::ssize(table->column_names());
  if (clusters != 0 && table->rows() != clusters) {
    throw InputError(fmt::format("{}: has {}, but -k asks for {}", file,
                                 counted(table->rows(), "row"), counted(clusters, "centre")));
  }
  if (columns != width) {
    throw InputError(
        fmt::format("{}: has {}, but the data has {}", file, counted(columns, "column"), width));
  }
  const std::vector<std::string> own_names = table->column_names();
  if (own_names != names && std::ranges::is_permutation(own_names, names)) {
    throw InputError(fmt::format("{}: has the columns {}, but the data's order is {}", file,
                                 fmt::join(own_names, ","), fmt::join(names, ",")));
  }
  std::vector<double> centres(table->rows() * width);
  table->read(std::span(centres));
  return centres;
}

void show_progress(Console& console, const kmeans::Progress& progress, int restarts) {
  const bool seeding = progress.stage == kmeans::Progress::Stage::seeding;
  console.progress(stage_of_run(seeding ? "seeding" : "iterating", progress.restart, restarts),
                   progress.done, progress.limit,
                   seeding ? "" : fmt::format("SSE {:.7g}", progress.sse));
}

template <class T>
void show_notes(Console& console, const Clustering<T>& found) {
  const Index empty = std::ranges::count(found.sizes, 0);
  const Index filled = std::ssize(found.sizes) - empty;
  const std::string are_empty =
      fmt::format("{} {} empty", counted(empty, "cluster"), empty == 1 ? "is" : "are");
  if (empty > 0 && found.sse == 0) {
    console.note(fmt::format("only {} {} distinct, so {}", counted(filled, "point"),
                             filled == 1 ? "is" : "are", are_empty));
  } else if (empty > 0) {
    console.note(are_empty);
  }
  if (!found.converged && found.iterations > 0) {
    console.note("the centres were still moving; raise --max-iterations or --tolerance");
  }
}

template <class T>
std::string summary_of(const Clustering<T>& found, const model::Model& model,
                       const TableShape& shape) {
  const double spread = std::sqrt(found.sse / static_cast<double>(shape.rows));
  const auto centre = [&](std::size_t i) {
    const double scale = model.scaling ? model.scaling->scale[i % shape.width()] : 1;
    return coordinate(static_cast<T>(std::get<model::Centres>(model.fitted).values[i]),
                      spread * scale);
  };
  std::vector<Line> lead{{"cluster", "size"}};
  for (const Index size : found.sizes)
    lead.push_back({std::to_string(lead.size() - 1), grouped(size)});
  return fmt::format(
      "{} of {}{}\n{} after {}, SSE {:.9g}\n\n{}", counted(std::ssize(found.sizes), "cluster"),
      shape.describe(), model.scaling ? ", standardized" : "",
      found.converged ? "converged" : "stopped", counted(found.iterations, "iteration"), found.sse,
      tabulate_part(lead, shape.names, centre, "--centers and --json have every centre whole"));
}

template <class T>
Json json_of(const Clustering<T>& found, const model::Model& model, const TableShape& shape) {
  Json json = shape.json();
  json["k"] = found.sizes.size();
  json["sse"] = found.sse;
  json["sizes"] = found.sizes;
  model::add_to_json(json, model);
  json["iterations"] = found.iterations;
  json["converged"] = found.converged;
  return json;
}

template <class T>
Clustering<T> cluster_from_file(Runtime& runtime, const Points<T>& points,
                                std::vector<double> centres, kmeans::Settings settings) {
  settings.clusters = static_cast<int>(std::ssize(centres) / points.values.columns());
  if (points.scaling) centres = points.scaling->to_standard(std::move(centres));
  return kmeans::cluster_from(runtime, points.values,
                              std::vector<T>(centres.begin(), centres.end()), settings);
}

template <class T>
Clustering<T> best_clustering(Runtime& runtime, const Array<T>& points, CountRange range,
                              kmeans::Settings settings, Candidates& candidates) {
  settings.clusters = range.first;
  if (range.first == range.last) return kmeans::cluster(runtime, points, settings);
  const kmeans::Silhouette<T> silhouette(runtime, points);
  Clustering<T> best;
  for (; settings.clusters <= range.last; ++settings.clusters) {
    Clustering<T> found = kmeans::cluster(runtime, points, settings);
    if (candidates.add(settings.clusters, silhouette.of(found.centres), found.sse))
      best = std::move(found);
  }
  return best;
}

template <class T>
void solve(Driver& driver, const KmeansFlags& flags, const io::TableReader& table,
           const TableShape& shape) {
  kmeans::Settings settings = flags.settings;
  CountRange range = flags.clusters.first > 0
                         ? flags.clusters
                         : CountRange{io::generated_blobs, io::generated_blobs};
  std::vector<double> first_centres;
  if (!flags.init_file().empty()) {
    first_centres = read_centres(driver, flags.init, flags.clusters.first, shape.names);
    range.last = static_cast<int>(std::ssize(first_centres) / shape.width());
    if (settings.restarts > 1)
      driver.console().note("--init FILE starts every run alike, so there is one");
    settings.restarts = 1;
  }
  if (flags.init == "random") settings.seeding = kmeans::Seeding::random;
  settings.on_progress = [&](const kmeans::Progress& progress) {
    show_progress(driver.console(), progress, settings.restarts);
  };
  kmeans::check_cluster_count(range.last, shape.rows);

  const Points<T> points = read_points<T>(driver, table, shape, flags.standardize);

  driver.console().status("starting");
  Candidates candidates("silhouette", "sse", true);
  const Clustering<T> found = driver.solving([&] {
    return first_centres.empty()
               ? best_clustering(driver.runtime(), points.values, range, settings, candidates)
               : cluster_from_file(driver.runtime(), points, first_centres, settings);
  });
  const std::vector<double> solved(found.centres.begin(), found.centres.end());
  const std::vector<double> centres = points.scaling ? points.scaling->to_original(solved) : solved;
  const model::Model model{shape.names, shape.f32, points.scaling, model::Centres{centres}};

  flags.driver.write_model(driver, model);
  if (!flags.centres.empty() && driver.leads())
    io::write_table<T>(flags.centres, shape.names, std::vector<T>(centres.begin(), centres.end()));
  if (!flags.labels.empty()) {
    driver.console().status("labelling");
    write_labels(driver, flags.labels, table, driver.solving([&] {
      return model::label(driver.runtime(), points.values, model);
    }));
  }
  if (!flags.driver.plot.empty()) {
    const Sample sample = sample_of(points, flags.table, shape);
    driver.write_plot([&] { return draw_clustering(sample, solved, found.sizes); });
  }
  show_notes(driver.console(), found);
  Json json = flags.driver.json ? json_of(found, model, shape) : Json();
  candidates.add_to(json);
  driver.report(std::move(json), candidates.summary() + summary_of(found, model, shape));
}

void run(const KmeansFlags& flags) {
  flags.check();
  Driver driver(flags.driver);
  with_table(driver, flags.table, [&]<class T>(T /*precision*/, const auto&... opened) {
    solve<T>(driver, flags, opened...);
  });
}

}  // namespace

Command kmeans_command() {
  const auto values = std::make_shared<KmeansFlags>();
  return {"kmeans", "Cluster the rows of a table", "points.csv -k 3 --labels labels.csv",
          [values](Flags& flags) { values->declare(flags); }, [values] { run(*values); }};
}

}  // namespace scfree::cli
