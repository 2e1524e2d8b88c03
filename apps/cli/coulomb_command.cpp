// scfree coulomb
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <memory>
#include <nlohmann/json.hpp>
#include <numeric>
#include <optional>

#include <scfree/error.hpp>

#include "cli/layout.hpp"
#include "cli/table_input.hpp"
#include "plot/heat_map.hpp"
#include "solvers/coulomb/coulomb.hpp"
#include "solvers/coulomb/plane.hpp"

namespace scfree::cli {
namespace {

constexpr int example_centres = 12;
constexpr int plane_samples = 256;

coulomb::Point parse_probe(const std::string& text) {
  const std::vector<double> numbers = numbers_between_commas(text);
  if (numbers.size() == 3) return {numbers[0], numbers[1], numbers[2]};
  throw InputError(fmt::format("--probe must be three finite numbers X,Y,Z, not \"{}\"", text));
}

struct CoulombFlags {
  int order = coulomb::Settings().order;
  double threshold = coulomb::Settings().threshold;
  std::vector<coulomb::Point> probes;
  bool no_rank_reduction = false;
  int example_size = 0;  ///< 0 unless it is given.
  TableFlags input;
  SolverFlags driver;

  void declare(Flags& flags) {
    flags.number("--order", std::numeric_limits<int>::min(),
                 fmt::format("Polynomials along each axis of a box, from {} to {}",
                             coulomb::min_order, coulomb::max_order),
                 order);
    flags.number("--threshold", 0.0,
                 fmt::format("The absolute error to aim for, from {:g} to {:g}",
                             coulomb::min_threshold, coulomb::max_threshold),
                 threshold);
    flags.repeated("--probe", "X,Y,Z", "Give the potential here; may be repeated",
                   [this](const std::string& text) { probes.push_back(parse_probe(text)); });
    flags.toggle("--no-rank-reduction", "Apply every matrix whole", no_rank_reduction);
    flags.section("Input");
    flags.text("FILE", "",
               "A table of x, y, z, charge and exponent; without one, a generated example",
               input.file);
    flags.number("--generate", 1,
                 fmt::format("The example's centres (default: {})", example_centres), example_size);
    flags.choice("--precision", {"f64"}, "Only f64", input.precision);
    input.declare_reading(flags);
    flags.section("Output");
    driver.declare(flags, "Draw the potential on a plane through the centres");
  }

