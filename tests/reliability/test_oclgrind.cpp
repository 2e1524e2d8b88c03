// Oclgrind simulates the kernels, and reports data races, accesses out of bounds, barriers that
// only some items reach, and misused calls. It runs a kernel inside clFlush, so only `launch`
// works.
#include "apps/cli/program.hpp"
#include "reliability/processes.hpp"

namespace scfree::test {
namespace {

/// Kernels differ between the two in their groups, their depth and their unrolling.
enum class Shapes { gpu, cpu };

/// All of standard error but the compiler's counts of warnings. A log file would not do, since each
/// new context empties it.
std::string findings(const Outcome& outcome) {
  std::istringstream lines(outcome.errors);
  std::string found;
  for (std::string line; std::getline(lines, line);) {
    if (!line.ends_with(" generated.")) found += line + '\n';
  }
  return found;
}

class Oclgrind : public Shell {
 public:
  Oclgrind() {
    REQUIRE_MESSAGE(run("command -v oclgrind").status == 0, "skipped: there is no oclgrind");
  }

  /// Runs `command` on the simulator alone.
  Outcome simulate(const std::string& command, Shapes shapes = Shapes::gpu) const {
    Outcome outcome = run(fmt::format(
        "{} SCFREE_CACHE_DIR=/dev/null SCFREE_DEVICE=discrete SCFREE_TRANSPORT=launch "
        "SCFREE_CPU_THREADS=0 SCFREE_GROUPS=2 SCFREE_OPENCL_DEVICE=0 oclgrind --data-races "
        "--check-api --compute-units 2 "
        "--build-options -DSCFREE_DETECTS_RACES --max-errors 5 "
        R"(sh -c 'LD_PRELOAD="$0:$LD_PRELOAD" exec "$@"' '{}' {})",
        allow_preloading, shapes == Shapes::gpu ? built("libscfree_as_gpu.so") : "", command));
    REQUIRE_MESSAGE(outcome.status == 0, outcome.output, outcome.errors);
    return outcome;
  }

  /// Runs the cases of simulated_kernels.cpp that `filter` selects, and returns the findings.
  std::string simulate_cases(std::string_view filter, Shapes shapes = Shapes::gpu) const {
    const Outcome outcome =
        simulate(fmt::format("'{}' --no-skip {}", this_program(), filter), shapes);
    CHECK(outcome.output.find(" 0 passed") == std::string::npos);
    return findings(outcome);
  }

  void check_driver(std::string_view arguments, Shapes shapes) const {
    CAPTURE(arguments);
    const Outcome outcome =
        simulate(fmt::format("{} {} --json --quiet", scfree_command(), arguments), shapes);
    const nlohmann::json device = outcome.json().at("run").at("workers").at(1);
    CHECK(device.at("name") == "Oclgrind Simulator");
    CHECK(device.at("tasks") > 0);
    CHECK(findings(outcome) == "");
  }

  void check_drivers(Shapes shapes) const {
    write("charge.txt", "0 0 0 1 1e-4\n");
    for (const char* arguments :
         {"kmeans -k 3 --generate 300x3 --max-iterations 1 --init random", "pca --generate 300x3",
          "em -k 2 --generate 100x3 --max-iterations 1", "jacobi --generate 12x12 --steps 3",
          "heat3d --generate 4x4x4 --steps 2 --boundary clamp --precision f64",
          "hotspot --generate 8x8 --steps 2", "sobel --generate 12x12",
          "euler --generate 16 --max-iterations 1", "moldyn --generate 4 --steps 1 --cutoff 1.3",
          "pagerank --generate 128 --iterations 2",
          "coulomb charge.txt --order 4 --threshold 1e-2"})
      check_driver(arguments, shapes);
  }
};

}  // namespace

TEST_SUITE("oclgrind" * doctest::skip()) {
  TEST_CASE_FIXTURE(Oclgrind, "planted faults are reported") {
    check_has(simulate_cases("--test-suite=planted"),
              {"data race at local memory", "Invalid read"});
  }

  TEST_CASE_FIXTURE(Oclgrind, "the patterns' kernels are clean") {
    CHECK(simulate_cases("--test-suite=simulated") == "");
  }

  TEST_CASE_FIXTURE(Oclgrind, "the drivers' kernels are clean") { check_drivers(Shapes::gpu); }
}

TEST_SUITE("oclgrind_thorough" * doctest::skip()) {
  TEST_CASE_FIXTURE(Oclgrind, "the kernels for a CPU are clean") {
    CHECK(simulate_cases("--test-suite=simulated", Shapes::cpu) == "");
    check_drivers(Shapes::cpu);
  }

  TEST_CASE_FIXTURE(Oclgrind, "the drivers' other kernels are clean") {
    write("charge.txt", "0 0 0 1 1e-4\n");
    for (const char* arguments :
         {"kmeans -k 40 --generate 3000x3 --max-iterations 2",
          "kmeans -k 3 --generate 1000x3 --max-iterations 2 --disable f64,int64-atomics",
          "kmeans -k 70 --generate 300x20 --max-iterations 1 --init random",
          "kmeans -k 3 --generate 300x20 --max-iterations 1 --precision f64",
          "pca --generate 600x20 --scores scores.npy", "pca --generate 200x70 --precision f64",
          "em -k 2 --generate 300x20 --max-iterations 1",
          "em -k 2 --generate 300x20 --max-iterations 1 --covariance diag",
          "jacobi --generate 20x600 --steps 11 --tolerance 1e-9 --boundary periodic",
          "heat3d --generate 6x40x70 --steps 3 --boundary clamp --precision f64",
          "euler --generate 16 --max-iterations 2 --order 1 --precision f32",
          "moldyn --generate 5 --steps 12 --temperature 3",
          "pagerank --generate 2048 --iterations 2 --device fused",
          "coulomb charge.txt --order 10 --threshold 1e-2"})
      check_driver(arguments, Shapes::gpu);
  }
}

}  // namespace scfree::test
