// With --reproducible, every command's results are the same bytes on every mix of workers.
#include <cstdlib>
#include <span>

#include "apps/cli/program.hpp"

namespace scfree::test {
namespace {

struct Run {
  std::string_view command;
  std::string_view output;  ///< The flag that writes a file, and that file.
};

constexpr Run small_kmeans{"kmeans --generate 9001x3 -k 11 --max-iterations 4", "--labels out.csv"};
constexpr Run small_pca{"pca --generate 9001x5 --precision f64", "--scores out.npy"};
constexpr Run small_em{"em --generate 9001x3 -k 3 --max-iterations 3", "--labels out.csv"};
constexpr Run jacobi{"jacobi --generate 150x131 --steps 9", "-o out.npy"};
constexpr Run euler{"euler --generate 64 --max-iterations 6", "-o out.csv"};
constexpr Run moldyn{"moldyn --generate 7 --steps 25", "-o out.xyz"};
constexpr Run pagerank{"pagerank --generate 4096 --iterations 6", "-o out.csv"};

/// One for each kind of kernel that PoCL builds quickly.
constexpr Run first_runs[]{small_kmeans, small_pca, small_em, jacobi, euler, moldyn, pagerank};

constexpr Run other_runs[]{
    {"kmeans --generate 9001x3 -k 11 --max-iterations 4 --precision f64", "--labels out.csv"},
    {"kmeans --generate 7001x40 -k 70 --max-iterations 3", "--labels out.csv"},
    {"pca --generate 9001x3", "--scores out.npy"},
    {"pca --generate 7001x70", "--scores out.npy"},
    {"em --generate 9001x4 -k 5 --max-iterations 3 --precision f64", "--labels out.csv"},
    {"em --generate 7001x20 -k 3 --max-iterations 2", "--labels out.csv"},
    {"em --generate 7001x9 -k 4 --max-iterations 2 --covariance diag", "--labels out.csv"},
    {"heat3d --generate 40x33x29 --steps 7 --boundary periodic --precision f64", "-o out.npy"},
    {"hotspot --generate 141 --steps 9", "-o out.npy"},
    {"sobel --generate 150x131", "-o out.npy"},
    {"euler --generate 64 --max-iterations 6 --precision f32 --order 1", "-o out.csv"},
    {"moldyn --generate 7 --steps 25 --precision f32", "-o out.xyz"},
    {"pagerank --generate 4096 --iterations 6 --precision f32", "-o out.csv"}};

struct Mix {
  std::string_view flags;
  int ranks = 1;
};

constexpr Mix cpu_mixes[]{{"--device cpu --cpu-threads 3 --scheduler dynamic --chunk 77"},
                          {"--device cpu --cpu-threads 2 --disable avx512"},
                          {"--device cpu --cpu-threads 2 --disable avx2"}};
constexpr Mix device_mixes[]{{"--device discrete --cpu-threads 0"},
                             {"--device fused --cpu-threads 2 --scheduler static-even"}};
constexpr Mix other_device_mixes[]{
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
  const std::string command =
      fmt::format("scfree {} {} --reproducible --json {}", run.command, run.output, mix.flags);
  Results results{shell.run(mix.ranks > 1 ? on_ranks(mix.ranks, command) : command).json(),
                  shell.read(run.output.substr(run.output.find(' ') + 1))};
  for (const nlohmann::json& worker : results.figures["run"]["workers"])
    results.device_tasks += worker["kind"] == "opencl" ? worker["tasks"].get<long>() : 0;
  for (const char* time : {"run", "phase_seconds"}) results.figures.erase(time);
  return results;
}

void check_same_bits(std::span<const Run> runs, std::span<const Mix> mixes) {
  for (const Run& run : runs) {
    const Results expected = results_of(run, {"--device cpu --cpu-threads 1"});
    REQUIRE(expected.file.size() > 1000);
    for (const Mix& mix : mixes) {
      INFO(run.command, " ", mix.flags, " on ", mix.ranks);
      const Results results = results_of(run, mix);
      const nlohmann::json differences = nlohmann::json::diff(expected.figures, results.figures);
      CHECK_MESSAGE(differences.empty(), differences.front().dump());
      CHECK((results.file == expected.file));
      CHECK((results.device_tasks > 0) == (mix.flags.find("--device cpu") == std::string::npos));
    }
  }
}

void require_a_gpu() {
  const nlohmann::json devices = Shell().run("scfree devices --json").json()["devices"];
  REQUIRE_MESSAGE(
      std::ranges::any_of(devices, [](const auto& one) { return one["type"] == "gpu"; }),
      "skipped: there is no GPU");
}

TEST_CASE("threads, policies and lanes change no bit") {
  check_same_bits(first_runs, cpu_mixes);
  check_same_bits(other_runs, cpu_mixes);
}

TEST_CASE("devices change no bit") { check_same_bits(first_runs, device_mixes); }

TEST_CASE("coulomb is refused") {
  Shell().check_fails("scfree coulomb --reproducible", 2, {"reproducible"});
}

TEST_CASE("ranks change no bit" * doctest::test_suite("launched") * doctest::skip()) {
  check_same_bits(first_runs, rank_mixes);
}

TEST_SUITE("gpu" * doctest::skip()) {
  TEST_CASE("no kernel changes a bit") {
    require_a_gpu();
    check_same_bits(other_runs, device_mixes);
  }

  TEST_CASE("no transport or feature changes a bit") {
    require_a_gpu();
    check_same_bits(first_runs, other_device_mixes);
  }
}

}  // namespace
}  // namespace scfree::test