  void check() const {
    input.check();
    if (!input.file.empty() && example_size > 0)
      throw InputError("give a file or --generate, not both");
    if (example_size > coulomb::max_centres) {
      throw InputError(
          fmt::format("--generate must be at most {}, not {}", coulomb::max_centres, example_size));
    }
    if (order < coulomb::min_order || order > coulomb::max_order) {
      throw InputError(fmt::format("--order must be from {} to {}, not {}", coulomb::min_order,
                                   coulomb::max_order, order));
    }
    if (threshold < coulomb::min_threshold || threshold > coulomb::max_threshold) {
      throw InputError(fmt::format("--threshold must be from {:g} to {:g}, not {}",
                                   coulomb::min_threshold, coulomb::max_threshold, threshold));
    }
    if (const double least = coulomb::min_threshold_at(order); threshold < least) {
      throw InputError(fmt::format(
          "--order {} would need too many boxes below a --threshold of {:g}; raise either", order,
          least));
    }
    driver.check_outputs(std::array{input.file}, {});
  }
};

/// The columns of x, y, z, charge and exponent: those that have these names, and then the others.
std::vector<std::size_t> centre_columns(const std::vector<std::string>& names) {
  std::vector<std::size_t> unnamed(names.size());
  std::iota(unnamed.begin(), unnamed.end(), 0);
  std::vector<std::optional<std::size_t>> named;
  for (const std::string_view role : {"x", "y", "z", "charge", "exponent"}) {
    const auto found = std::ranges::find_if(unnamed, [&](std::size_t column) {
      return std::ranges::equal(names[column], role, {},
                                [](unsigned char letter) { return std::tolower(letter); });
    });
    named.push_back(found == unnamed.end() ? std::nullopt : std::optional(*found));
    if (named.back()) unnamed.erase(found);
  }
  std::vector<std::size_t> columns(named.size());
  std::ranges::transform(named, columns.begin(), [next = unnamed.begin()](auto column) mutable {
    return column ? *column : *next++;
  });
  return columns;
}

std::vector<coulomb::Centre> read_centres(const io::TableReader& table, const std::string& file) {
  constexpr Index width = 5;
  if (const Index found = std::ssize(table.column_names()); found != width) {
    throw InputError(
        fmt::format("{}: has {} of numbers, but needs 5: x, y, z, charge and exponent{}", file,
                    counted(found, "column"), found > width ? "; pick them with --columns" : ""));
  }
  if (table.rows() > coulomb::max_centres) {
    throw InputError(fmt::format("{}: has {}, but {} centres are the most", file,
                                 counted(table.rows(), "row"), grouped(coulomb::max_centres)));
  }
  std::vector<double> values(table.rows() * width);
  table.read(std::span(values));
  const std::vector<std::size_t> columns = centre_columns(table.column_names());
  std::vector<coulomb::Centre> centres;
  for (Index row = 0; row < table.rows(); ++row) {
    const auto cell = [&](int role) { return values[row * width + columns[role]]; };
    centres.push_back({{cell(0), cell(1), cell(2)}, cell(3), cell(4)});
    const double exponent = centres.back().exponent;
    if (exponent >= coulomb::min_exponent && exponent <= coulomb::max_exponent) continue;
    const Index line = table.line_of(row);
    throw InputError(fmt::format("{}:{}: the exponent must be positive, from {:g} to {:g}, not {}",
                                 file,
                                 line > 0 ? std::to_string(line) : fmt::format(" row {}", row + 1),
                                 coulomb::min_exponent, coulomb::max_exponent, exponent));
  }
  return centres;
}

std::vector<coulomb::Centre> centres_of(Driver& driver, const CoulombFlags& flags) {
  if (!flags.input.file.empty()) {
    const std::unique_ptr<io::TableReader> table = flags.input.open(driver);
    const std::string name = flags.input.file == "-" ? "standard input" : flags.input.file;
    return driver.reading([&] { return read_centres(*table, name); });
  }
  const int count = flags.example_size > 0 ? flags.example_size : example_centres;
  driver.console().note(
      fmt::format("no file was given, so this is a generated example: {} on rings like benzene's",
                  counted(count, "centre")));
  return coulomb::example_molecule(count);
}

std::string draw_potential(const CoulombFlags& flags, const coulomb::Plane& plane,
                           std::span<const double> samples) {
  constexpr std::string_view names = "xyz";
  const coulomb::Point first = plane.points.front();
  const coulomb::Point last = plane.points.back();
  const auto range = [&](int axis) {
    return fmt::format("{} from {:.4g} to {:.4g}", names[axis], first[axis], last[axis]);
  };
  return plot::draw_heat_map(
      {.title = fmt::format("{} at {} = {:.4g}: {}, {}", title_of(flags.input), names[plane.normal],
                            first[plane.normal], range(plane.across), range(plane.down)),
       .value_name = "potential",
       .rows = plane.rows,
       .columns = plane.columns,
       .sample_rows = plane.rows,
       .sample_columns = plane.columns,
       .samples = {samples.begin(), samples.end()}});
}

std::string summary_of(const CoulombFlags& flags, Index centres, const coulomb::Result& result) {
  const int decimals = static_cast<int>(std::ceil(-std::log10(flags.threshold) - 1e-9));
  std::string summary = fmt::format(
      "{}, order {}, threshold {:g}\n{} for the density and {} for the potential, down to level "
      "{}\n"
      "{} for 1/r, applied in {} and {}\n\nenergy {:.{}f}\n",
      counted(centres, "centre"), flags.order, flags.threshold,
      counted(result.density_nodes, "node"), grouped(result.potential_nodes), result.depth,
      counted(result.terms, "Gaussian"), counted(result.tasks, "task"),
      duration(result.seconds.apply), result.energy, decimals);
  if (flags.probes.empty()) return summary;
  std::vector<Line> lines{{"x", "y", "z", "potential"}};
  for (std::size_t i = 0; i < flags.probes.size(); ++i) {
    Line& line = lines.emplace_back();
    for (const double value : flags.probes[i]) line.push_back(fmt::to_string(value));
    line.push_back(fmt::format("{:.{}f}", result.potentials[i], decimals));
  }
  return fmt::format("{}\n{}", summary, tabulate(lines));
}

Json json_of(const CoulombFlags& flags, Index centres, const coulomb::Result& result) {
  const coulomb::Seconds& seconds = result.seconds;
  return {{"centers", centres},
          {"order", flags.order},
          {"threshold", flags.threshold},
          {"rank_reduction", !flags.no_rank_reduction},
          {"energy", result.energy},
          {"potentials", result.potentials},
          {"tree_nodes", result.density_nodes},
          {"potential_nodes", result.potential_nodes},
          {"depth", result.depth},
          {"terms", result.terms},
          {"tasks", result.tasks},
          {"applied_terms", result.applied_terms},
          {"phase_seconds",
           {{"project", seconds.project},
            {"compress", seconds.compress},
            {"operator", seconds.operators},
            {"apply", seconds.apply},
            {"reconstruct", seconds.reconstruct},
            {"evaluate", seconds.evaluate}}}};
}

void run(const CoulombFlags& flags) {
  flags.check();
  Driver driver(flags.driver);
  const std::vector<coulomb::Centre> centres = centres_of(driver, flags);

  const bool plots = !flags.driver.plot.empty();
  const coulomb::Plane plane =
      plots ? coulomb::plane_through(centres, plane_samples) : coulomb::Plane();
  std::vector<coulomb::Point> points = flags.probes;
  points.insert(points.end(), plane.points.begin(), plane.points.end());
  const coulomb::Settings settings{
      .order = flags.order,
      .threshold = flags.threshold,
      .rank_reduction = !flags.no_rank_reduction,
      .on_phase = [&](std::string_view phase) { driver.console().status(phase); }};
  coulomb::Result result =
      driver.solving([&] { return coulomb::solve(driver.runtime(), centres, points, settings); });

  if (plots) {
    driver.write_plot([&] {
      return draw_potential(flags, plane, std::span(result.potentials).last(plane.points.size()));
    });
  }
  result.potentials.resize(flags.probes.size());
  driver.report(json_of(flags, std::ssize(centres), result),
                summary_of(flags, std::ssize(centres), result));
}

}  // namespace

Command coulomb_command() {
  const auto values = std::make_shared<CoulombFlags>();
  return {"coulomb", "Find the Coulomb energy and potential of Gaussian charges",
          "--generate 2 --threshold 1e-4 --probe 0,0,1",
          [values](Flags& flags) { values->declare(flags); }, [values] { run(*values); }};
}

}  // namespace scfree::cli
