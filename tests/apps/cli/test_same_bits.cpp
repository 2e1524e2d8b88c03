// With --reproducible, every command's results are the same bytes on every mix of workers, and from
// every build. This needs no file but the program, whose path SCFREE_TESTED_PROGRAM may replace.
#include <cstdlib>
#include <span>

#include "apps/cli/hard_inputs.hpp"
#include "apps/cli/program.hpp"

namespace scfree::test {
namespace {

using enum Spread;

struct Run {
  std::string command;
  std::string output;  ///< The file for -o.
  InputFile input{};   ///< If it has no name, the command generates an example.
};
using Runs = std::vector<Run>;

constexpr Spread all_spreads[]{overlapping, tied, wide_ranged, tiny, subnormal};

/// A command on an array. Each of these has a kernel of its own, or takes another way through one.
struct Problem {
  std::string_view command;
  std::array<int, 3> extents;  ///< The last is 0 if there are two.
  std::span<const Spread> spreads = all_spreads;
};

// Seeding by k-means++ would make centres of the outliers.
constexpr Problem narrow_kmeans{"kmeans -k 11 --max-iterations 4", {9001, 3}};
constexpr Problem screened_kmeans{"kmeans -k 40 --max-iterations 3 --init random", {7001, 7}};
constexpr Problem listed_kmeans{"kmeans -k 64 --max-iterations 2 --init random", {131101, 2}};
constexpr Problem wide_kmeans{"kmeans -k 70 --max-iterations 2 --init random", {7001, 21}};
constexpr Problem few_wide_kmeans{"kmeans -k 8 --max-iterations 1 --init random", {20001, 40}};
constexpr Problem ranged_kmeans{"kmeans -k 2-4 --max-iterations 2 --standardize", {5001, 3}};
// Subnormal variances are refused, unless a regularization is given.
constexpr Spread not_tiny[]{overlapping, tied, wide_ranged, subnormal};
constexpr Problem narrow_pca{"pca", {9001, 5}, not_tiny};
constexpr Problem tiled_pca{"pca --standardize", {5001, 70}, not_tiny};
constexpr Problem panelled_pca{"pca -k 9", {2501, 131}, not_tiny};
constexpr Problem narrow_em{"em -k 3 --max-iterations 3", {20001, 2}, not_tiny};
constexpr Problem many_em{"em -k 19 --max-iterations 2 --regularization 1e5", {5001, 4}};
constexpr Problem wide_em{"em -k 3 --max-iterations 2 --regularization 1e7", {5001, 20}};
constexpr Problem diagonal_em{"em -k 4 --max-iterations 2 --covariance diag", {7001, 9}, not_tiny};
constexpr Problem few_wide_em{
    "em -k 2 --max-iterations 2 --covariance diag --regularization 1e7", {17, 1201}, not_tiny};
constexpr Problem jacobi{"jacobi --steps 40 --tolerance 1e-300", {150, 131}};
constexpr Problem heat3d{"heat3d --steps 7 --boundary periodic", {40, 33, 29}};
constexpr Problem hotspot{"hotspot --steps 9 in.npy", {141, 141}};
constexpr Problem sobel{"sobel", {150, 131}};

template <class T>
Run on_array(const Problem& problem, Spread spread) {
  const std::span<const int> extents(problem.extents.begin(),
                                     std::ranges::find(problem.extents, 0));
  return {std::string(problem.command), "out.npy", hard_array<T>(spread, extents)};
}

Run euler(int dimensions, std::string_view flags) {
  return {fmt::format("euler --wall y0 --aoa -17 --max-iterations 6 {}", flags), "out.csv",
          graded_mesh(dimensions)};
}

/// Some pairs lie at the cutoff, and some at the reach of the neighbour lists.
Run moldyn(std::string_view flags) {
  return {fmt::format("moldyn --box 16.8 --cutoff 2.1 --skin 1.05 --temperature 9 --steps 25 {}",
                      flags),
          "out.xyz", shaken_lattice()};
}

Run pagerank(std::string_view flags) {
  return {fmt::format("pagerank --iterations 6 {}", flags), "out.csv", graph_with_hubs(6000)};
}

/// One for each kind of kernel that PoCL builds quickly.
Runs first_runs() {
  return {on_array<float>(narrow_kmeans, tied),
          on_array<double>(narrow_pca, wide_ranged),
          on_array<float>(narrow_em, overlapping),
          on_array<float>(jacobi, subnormal),
          euler(2, ""),
          moldyn(""),
          pagerank("")};
}

/// Every problem in both precisions: on all of its spreads, or else on one, which varies.
Runs all_runs(bool on_all_spreads) {
  Runs runs{euler(2, "--precision f32 --order 1"),
            euler(3, "--precision f32 --mach 2"),
            euler(3, ""),
            moldyn("--precision f32"),
            pagerank("--precision f32"),
            pagerank("--undirected"),
            pagerank("--weighted"),
            pagerank("--weighted --precision f32")};
  std::size_t turn = 0;
  for (const Problem* problem :
       {&narrow_kmeans, &screened_kmeans, &listed_kmeans, &wide_kmeans, &few_wide_kmeans,
        &ranged_kmeans, &narrow_pca, &tiled_pca, &panelled_pca, &narrow_em, &many_em, &wide_em,
        &diagonal_em, &few_wide_em, &jacobi, &heat3d, &hotspot, &sobel}) {
    const std::span<const Spread> spreads = problem->spreads;
    for (std::size_t i = 0; i < (on_all_spreads ? spreads.size() : 1); ++i, ++turn) {
      runs.push_back(on_array<float>(*problem, spreads[turn % spreads.size()]));
      runs.push_back(on_array<double>(*problem, spreads[(turn + 2) % spreads.size()]));
    }
  }
  return runs;
}

std::string_view tested_program() {
  const char* const other = std::getenv("SCFREE_TESTED_PROGRAM");
  return other != nullptr ? other : SCFREE_PROGRAM;
}

struct Mix {
  std::string_view flags;
  int ranks = 1;
  std::string_view variables{};
  std::string_view program{};  ///< If it is not the tested one.
};

constexpr Mix cpu_mixes[]{{"--device cpu --cpu-threads 3 --scheduler dynamic --chunk 77"},
                          {"--device cpu --cpu-threads 2 --disable avx512"},
                          {"--device cpu --cpu-threads 2 --disable avx2"}};
/// The C library takes the functions of a processor without FMA. Its `fma` is then slow.
constexpr Mix old_processor[]{
    {"--device cpu --disable avx2", 1, "GLIBC_TUNABLES=glibc.cpu.hwcaps=-AVX2,-FMA"}};
constexpr Mix device_mixes[]{{"--device discrete --cpu-threads 0"},
                             {"--device fused --cpu-threads 2 --scheduler static-even"}};
constexpr Mix other_device_mixes[]{
    {"--device fused --cpu-threads 0"},
    {"--device discrete --cpu-threads 2 --scheduler static-even --disable avx2"},
    {"--device discrete --cpu-threads 3 --scheduler dynamic --chunk 300 --transport launch"},
    {"--device discrete --cpu-threads 0 --disable ptx"}};
constexpr Mix rank_mixes[]{{"--device cpu --cpu-threads 1", 3},
                           {"--device discrete --cpu-threads 1 --scheduler static-even", 2}};

struct Results {
  nlohmann::json figures;
  std::string file;
  long device_tasks = 0;
};

Results results_of(const Run& run, const Mix& mix) {
  const Shell shell;
  if (!run.input.name.empty()) shell.write(run.input.name, run.input.contents);
  const std::string command =
      fmt::format("env {} '{}' {} {} -o {} --reproducible --json {}", mix.variables,
                  mix.program.empty() ? tested_program() : mix.program, run.command, run.input.name,
                  run.output, mix.flags);
  Results results{shell.run(mix.ranks > 1 ? on_ranks(mix.ranks, command) : command).json(),
                  shell.read(run.output)};
  for (const nlohmann::json& worker : results.figures["run"]["workers"])
    results.device_tasks += worker["kind"] == "opencl" ? worker["tasks"].get<long>() : 0;
  for (const char* time : {"run", "phase_seconds"}) results.figures.erase(time);
  return results;
}

void check_same_bits(const Runs& runs, std::span<const Mix> mixes) {
  for (const Run& run : runs) {
    INFO(run.command, " on ", run.input.description);
    const Results expected = results_of(run, {"--device cpu --cpu-threads 1"});
    REQUIRE(expected.file.size() + expected.figures.dump().size() > 1000);
    for (const Mix& mix : mixes) {
      INFO(mix.flags, " on ", mix.ranks);
      const Results results = results_of(run, mix);
      const nlohmann::json differences = nlohmann::json::diff(expected.figures, results.figures);
      CHECK_MESSAGE(differences.empty(), differences.front().dump());
      CHECK((results.file == expected.file));
      CHECK((results.device_tasks > 0) == (mix.flags.find("--device cpu") == std::string::npos));
    }
  }
}

void require_a_gpu() {
  const nlohmann::json devices =
      Shell().run(fmt::format("'{}' devices --json", tested_program())).json()["devices"];
  REQUIRE_MESSAGE(
      std::ranges::any_of(devices, [](const auto& one) { return one["type"] == "gpu"; }),
      "skipped: there is no GPU");
}

TEST_CASE("threads, policies and lanes change no bit") {
  check_same_bits(first_runs(), cpu_mixes);
  check_same_bits(all_runs(false), cpu_mixes);
}

TEST_CASE("an old processor changes no bit") { check_same_bits(first_runs(), old_processor); }

TEST_CASE("devices change no bit") { check_same_bits(first_runs(), device_mixes); }

TEST_CASE("distances that round alike go to the same centre on every worker") {
  const Runs runs{on_array<float>(few_wide_kmeans, wide_ranged),
                  on_array<float>(few_wide_kmeans, tiny)};
  check_same_bits(runs, std::span(device_mixes).first(1));
}

TEST_CASE("coulomb is refused") {
  Shell().check_fails(fmt::format("'{}' coulomb --reproducible", tested_program()), 2,
                      {"reproducible"});
}

TEST_CASE("ranks change no bit" * doctest::test_suite("launched") * doctest::skip()) {
  check_same_bits(first_runs(), rank_mixes);
}

TEST_SUITE("gpu" * doctest::skip()) {
  TEST_CASE("no kernel changes a bit") {
    require_a_gpu();
    check_same_bits(all_runs(false), device_mixes);
  }

  TEST_CASE("no transport or feature changes a bit") {
    require_a_gpu();
    check_same_bits(first_runs(), other_device_mixes);
  }
}

TEST_SUITE("matrix" * doctest::skip()) {
  TEST_CASE("no data changes a bit between lanes") {
    check_same_bits(all_runs(true), cpu_mixes);
    check_same_bits(all_runs(true), old_processor);
  }
  TEST_CASE("no data changes a bit on a device") { check_same_bits(all_runs(true), device_mixes); }
  TEST_CASE("no path changes a bit") { check_same_bits(first_runs(), other_device_mixes); }
}

TEST_CASE("another build changes no bit" * doctest::test_suite("builds") * doctest::skip()) {
  const char* const other = std::getenv("SCFREE_OTHER_PROGRAM");
  REQUIRE_MESSAGE(other != nullptr, "SCFREE_OTHER_PROGRAM must name that build's scfree");
  const Mix mixes[]{{.flags = "--device cpu --cpu-threads 1", .program = other}};
  check_same_bits(first_runs(), mixes);
  check_same_bits(all_runs(true), mixes);
  const Runs examples{{"kmeans --generate 9001x3", "out.npy"},
                      {"pca --generate 9001x5 --precision f64", "out.npy"},
                      {"em --generate 9001x3 --precision f64", "out.npy"},
                      {"jacobi --generate 150x131 --steps 9 --precision f64", "out.npy"},
                      {"heat3d --generate 40x33x29 --steps 7 --precision f64", "out.npy"},
                      {"hotspot --generate 141 --steps 9 --precision f64", "out.npy"},
                      {"sobel --generate 150x131 --precision f64", "out.npy"},
                      {"euler --generate 64 --max-iterations 6", "out.csv"},
                      {"moldyn --generate 7 --steps 25 --temperature 1", "out.xyz"},
                      {"pagerank --generate 4096 --iterations 6", "out.csv"}};
  check_same_bits(examples, mixes);
}

}  // namespace
}  // namespace scfree::test
