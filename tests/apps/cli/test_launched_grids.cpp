// The drivers on grids, on several ranks.
#include <filesystem>

#include "grids.hpp"

namespace scfree::test {
namespace {

TEST_CASE_FIXTURE(Grids, "jacobi spreads a spike on up to 7 ranks, more than it has rows") {
  for (const int ranks : {2, 3, 5, 7}) {
    INFO(ranks, " ranks");
    const std::string line = "scfree jacobi spike.csv --steps 2 --device cpu --json -o out.npy";
    const Json result = run("rm -f out.npy; " + on_ranks(ranks, line)).json();
    CHECK(result["run"]["ranks"] == ranks);
    CHECK(result["residual"] == 4);
    CHECK(read_grid("out.npy") == spread_spike());
  }
}

TEST_CASE_FIXTURE(Grids, "3 ranks write the bytes that one rank does") {
  for (const auto& [arguments, output] :
       {std::pair{"jacobi --generate 31x17 --tolerance 1e-3", "out.csv"},
        {"heat3d --generate 20x9x11 --steps 520 --boundary periodic", "out.vti"},
        {"hotspot --generate 1100 --steps 9", "out.npy"},
        {"sobel --generate 700x900", "out.png"}}) {
    const std::string line = fmt::format(
        "scfree {} --device cpu --cpu-threads 1 --json --plot plot.svg -o {}", arguments, output);
    INFO(line);
    const auto results = [&, name = output](const std::string& command) {
      Json result = run(command).json();
      result.erase("run");
      const std::string bytes = result.dump() + read(name) + read("plot.svg");
      CHECK(std::filesystem::remove(*this / name));
      CHECK(std::filesystem::remove(*this / "plot.svg"));
      return bytes;
    };
    CHECK((results(on_ranks(3, line)) == results(line)));
  }
}

TEST_CASE_FIXTURE(Grids, "no rank holds a whole grid, even to write or draw it") {
  // Large enough that a rank's quarter outweighs the launcher, whose memory counts too.
  constexpr long grid_bytes = 7000L * 7000 * sizeof(double);
  const Outcome outcome = run(on_ranks(4,
                                       "scfree jacobi --generate 7000 --precision f64 --steps 0 "
                                       "--device cpu -o out.png --plot plot.svg"));
  CHECK(outcome.status == 0);
  CHECK(outcome.peak_bytes > grid_bytes / 4);
  CHECK(outcome.peak_bytes < grid_bytes * 2 / 3);
}

TEST_CASE_FIXTURE(Grids, "a grid that one rank cannot read or write ends all, with one message") {
  const auto check_ends = [&](const std::string& command, int status, const std::string& message) {
    const Outcome outcome = run(on_ranks(3, command));
    CHECK(outcome.status == status);
    CHECK_MESSAGE(occurrences(outcome.errors, message) == 1, outcome.errors);
  };
  write_grid("gap.npy", {3, 1}, Values{1, 2, NAN});
  check_ends("scfree sobel gap.npy --device cpu -o out.npy", 2, "gap.npy");
  check_ends("scfree jacobi spike.csv --device cpu -o no/out.npy", 2, "no/out.npy");
  // The limit on a file's size lets MPI start, and stops the output part of the way.
  check_ends(
      "sh -c 'trap \"\" XFSZ; ulimit -f 40000; "
      "exec scfree jacobi --generate 3000 --steps 0 --device cpu -o out.npy'",
      1, "out.npy");
  CHECK(files().size() == 2);
}

}  // namespace
}  // namespace scfree::test
