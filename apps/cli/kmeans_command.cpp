// scfree kmeans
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
#include "io/generated_table.hpp"
#include "io/table_writer.hpp"
#include "kmeans/kmeans.hpp"

namespace scfree::cli {
namespace {

using kmeans::Clustering;

struct KmeansFlags {
  kmeans::Settings settings{.clusters = 0};
  std::string init = "kmeans++";
  std::string labels;
  std::string centres;
  TableFlags table;
  SolverFlags driver;

  void declare(Flags& flags) {
    flags.number("-k,--clusters", 1, "How many clusters to find; a file needs it, or --init",
                 settings.clusters);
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
    if (settings.clusters == 0 && !table.file.empty() && init_file().empty()) {
      throw InputError("say how many clusters to find, as in -k 3");
    }
    driver.check_outputs(std::array{table.file, init_file()}, std::array{labels, centres});
  }
};

/// Reads the centres of `--init FILE`. `clusters` is 0 if the file is to decide.
template <class T>
std::vector<T> read_centres(Driver& driver, const std::string& file, int clusters,
                            const std::vector<std::string>& names) {
  const Index width = std::ssize(names);
  const std::unique_ptr<io::TableReader> table = io::open_table(file, {});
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
  std::vector<T> centres(table->rows() * width);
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
std::string summary_of(const Clustering<T>& found, const TableShape& shape) {
  const double spread = std::sqrt(found.sse / static_cast<double>(shape.rows));
  std::vector<Line> lead{{"cluster", "size"}};
  for (const Index size : found.sizes)
    lead.push_back({std::to_string(lead.size() - 1), grouped(size)});
  return fmt::format(
      "{} of {}\n{} after {}, SSE {:.9g}\n\n{}", counted(std::ssize(found.sizes), "cluster"),
      shape.describe(), found.converged ? "converged" : "stopped",
      counted(found.iterations, "iteration"), found.sse,
      tabulate_part(
          lead, shape.names, [&](std::size_t i) { return coordinate(found.centres[i], spread); },
          "--centers and --json have every centre whole"));
}

template <class T>
Json json_of(const Clustering<T>& found, const TableShape& shape) {
  Json json = shape.json();
  json["sse"] = found.sse;
  json["sizes"] = found.sizes;
  json["centers"] = rows_of<T>(found.centres, shape.width());
  json["iterations"] = found.iterations;
  json["converged"] = found.converged;
  return json;
}

template <class T>
void solve(Driver& driver, const KmeansFlags& flags, const io::TableReader& table,
           const TableShape& shape) {
  kmeans::Settings settings = flags.settings;
  std::vector<T> first_centres;
  if (!flags.init_file().empty()) {
    first_centres = read_centres<T>(driver, flags.init, settings.clusters, shape.names);
    settings.clusters = static_cast<int>(std::ssize(first_centres) / shape.width());
    if (settings.restarts > 1)
      driver.console().note("--init FILE starts every run alike, so there is one");
    settings.restarts = 1;
  }
  if (settings.clusters == 0) settings.clusters = io::generated_blobs;
  if (flags.init == "random") settings.seeding = kmeans::Seeding::random;
  settings.on_progress = [&](const kmeans::Progress& progress) {
    show_progress(driver.console(), progress, settings.restarts);
  };
  kmeans::check_cluster_count(settings.clusters, shape.rows);

  const Array<T> points = read_array<T>(driver, table);

  driver.console().status("starting");
  const Clustering<T> found = driver.solving([&] {
    return first_centres.empty()
               ? kmeans::cluster(driver.runtime(), points, settings)
               : kmeans::cluster_from(driver.runtime(), points, first_centres, settings);
  });

  if (!flags.centres.empty() && driver.leads())
    io::write_table<T>(flags.centres, shape.names, found.centres);
  if (!flags.labels.empty()) {
    driver.console().status("labelling");
    write_array(driver, flags.labels, std::array{std::string("label")}, driver.solving([&] {
      return kmeans::label(driver.runtime(), points, found.centres);
    }));
  }
  if (!flags.driver.plot.empty()) {
    const Sample sample = sample_of(points, flags.table, shape);
    driver.write_plot([&] {
      return draw_clustering(sample, {found.centres.begin(), found.centres.end()}, found.sizes);
    });
  }
  show_notes(driver.console(), found);
  driver.report(json_of(found, shape), summary_of(found, shape));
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
