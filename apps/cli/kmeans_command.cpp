// scfree kmeans
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <memory>
#include <nlohmann/json.hpp>

#include <scfree/error.hpp>

#include "cli/command.hpp"
#include "cli/driver.hpp"
#include "cli/layout.hpp"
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
  DriverFlags driver;

  void declare(Flags& flags) {
    flags.number("-k,--clusters", 1, "How many clusters to find", settings.clusters);
    flags.text("--init", "kmeans++|random|FILE", "The first centres (default: kmeans++)", init);
    flags.number<std::uint64_t>("--seed", 0, "Seeds the choice of first centres", settings.seed);
    flags.number("--restarts", 1, "Runs to keep the best of", settings.restarts);
    flags.number("--max-iterations", 0, "The most iterations a run", settings.max_iterations);
    flags.number("--tolerance", 0.0, "Stop at this squared move over the mean variance",
                 settings.tolerance);
    table.declare(flags);
    flags.section("Output");
    flags.text("--labels", "OUT", "Write each row's cluster, from 0, as .csv or .npy", labels);
    flags.text("--centers", "OUT", "Write the centres as .csv or .npy", centres);
    driver.declare(flags);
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
    check_table_outputs(std::array{table.file, init_file()}, std::array{labels, centres});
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
  const std::string run =
      restarts > 1 ? fmt::format("run {}/{}: ", progress.restart + 1, restarts) : "";
  console.progress(run + (seeding ? "seeding" : "iterating"), progress.done, progress.limit,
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

/// With six digits, or far from the origin as many as show a hundredth of the clusters' `spread`.
template <class T>
std::string format_coordinate(T value, double spread) {
  const double digits = 3 + std::log10(std::abs(value) / spread);
  if (!(digits < std::numeric_limits<T>::max_digits10)) return fmt::format("{}", value);
  return fmt::format("{:.{}g}", value, static_cast<int>(std::max(digits, 6.0)));
}

template <class T>
std::string summary_of(const Clustering<T>& found, Index rows, std::span<const std::string> names) {
  constexpr std::size_t most_clusters = 16;
  constexpr std::size_t most_columns = 6;
  const std::size_t clusters = std::min(found.sizes.size(), most_clusters);
  const std::size_t columns = std::min(names.size(), most_columns);

  const double spread = std::sqrt(found.sse / static_cast<double>(rows));

  std::vector<Line> lines{{"cluster", "size"}};
  lines[0].insert(lines[0].end(), names.begin(), names.first(columns).end());
  for (std::size_t c = 0; c < clusters; ++c) {
    Line& line = lines.emplace_back(Line{std::to_string(c), grouped(found.sizes[c])});
    for (std::size_t j = 0; j < columns; ++j) {
      line.push_back(format_coordinate(found.centres[c * names.size() + j], spread));
    }
  }
  const bool whole = clusters == found.sizes.size() && columns == names.size();
  return fmt::format("{} of {} × {} in f{}\n{} after {}, SSE {:.9g}\n\n{}{}",
                     counted(std::ssize(found.sizes), "cluster"), counted(rows, "row"),
                     counted(std::ssize(names), "column"), 8 * sizeof(T),
                     found.converged ? "converged" : "stopped",
                     counted(found.iterations, "iteration"), found.sse, tabulate(lines),
                     whole ? "" : "(in part; --centers and --json have every centre whole)\n");
}

template <class T>
Json json_of(const Clustering<T>& found, Index rows, std::span<const std::string> names) {
  Json centres = Json::array();
  for (auto row = found.centres.begin(); row != found.centres.end(); row += std::ssize(names)) {
    centres.push_back(std::vector<double>(row, row + std::ssize(names)));
  }
  return {{"rows", rows},
          {"columns", std::vector(names.begin(), names.end())},
          {"precision", fmt::format("f{}", 8 * sizeof(T))},
          {"sse", found.sse},
          {"sizes", found.sizes},
          {"centers", centres},
          {"iterations", found.iterations},
          {"converged", found.converged}};
}

template <class T>
void run_in(Driver& driver, const KmeansFlags& flags, io::TableReader& table) {
  const std::vector<std::string> names = table.column_names();
  kmeans::Settings settings = flags.settings;
  std::vector<T> first_centres;
  if (!flags.init_file().empty()) {
    first_centres = read_centres<T>(driver, flags.init, settings.clusters, names);
    settings.clusters = static_cast<int>(first_centres.size() / names.size());
    if (settings.restarts > 1)
      driver.console().note("--init FILE starts every run alike, so there is one");
    settings.restarts = 1;
  }
  if (settings.clusters == 0) settings.clusters = io::generated_blobs;
  if (flags.init == "random") settings.seeding = kmeans::Seeding::random;
  settings.on_progress = [&](const kmeans::Progress& progress) {
    show_progress(driver.console(), progress, settings.restarts);
  };
  kmeans::check_cluster_count(settings.clusters, table.rows());

  const Array<T> points = read_array<T>(driver, table);

  driver.console().status("starting");
  const Clustering<T> found = driver.solving([&] {
    return first_centres.empty()
               ? kmeans::cluster(driver.runtime(), points, settings)
               : kmeans::cluster_from(driver.runtime(), points, first_centres, settings);
  });

  if (!flags.centres.empty()) io::write_table<T>(flags.centres, names, found.centres);
  if (!flags.labels.empty()) {
    driver.console().status("labelling");
    const Array<int> labels =
        driver.solving([&] { return kmeans::label(driver.runtime(), points, found.centres); });
    io::write_table<int>(flags.labels, std::array{std::string("label")}, labels.read());
  }
  show_notes(driver.console(), found);
  driver.report(json_of(found, points.rows(), names), summary_of(found, points.rows(), names));
}

void run(const KmeansFlags& flags) {
  flags.check();
  Driver driver(flags.driver);
  const std::unique_ptr<io::TableReader> table = flags.table.open(driver);
  if (flags.table.wants_f32(*table)) {
    run_in<float>(driver, flags, *table);
  } else {
    run_in<double>(driver, flags, *table);
  }
}

}  // namespace

Command kmeans_command() {
  const auto values = std::make_shared<KmeansFlags>();
  return {"kmeans", "Cluster the rows of a table",
          [values](Flags& flags) { values->declare(flags); }, [values] { run(*values); }};
}

}  // namespace scfree::cli
